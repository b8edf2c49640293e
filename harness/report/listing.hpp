#pragma once

#include <string>
#include <vector>

#include "core/case.hpp"

namespace gpubench::report {

/// What a command has to say, for a person and for a program.
struct Listing {
  std::string text;
  std::string json;
};

/// The ids of some suites' cases.
Listing list_cases(const std::vector<Suite>& suites);

}  // namespace gpubench::report
