#include <fmt/core.h>
#include <boost/property_tree/xml_parser.hpp>

#include <sstream>

#include "model/case_id.hpp"
#include "report/renderers.hpp"
#include "report/terminal.hpp"

// The two formats of test runners: JUnit's XML, and CTest's measurements.

namespace gpubench::report {
namespace {

/// GitLab takes 30 MB, which a flood of compiler messages must not use up.
constexpr std::size_t most_junit_text = 15'000'000;

using Xml = boost::property_tree::ptree;

/// An element with its attributes and its text.
Xml element(std::initializer_list<std::pair<const char*, std::string>> attributes,
            const std::string& text = {}) {
  Xml made(printable(text));
  for (const auto& [name, value] : attributes)
    made.put(std::string("<xmlattr>.") + name, printable(value));
  return made;
}

/// One element as text, with no declaration before it.
std::string xml_text(const char* name, const Xml& content, int indent) {
  std::ostringstream out;
  boost::property_tree::xml_parser::write_xml_element(
      out, std::string(name), content, 0,
      boost::property_tree::xml_writer_make_settings<std::string>(' ', indent));
  return out.str();
}

/// JUnit's word for how a case ended; `system-out` stands for a pass.
std::string junit_outcome(const Results& run, const CaseResult& result) {
  if (is_failure(result.status)) return "error";
  if (fails_its_run(run, result)) return "failure";
  return result.status == Status::skipped || standing_of(result) == Standing::unchecked
             ? "skipped"
             : "system-out";
}

/// `written` counts the text of all cases so far.
Xml junit_case(const CaseResult& result, const std::string& label, const std::string& outcome,
               std::size_t& written) {
  auto lines = findings_of(result);
  lines.insert(lines.begin(),
               trim(fmt::format("{} {} {}", verdict_word(result),
                                result.timing ? format_time(result.timing->time_ns) : "",
                                change_text(result))));
  append(lines, remarks_of(result));
  const auto body = clip(join(lines, "\n"), written > most_junit_text ? 40 : 10'000);
  auto made = element(
      {{"classname", suite_of(result.id)},
       {"name", label},
       {"time", fmt::format("{:.9f}", result.timing ? result.timing->time_ns / second : 0)}});
  if (result.location) {
    made.put("<xmlattr>.file", printable(result.location->file));
    made.put("<xmlattr>.line", result.location->line);
  }
  made.add_child(outcome, outcome == "system-out"
                              ? element({}, body)
                              : element({{"message", verdict_text(result)}}, body));
  written += xml_text("testcase", made, 0).size();
  return made;
}

}  // namespace

std::string to_junit(const Runs& runs) {
  auto suites = element({{"name", "gpubench"}});
  std::size_t written = 0;
  for (const auto& run : runs) {
    auto& suite =
        suites.add_child("testsuite", element({{"name", "gpubench on " + run.device.key}}));
    std::map<std::string, std::size_t> counts;
    const auto add = [&](const CaseResult& result, const std::string& label) {
      const auto outcome = junit_outcome(run, result);
      ++counts[outcome];
      suite.add_child("testcase", junit_case(result, label, outcome, written));
    };
    for (const auto* result : worst_first(run)) add(*result, label_of(runs, run, *result));
    if (exit_code_of({&run, 1}) != ExitCode::passed && counts["failure"] + counts["error"] == 0)
      add({.id = "gpubench", .status = Status::failed, .reason = "no case was measured"},
          "gpubench");
    suite.put("<xmlattr>.tests", suite.count("testcase"));
    for (const auto& [attribute, outcome] :
         {std::pair{"failures", "failure"}, {"errors", "error"}, {"skipped", "skipped"}})
      suite.put(std::string("<xmlattr>.") + attribute, counts[outcome]);
  }
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + xml_text("testsuites", suites, 2);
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
      text += xml_text("CTestMeasurement",
                       element({{"type", type}, {"name", prefix + name}}, value), 0) +
              "\n";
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
