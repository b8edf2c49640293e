#pragma once

#include <string>
#include <vector>

#include "model/job.hpp"

namespace gpubench::measure {

/// Gets jobs done, each in fresh processes.
class Runner {
 public:
  virtual ~Runner() = default;
  /// One result for each task, in order, whatever became of the processes.
  virtual std::vector<TaskResult> run(const Job& job) = 0;
  /// Lets the processes end and frees the device for the next run. Returns its other users.
  virtual Strings finish() { return {}; }
};

/// Hears what a run is doing.
class Progress {
 public:
  virtual ~Progress() = default;
  /// A new stage, such as a round.
  virtual void stage(const std::string& /*text*/) {}
  /// Something that the user should read, and that belongs to no case.
  virtual void note(const std::string& /*text*/) {}
  /// The case now in progress within the stage.
  virtual void item(const std::string& /*id*/) {}

  /// `stage`, as a function.
  auto announcer() {
    return [this](const std::string& text) { stage(text); };
  }
};

}  // namespace gpubench::measure
