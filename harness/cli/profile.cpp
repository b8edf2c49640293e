#include "profiling/profile.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "kinds/command/command.hpp"
#include "process/interrupt.hpp"
#include "util/regex.hpp"

namespace gpubench::cli {

namespace {

profiling::ProfileRequest request_of(const ProfileOptions& options) {
  if (options.specs.empty() == options.command.empty())
    throw InputError(
        "profile takes either specs, or a command after --; see `gpubench profile --help`");
  try {
    [[maybe_unused]] const Regex checked(options.kernels);
  } catch (const InputError& error) {
    throw InputError(std::string("--kernels is not a regular expression: ") + error.what());
  }
  if (mentions(options.engine + options.replay, ","))
    throw InputError("--engine and --replay take one word each");
  profiling::ProfileRequest request{parse_words<Engine>("--engine", {options.engine}).at(0),
                                    options.spec_options().counters.has_value(),
                                    {options.kernels, options.range},
                                    options.launch_skip};
  if (!options.replay.empty())
    request.replay = parse_words<Replayed>("--replay", {options.replay}).at(0);
  request.top =
      static_cast<std::size_t>(options.top.value_or(request.engine == Engine::automatic ? 3 : 8));
  return request;
}

}  // namespace

ExitCode profile_command(const ProfileOptions& options) {
  const process::DeferInterrupts defer;
  const Output output(options);
  StatusLine status;
  const auto load = [&](const DeviceInfo* device, const Discovered& parts) {
    auto wanted = options.spec_options();
    wanted.discovered = parts;
    return options.command.empty()
               ? spec::load(wanted, device)
               : spec::specs_of_case(kinds::case_of_command(options.command), wanted);
  };
  auto results = output.guarded([&](const auto& before_work) {
    return profiling::profile(load, request_of(options), options.device_choice(), status,
                              before_work);
  });
  status.clear();
  output.begin(results, "");
  return output.finish(results);
}

}  // namespace gpubench::cli
