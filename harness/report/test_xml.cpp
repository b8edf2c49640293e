#include <fmt/core.h>

#include "model/case_id.hpp"
#include "report/renderers.hpp"
#include "report/terminal.hpp"

// The two formats of test runners: JUnit's XML, and CTest's measurements.

namespace gpubench::report {
namespace {

/// GitLab takes 30 MB, which a flood of compiler messages must not use up.
constexpr std::size_t most_junit_text = 15'000'000;

std::string junit_case(const Results& run, const CaseResult& result, const std::string& label,
                       bool brief) {
  const auto headline = markup_text(verdict_text(result));
  auto lines = findings_of(result);
  lines.insert(lines.begin(),
               trim(fmt::format("{} {} {}", verdict_word(result),
                                result.timing ? format_time(result.timing->time_ns) : "",
                                change_text(result))));
  append(lines, remarks_of(result));
  const auto body = markup_text(clip(join(lines, "\n"), brief ? 40 : 10'000));
  const char* element =
      is_failure(result.status)                                                        ? "error"
      : fails_its_run(run, result)                                                     ? "failure"
      : result.status == Status::skipped || standing_of(result) == Standing::unchecked ? "skipped"
                                                                                       : nullptr;
  return fmt::format(
      "    <testcase classname=\"{}\" name=\"{}\"{} time=\"{:.9f}\">\n      {}\n    </testcase>\n",
      markup_text(suite_of(result.id)), markup_text(label),
      result.location ? fmt::format(R"( file="{}" line="{}")", markup_text(result.location->file),
                                    result.location->line)
                      : "",
      result.timing ? result.timing->time_ns / second : 0,
      element != nullptr ? fmt::format(R"(<{0} message="{1}">{2}</{0}>)", element, headline, body)
                         : "<system-out>" + body + "</system-out>");
}

}  // namespace

std::string to_junit(const Runs& runs) {
  std::string suites;
  for (const auto& run : runs) {
    std::string cases;
    for (const auto* result : worst_first(run))
      cases += junit_case(run, *result, label_of(runs, run, *result),
                          suites.size() + cases.size() > most_junit_text);
    if (exit_code_of({&run, 1}) != ExitCode::passed && !mentions(cases, "<failure ") &&
        !mentions(cases, "<error "))
      cases.insert(
          0,
          junit_case(run,
                     {.id = "gpubench", .status = Status::failed, .reason = "no case was measured"},
                     "gpubench", false));
    const auto count = [&](const char* tag) {
      std::size_t found = 0;
      for (auto at = cases.find(tag); at != std::string::npos; at = cases.find(tag, at + 1))
        ++found;
      return found;
    };
    suites += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  "
        "</testsuite>\n",
        markup_text("gpubench on " + run.device.key), count("<testcase "), count("<failure "),
        count("<error "), count("<skipped "), cases);
  }
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gpubench\">\n" + suites +
         "</testsuites>\n";
}

std::string to_ctest(const Runs& runs) {
  // The table comes first, for whoever reads the test's output.
  std::string text;
  for (const auto& run : runs) text += case_table(run, {});
  for (const char* tag : {"<CTest", "<Dart"})
    text = replace_all(text, tag, "&lt;" + std::string(tag + 1));
  const auto cases = all_worst_first(runs);
  for (const auto& [run, result] : cases) {
    const auto prefix = label_of(runs, *run, *result) + " ";
    const auto measure = [&](const char* type, const std::string& name, const std::string& value) {
      text += fmt::format("<CTestMeasurement type=\"{}\" name=\"{}\">{}</CTestMeasurement>\n", type,
                          markup_text(prefix + name), markup_text(value));
    };
    measure("text/string", "verdict", verdict_word(*result));
    auto numbers = result->metrics;
    if (result->timing) numbers["time_ns"] = result->timing->time_ns;
    if (result->verdict && result->verdict->change_pct)
      numbers["change_pct"] = *result->verdict->change_pct;
    for (const auto& [name, value] : numbers)
      measure("numeric/double", name, fmt::format("{}", value));
  }
  return text;
}

}  // namespace gpubench::report
