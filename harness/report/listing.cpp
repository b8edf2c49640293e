#include "report/listing.hpp"

#include <algorithm>

#include "report/json.hpp"

namespace gpubench::report {
namespace {

std::string cases_as_json(const std::vector<Suite>& suites) {
  auto cases = Json::array();
  for (const auto& suite : suites) {
    for (const auto& bench : suite.cases)
      cases.push_back(
          {{"id", bench.id}, {"file", bench.location.file}, {"line", bench.location.line}});
  }
  return dump({{"cases", std::move(cases)}});
}

std::string cases_as_cmake(const std::vector<Suite>& suites, const Strings& gone) {
  std::string calls;
  const auto add = [&](const std::string& id) {
    std::string level = "=";
    while (mentions(id + "]", "]" + level + "]")) level += '=';
    calls += "gpubench_add_case([" + level + "[" + id + "]" + level + "])\n";
  };
  for (const auto& suite : suites) {
    for (const auto& bench : suite.cases) add(bench.id);
  }
  std::ranges::for_each(gone, add);
  return calls;
}

}  // namespace

Listing list_cases(const std::vector<Suite>& suites, const std::function<Strings()>& gone) {
  Listing listing{
      .on_demand = {{Format::json, [&] { return cases_as_json(suites); }},
                    {Format::ctest, [&suites, gone] { return cases_as_cmake(suites, gone()); }}}};
  for (const auto& suite : suites) {
    for (const auto& bench : suite.cases) listing.text += printable(bench.id) + "\n";
  }
  return listing;
}

}  // namespace gpubench::report
