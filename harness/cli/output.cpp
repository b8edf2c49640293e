#include "cli/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <algorithm>

#include "cli/console.hpp"
#include "judge/exit_code.hpp"
#include "measure/measurement.hpp"
#include "store/baseline_store.hpp"
#include "store/results_file.hpp"
#include "util/environment.hpp"

namespace gpubench::cli {

namespace {

std::string typed(const char* flag, const Strings& values) {
  std::string text;
  for (const auto& value : values) text += fmt::format(" {} {}", flag, shell_quote(value));
  return text;
}

report::Invocation invocation_of(const MeasureOptions& options) {
  Strings quoted;
  for (const auto& spec : options.specs) quoted.push_back(shell_quote(spec));
  return {
      join(quoted, " ") +
          (options.build_dir.empty() ? "" : typed("--build-dir", {options.build_dir})),
      (options.device == "auto" ? "" : typed("--device", {options.device})) +
          typed("--set", options.sets),
      typed("--filter", options.only_case.empty() ? options.filters : Strings{options.only_case}),
      "",
      options.threshold ? typed("--threshold", {*options.threshold}) : "",
      options.baselines.empty() ? "" : typed("--baselines", {options.baselines})};
}

Strings both(Strings some, const Strings& more) {
  append(some, more);
  return some;
}

}  // namespace

Output::Output(const SpecOptions& options) : Output(options, {}, options.specs, {}) {}

Output::Output(const MeasureOptions& options, const Strings& more_inputs)
    : Output(options, options.policy(), both(options.specs, more_inputs), invocation_of(options)) {}

Output::Output(const ResultsOptions& options, const Strings& more_inputs)
    : Output(options, options.policy(), both(options.results, more_inputs),
             {"SPEC", "", typed("--filter", options.filters),
              options.results.size() == 2 ? options.results[1] : ""}) {}

Output::Output(const MachineOptions& options) : Output(options, {}, {}, {}) {}

Output::Output(OutputFlags flags, Policy policy, const Strings& inputs,
               report::Invocation invocation)
    : options_(std::move(flags)), invocation_(std::move(invocation)), policy_(std::move(policy)) {
  const auto& options = options_;
  if (!options.out.empty()) files_.push_back(options.out);
  for (const auto& asked : options.reports) {
    const auto equals = asked.find('=');
    const auto word = asked.substr(0, equals);
    const auto format = parse_enum<report::Format>(word);
    if (!format)
      throw InputError(fmt::format("--report: unknown format '{}'{}", word,
                                   suggest_or_list(word, names_of<report::Format>())));
    if (!contains(options.formats, word))
      throw InputError(fmt::format("--report: this command writes {}, not {}",
                                   join(options.formats, " or "), word));
    const auto& target = targets_.emplace_back(
        Target{*format, equals == std::string::npos ? "" : asked.substr(equals + 1)});
    if (!target.file.empty()) {
      files_.push_back(target.file);
    } else if (!std::exchange(table_, false)) {
      throw InputError(
          "only one --report can go to standard output; give the others a file, as in json=FILE");
    }
  }

  for (const auto& input : inputs) protect(input);
  for (const auto& file : files_) {
    const auto is_twin = [&](const std::string& other) { return is_same_file(file, other); };
    if (std::ranges::count_if(files_, is_twin) > 1 && !file.starts_with("/dev/"))
      throw InputError("two reports would go to " + file);
    ensure_writable(file);
  }
}

void Output::protect(const std::string& input) const {
  for (const auto& file : files_) {
    if (input.empty()) continue;
    const bool is_its_spec =
        file.ends_with(".toml") && fs::exists(file) && is_below(resolved(file), resolved(input));
    if (!is_its_spec && !is_same_file(file, input)) continue;
    throw InputError(fmt::format("{} is an input or a baseline, and would be overwritten", file));
  }
}

void Output::protect_files_of(const Suite& suite) const {
  protect(suite.file);
  for (const auto& file : store::find_baselines(suite.baselines, suite.name)) protect(file);
}

void Output::write(const Target& target, const std::string& content) {
  // These two carry a compiler's lines as they are, and are meant for a log.
  const bool is_prose =
      target.format == report::Format::ctest || target.format == report::Format::markdown;
  if (target.file.empty()) return is_prose ? print_text(content) : print(content);
  write_atomically(target.file, content);
}

void Output::begin(const Results& run, const std::string& why_no_gpu) const {
  for (const auto& old : run.compared_with) protect(old.source);
  (table_ ? print_text : print_error)(report::header(run, why_no_gpu));
}

std::unique_ptr<commands::Session> Output::open(const spec::Options& specs,
                                                const measure::DeviceChoice& choice,
                                                const measure::Aim& aim,
                                                const pairing::OtherSide& against,
                                                measure::Progress& progress) const {
  return guarded([&](const auto& before_work) {
    return std::make_unique<commands::Session>(specs, choice, aim, against, progress, before_work);
  });
}

Strings Output::replaceable_files() const {
  auto files = files_;
  // A baseline that is named by mistake is known only by what it lacks.
  std::erase_if(files, [](const std::string& file) {
    if (is_special(file)) return true;
    const auto text = read_if_present(file);
    return mentions(text, R"("format": "gpubench")") && !mentions(text, R"("exit_code")") &&
           !mentions(text, R"("compared_with")");
  });
  return files;
}

void Output::withdraw(Results header, const Strings& ids) const {
  const auto files = header.device.key.empty() ? replaceable_files() : files_;
  const auto is_replaceable = [&](const std::string& file) {
    return contains(files, file) && !is_special(file);
  };
  for (const auto& target : targets_) {
    if (is_replaceable(target.file) && fs::exists(target.file)) write_atomically(target.file, "");
  }
  if (!is_replaceable(options_.out)) return;
  if (header.device.key.empty()) header.device.key = "unknown";
  header.policy = policy_;
  header.exit_code = static_cast<int>(ExitCode::not_measured);
  for (const auto& id : ids.empty() ? Strings{"gpubench/run"} : ids)
    header.cases.push_back(
        {.id = id, .status = Status::failed, .reason = "the run was interrupted"});
  save(header);
}

Results Output::measure(commands::Session& session) const {
  // This is done first, since a program that is killed can do nothing.
  Strings ids;
  for (const auto& suite : session.specs().suites) {
    for (const auto& bench : suite.cases) ids.push_back(bench.id);
  }
  withdraw(session.header(), ids);
  try {
    return session.measure();
  } catch (measure::InterruptedRun& cut) {
    cut.results.policy = policy_;
    save(cut.results);
    throw;
  }
}

void Output::save(const Results& run) const {
  if (!options_.out.empty()) write_atomically(options_.out, store::to_json(run));
}

ExitCode Output::finish(Results& run) const {
  if (!run.engine) run.policy = policy_;
  return deliver({&run, 1}, false);
}

ExitCode Output::render(std::span<Results> runs) const { return deliver(runs, true); }

ExitCode Output::deliver(std::span<Results> runs, bool stored) const {
  for (auto& run : runs) run.exit_code = static_cast<int>(judge::exit_code_of(run));
  // One place that cannot be written must not lose the measurements for the others.
  std::exception_ptr fault;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const Error&) {
      fault = std::current_exception();
    }
  };
  if (!options_.out.empty())
    attempt([&] { write_atomically(options_.out, report::render(runs, report::Format::json)); });
  for (const auto& target : targets_)
    attempt([&] { write(target, report::render(runs, target.format)); });
  const auto style = output_style();
  for (const auto& run : runs) {
    if (!table_) {
      print_error(report::summary(run, {}));
      continue;
    }
    if (stored) print_text((&run == runs.data() ? "" : "\n") + report::header(run, ""));
    if (run.engine) {
      print_text(report::profile_text(run, style));
      continue;
    }
    const auto counters = report::counter_table(run, style);
    print_text("\n" + (run.cases.empty() ? "" : report::case_table(run, style) + "\n") +
               (counters.empty() ? "" : counters + "\n") + report::summary(run, style) +
               (stored || !run.imported.empty() ? "" : report::next_step(run, invocation_)));
  }
  if (table_ && runs.size() > 1) print_text("\n" + report::device_table(runs, style));
  attempt([&] { tell_github(runs); });
  if (fault) std::rethrow_exception(fault);
  return report::exit_code_of(runs);
}

void Output::tell_github(const report::Runs& runs) const {
  const auto summary = env("GITHUB_STEP_SUMMARY");
  if (!env_flag("GITHUB_ACTIONS")) return;
  const auto is_printed = [](const Target& target) {
    return target.format == report::Format::github && target.file.empty();
  };
  if (std::ranges::none_of(targets_, is_printed))
    write_all(table_ ? STDOUT_FILENO : STDERR_FILENO, report::render(runs, report::Format::github));
  if (summary.empty()) return;
  // Past this size the whole summary is dropped, and earlier commands of the step share it.
  constexpr std::size_t limit = (1 << 20) - 1024;
  std::error_code absent;
  const auto size = fs::file_size(summary, absent);
  add_to_step_summary([&] {
    return report::to_markdown(runs, limit - (absent ? 0 : std::min<std::size_t>(size, limit)));
  });
}

void Output::add_to_step_summary(const std::function<std::string()>& markdown) {
  const auto summary = env("GITHUB_STEP_SUMMARY");
  if (!env_flag("GITHUB_ACTIONS") || summary.empty()) return;
  const Descriptor file(::open(summary.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
  if (!write_all(file.get(), markdown() + "\n"))
    print_error("cannot write the step's summary: " + system_error_text() + "\n");
}

void Output::finish(const report::Listing& listing) const {
  for (const auto& target : targets_) {
    const auto make = listing.on_demand.find(target.format);
    write(target, make == listing.on_demand.end() ? listing.json : make->second());
  }
  if (table_) print_text(listing.text);
}

}  // namespace gpubench::cli
