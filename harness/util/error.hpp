#pragma once

#include <stdexcept>
#include <string>

namespace gpubench {

/// What the program's exit status means.
enum class ExitCode {
  passed = 0,
  regression = 1,
  bad_input = 2,
  not_measured = 3,
  not_judged = 4,
  no_gpu = 77,
};

/// A reason why the program cannot go on, worded for the user.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ExitCode code = ExitCode::not_measured)
      : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

/// A fault in a flag, spec, baseline or results file.
class InputError : public Error {
 public:
  explicit InputError(const std::string& message) : Error(message, ExitCode::bad_input) {}
};

}  // namespace gpubench
