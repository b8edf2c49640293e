#pragma once

#include <memory>
#include <optional>

#include "model/job.hpp"
#include "process/child.hpp"

// One benchmark program of the user's, and how its tool is spoken to.

namespace gpubench::kinds {

enum class Tool { nvbench, gbench };
constexpr auto enum_names(Tool) { return std::array{"nvbench", "gbench"}; }

/// As a person writes it.
inline std::string title_of(Tool tool) {
  return tool == Tool::nvbench ? "NVBench" : "Google Benchmark";
}

/// Places in a program's list of cases.
using Places = std::vector<std::size_t>;

/// The arguments that make a program run some of its cases.
struct Choice {
  Strings arguments;
  Places running;  ///< With those that its flags cannot tell from the wanted ones.
};

/// Where a run of a program leaves what it does.
struct RunFiles {
  fs::path results;
  fs::path progress;  ///< Grows with each case. It may be the file of results.
};

/// A program that has named its cases.
class BenchmarkProgram {
 public:
  virtual ~BenchmarkProgram() = default;

  /// Of its cases, as they stand in ids. Two may be equal.
  virtual const Strings& names() const = 0;

  virtual RunFiles files_in(const fs::path& folder) const = 0;

  /// How to take one round, with the samples and the metrics that a task asks for. Google
  /// Benchmark repeats each for at least `repetition_ns`.
  virtual Choice round(const Places& wanted, const Task& task, double repetition_ns,
                       const RunFiles& files) const = 0;

  /// How to run one case as briefly as the tool allows.
  virtual Choice once(std::size_t place) const = 0;

  /// Which case to blame for a run that ended badly, given those that have no result.
  virtual std::optional<std::size_t> culprit(const Places& unfinished,
                                             const RunFiles& files) const = 0;
};

/// Each asks the program for its cases, and throws an `Error` if it does not answer as it should.
std::unique_ptr<BenchmarkProgram> open_nvbench(const process::Command& command, double timeout_ns);
std::unique_ptr<BenchmarkProgram> open_gbench(const process::Command& command, double timeout_ns);

/// Runs a program once for each list of arguments, all at once, and returns what each printed.
Strings ask_program(const process::Command& command, const std::vector<Strings>& questions,
                    double timeout_ns);

}  // namespace gpubench::kinds
