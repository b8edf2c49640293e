#pragma once

#include <doctest/doctest.h>

#include <map>

#include "model/results.hpp"
#include "process/command.hpp"
#include "util/error.hpp"

/// Checks that a text holds a part, and shows both if it does not.
#define CHECK_HAS(text, part) CHECK_EQ(::gpubench::test::excerpt(text, part), std::string(part))

namespace gpubench::test {

inline constexpr bool is_sanitized = GPUBENCH_SANITIZED;

/// `part` if `text` holds it, else all of `text`.
std::string excerpt(const std::string& text, const std::string& part);

/// The message of the `Error` that `step` throws; empty if it throws none.
template <class Step>
std::string error_of(const Step& step) {
  try {
    step();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

/// What a run of the program gave.
struct Ran {
  int code = 0;
  std::string out;
  std::string err;

  std::string all() const { return err + out; }
  /// Checks the exit code, and shows the output if it is another.
  const Ran& exits(int expected) const;
  /// Standard output, as `--report json` writes it.
  Results results() const;
};

/// The case whose id is or ends with `id`; fails the test if there is none.
const CaseResult& case_of(const Results& results, const std::string& id);
/// The gpubench program beside this one.
fs::path program();
/// A file of the project, from the current folder if that is a checkout, else from the build's.
fs::path project_file(const std::string& path);

/// A temporary folder in which to run the real program.
class Sandbox {
 public:
  Sandbox();

  fs::path path(const std::string& name = ".") const {
    return (folder_.path() / name).lexically_normal();
  }
  fs::path write(const std::string& name, std::string_view content) const;
  std::string read(const std::string& name) const;
  process::Command command(const Strings& arguments) const;
  Ran run(const Strings& arguments) const;
  /// Runs a line of `bash`, in which "$@" is the program with these arguments.
  Ran in_shell(const std::string& line, const Strings& arguments = {}) const;
  /// Runs within so many megabytes of address space; under a sanitizer, which needs terabytes, with
  /// no limit.
  Ran limited(int megabytes, const Strings& arguments) const;
  /// Runs with `--report json`, checks the exit code, and returns the results.
  Results results(Strings arguments, int expected_code = 0) const;
  /// Runs git, which must succeed, and returns what it printed.
  std::string git(const Strings& arguments) const;

  std::map<std::string, std::string> environment;

 private:
  TemporaryFolder folder_;
};

}  // namespace gpubench::test
