#include "cli/output.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "judge/exit_code.hpp"
#include "store/results_file.hpp"

namespace gpubench::cli {

Output::Output(const Options& options) : options_(options), policy_(options.policy()) {
  if (!options.out.empty()) files_.push_back(options.out);
  for (const auto& typed : options.reports) {
    const auto equals = typed.find('=');
    const auto word = typed.substr(0, equals);
    const auto format = parse_enum<report::Format>(word);
    if (!format)
      throw InputError(fmt::format("--report: unknown format '{}'{}", word,
                                   suggest_or_list(word, names_of<report::Format>())));
    const auto& target = targets_.emplace_back(
        Target{*format, equals == std::string::npos ? "" : typed.substr(equals + 1)});
    if (!target.file.empty()) {
      files_.push_back(target.file);
    } else if (!std::exchange(table_, false)) {
      throw InputError(
          "only one --report can go to standard output; give the others a file, as in json=FILE");
    }
  }
  Strings inputs = options.specs;
  append(inputs, options.from);
  append(inputs, {options.old_file, options.new_file});
  for (const auto& input : inputs) protect(input);
  for (const auto& file : files_) ensure_writable(file);
}

void Output::protect(const std::string& input) const {
  for (const auto& file : files_) {
    std::error_code ignored;
    if (input.empty() || fs::weakly_canonical(fs::absolute(file), ignored) !=
                             fs::weakly_canonical(fs::absolute(input), ignored))
      continue;
    throw InputError(fmt::format("{} is an input or a baseline, and would be overwritten", file));
  }
}

void Output::write(const Target& target, const std::string& content) {
  if (target.file.empty()) return print(content);
  write_atomically(target.file, content);
}

void Output::begin(const Results& run, const std::string& why_no_gpu) const {
  for (const auto& old : run.compared_with) protect(old.source);
  (table_ ? print : print_error)(report::header(run, why_no_gpu));
}

void Output::save(const Results& run) const {
  if (!options_.out.empty()) write_atomically(options_.out, store::to_json(run));
}

ExitCode Output::finish(Results& run) const {
  if (!run.engine) run.policy = policy_;
  const auto code = judge::exit_code_of(run);
  run.exit_code = static_cast<int>(code);

  // One place that cannot be written must not lose the measurements for the others.
  std::exception_ptr fault;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const Error&) {
      fault = std::current_exception();
    }
  };
  attempt([&] { save(run); });
  for (const auto& target : targets_)
    attempt([&] { write(target, report::render({&run, 1}, target.format)); });
  if (table_ && run.engine) {
    print(report::profile_text(run, output_style()));
  } else if (table_) {
    const auto style = output_style();
    const auto counters = report::counter_table(run, style);
    print("\n" + report::case_table(run, style) + "\n" + (counters.empty() ? "" : counters + "\n") +
          report::summary(run, style) + report::next_step(run, options_.invocation()));
  } else {
    print_error(report::summary(run, {}));
  }
  if (fault) std::rethrow_exception(fault);
  return code;
}

void Output::finish(const report::Listing& listing) const {
  for (const auto& target : targets_) write(target, listing.json);
  if (table_) print(listing.text);
}

}  // namespace gpubench::cli
