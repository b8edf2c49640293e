#include "report/listing.hpp"

#include "report/json.hpp"

namespace gpubench::report {

Listing list_cases(const std::vector<Suite>& suites) {
  std::string text;
  std::string calls;
  auto cases = Json::array();
  for (const auto& suite : suites) {
    for (const auto& bench : suite.cases) {
      text += printable(bench.id) + "\n";
      std::string level = "=";
      while (mentions(bench.id + "]", "]" + level + "]")) level += '=';
      calls += "gpubench_add_case([" + level + "[" + bench.id + "]" + level + "])\n";
      cases.push_back(
          {{"id", bench.id}, {"file", bench.location.file}, {"line", bench.location.line}});
    }
  }
  return {text, dump({{"cases", cases}}), {{Format::ctest, calls}}};
}

}  // namespace gpubench::report
