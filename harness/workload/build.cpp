#include "workload/build.hpp"

#include <fmt/core.h>

#include "process/command.hpp"

namespace gpubench {
namespace {

constexpr double build_timeout_ns = 4 * 3600 * second;

/// Why a case's `build` command failed; empty if it did not.
std::string run_build_command(const Case& bench) {
  try {
    const auto done = process::run(
        {bench.build, bench.build_folder, bench.relocation.environment()}, build_timeout_ns);
    return done.ok() ? ""
                     : fmt::format("the build command ended with {}:\n{}", done.exit.describe(),
                                   trim(done.output));
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

std::vector<Built> build_cases(const std::vector<Case*>& cases, const DeviceInfo& device,
                               const Announce& announce, bool device_is_absent) {
  std::vector<Built> built(cases.size());
  // Each distinct command runs once, one after the other.
  std::map<std::pair<std::string, Strings>, std::string> failures;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& bench = *cases[i];
    if (!bench.skip_reason.empty() || bench.build.empty()) continue;
    const auto [entry, added] = failures.try_emplace({bench.build_folder, bench.build});
    if (added) {
      announce("running the spec's build command");
      entry->second = run_build_command(bench);
    }
    built[i].failure = entry->second;
  }

  compile::Cache cache([&](const std::string& label) { announce("compiling " + label); });
  Diagnostics diagnostics;
  cache.for_each(cases.size(), [&](std::size_t i) {
    if (!cases[i]->skip_reason.empty() || !built[i].failure.empty()) return;
    std::vector<SpecError> faults;
    Toolchain tools{device, device_is_absent, cache, faults};
    try {
      built[i] = cases[i]->workload->build(*cases[i], tools);
      built[i].inputs = cache.take_inputs();
    } catch (const SpecError& fault) {
      faults.push_back(fault);
    } catch (const Error& error) {
      if (error.code() == ExitCode::bad_input) throw;
      built[i].failure = error.what();
    }
    for (const auto& fault : faults) diagnostics.add(fault.at, fault.what());
  });
  diagnostics.throw_if_any();
  return built;
}

}  // namespace gpubench
