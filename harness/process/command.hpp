#pragma once

#include "process/child.hpp"

namespace gpubench::process {

/// What a program did.
struct Completed {
  Exit exit;
  bool timed_out = false;
  std::string output;
  std::string errors;

  bool ok() const { return exit.ok() && !timed_out; }
};

/// Runs a program to its end, with no input.
Completed run(const Command& command, double timeout_ns,
              Child::Output output = Child::Output::logged);

}  // namespace gpubench::process
