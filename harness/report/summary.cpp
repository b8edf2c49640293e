#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "judge/exit_code.hpp"
#include "report/terminal.hpp"

namespace gpubench::report {
namespace {

std::string unchecked_words(const Results& run) {
  Strings words;
  for (const auto kind : judge::unchecked_kinds(run)) words.push_back(name_of(kind));
  return join(words, ",");
}

std::vector<const CaseResult*> with_outcome(const Results& run, Outcome outcome) {
  std::vector<const CaseResult*> found;
  for (const auto& result : run.cases) {
    if (result.verdict && result.verdict->result == outcome) found.push_back(&result);
  }
  return found;
}

}  // namespace

std::string summary(const Results& run, const Style& style) {
  const auto code = judge::exit_code_of(run);
  const bool only_missing = run.selection && run.selection->only_missing;
  if (only_missing && run.cases.empty())
    return style.paint("passed", Tone::good) + ": no case is missing\n";
  const auto unchecked = judge::measured_any(run) || only_missing
                             ? replace_all(unchecked_words(run), ",", ", ")
                             : "no case measured";
  if (code == ExitCode::passed) {
    const auto warning = unchecked.empty() || (run.policy && run.policy->ci)
                             ? ""
                             : fmt::format(" (warning: --ci would fail on {})", unchecked);
    return style.paint("passed", Tone::good) + ": " + tally(run) + warning + "\n";
  }
  const auto why = code == ExitCode::not_judged ? "; --ci fails on " + unchecked : "";
  return fmt::format("{}: {} (exit {}{})\n", style.paint(outcome_word(run), Tone::bad), tally(run),
                     static_cast<int>(code), why);
}

std::string next_step(const Results& run, const Invocation& invocation) {
  const char* lead = "next";
  const auto line = [&](const std::string& purpose, const std::string& command, std::string flags) {
    if (command == "run") flags = invocation.threshold + flags;
    if (command != "baseline prune") flags = invocation.measuring + flags;
    if (command != "profile" && command != "exec") flags = invocation.baselines + flags;
    return printable(fmt::format("{}, {}:\n  gpubench {} {}{}\n", std::exchange(lead, "or"),
                                 purpose, command, invocation.specs, flags));
  };
  const auto only = [](const CaseResult& result) { return " --filter " + shell_quote(result.id); };
  const auto update = [&](const char* purpose, const std::string& flags) {
    return line(purpose, "baseline update",
                flags + (invocation.from.empty() ? "" : " --from " + shell_quote(invocation.from)));
  };
  const auto has = [&](Outcome outcome) { return !with_outcome(run, outcome).empty(); };

  if (const auto failed = std::ranges::find_if(run.cases, is_failure, &CaseResult::status);
      failed != run.cases.end()) {
    return line("once it is mended", "run", only(*failed));
  }
  const bool paired = !run.compared_with.empty() && run.compared_with[0].paired;
  if (paired && judge::exit_code_of(run) != ExitCode::regression) return {};
  if (const auto slower = with_outcome(run, Outcome::regressed); !slower.empty()) {
    const auto& worst =
        *std::ranges::max(slower, {}, [](const auto* each) { return each->verdict->change_pct; });
    const auto text = worst.timing && worst.timing->setup.method == Method::host
                          ? line("to run it alone under your profiler", "exec", only(worst))
                          : line("to look closer", "profile", only(worst) + " --engine deep");
    if (paired) return text + "an [[override]] in the spec accepts it, if this is intended\n";
    for (const auto* result : slower) {
      if (std::ranges::none_of(result->verdict->gates, &GateResult::absolute)) continue;
      return text +
             line("once the code, or the limit in the spec, is changed", "run", only(*result));
    }
    return text +
           update("if this is intended, once it is committed",
                  slower.size() == 1 ? only(*slower[0]) : invocation.filters + " --only regressed");
  }
  if (has(Outcome::is_new) || has(Outcome::incomparable) || has(Outcome::stale)) {
    return update("to store a baseline", invocation.filters);
  }
  if (std::ranges::any_of(run.cases,
                          [](const auto& each) { return each.id.ends_with(absent_suite); }))
    return "next, to get the specs of the submodules:\n  git submodule update --init --recursive\n";
  if (has(Outcome::missing)) return line("to drop the cases that are gone", "baseline prune", "");
  if (const auto open = with_outcome(run, Outcome::undecided); !open.empty()) {
    if (open[0]->timing && open[0]->timing->rounds_ns.size() == 1)
      return line("once the spec allows more than one round", "run", invocation.filters);
    const auto& commit = open[0]->verdict->baseline_commit;
    return line("to time both sides in turn, once the machine is quiet", "run",
                (open.size() == 1 ? only(*open[0]) : invocation.filters) + " --against " +
                    (commit.empty() ? "REF" : short_commit(commit)));
  }
  if (has(Outcome::improved))
    return update("to keep the gain", invocation.filters + " --only improved");
  if (const auto words = unchecked_words(run); !words.empty()) {
    return line("to pass with these unchecked", "run",
                invocation.filters + " --ci --allow " + words);
  }
  if (!judge::measured_any(run) || (run.policy && run.policy->ci)) return {};
  return line("to gate a CI job", "run", invocation.filters + " --ci");
}

}  // namespace gpubench::report
