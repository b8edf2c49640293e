#pragma once

#include <map>

#include "model/trace.hpp"
#include "util/enums.hpp"

namespace gpubench {

/// What is repeated to give a command's counters their passes.
enum class Replayed { kernel, application };
constexpr auto enum_names(Replayed) { return std::array{"kernel", "application"}; }

/// A program of the user's, whose GPU work is watched from inside.
struct CommandLine {
  Strings argv;
  std::string folder;
  std::map<std::string, std::string> environment;
  WorkFilter filter;
  double operations = 1;
  Replayed replay = Replayed::kernel;
};

}  // namespace gpubench
