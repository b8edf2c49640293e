#include "pairing/guarded_runner.hpp"

#include <fmt/core.h>

#include "pairing/kept_defaults.hpp"
#include "pairing/python_sides.hpp"
#include "pairing/set_sides.hpp"

namespace gpubench::pairing {

GuardedRunner::GuardedRunner(measure::Workers& workers, measure::Progress& progress, bool one_tree)
    : workers_(workers), progress_(progress), one_tree_(one_tree) {}

std::vector<Built> GuardedRunner::build(const std::vector<Case*>& cases, const DeviceInfo& device,
                                        bool device_is_absent) {
  for (const auto* bench : cases) {
    if (!bench->relocation.other.empty()) old_cases_[{bench->id, bench->old_side}] = bench;
  }
  if (one_tree_) require_own_builds(cases);
  leftovers_ = {};
  auto built = guard_.build(cases, device, device_is_absent, progress_.announcer());
  for (const auto* bench : cases) {
    if (!bench->relocation.other.empty() || !bench->skip_reason.empty()) continue;
    for (const auto& path : bench->workload->named_code()) check_defaults_of(path);
  }
  return built;
}

void GuardedRunner::check_defaults_of(const fs::path& path) {
  if (!checked_paths_.insert(path).second) return;
  if (const auto folder = BuildRules::folder_of(resolved(path) / ""); !folder.empty())
    require_todays_defaults(folder);
}

measure::Resources GuardedRunner::resources() {
  return {
      [this](const std::vector<Case*>& cases) { return build(cases, workers_.device(), false); },
      *this, progress_};
}

std::vector<TaskResult> GuardedRunner::run(const Job& job) {
  // A relative path in a call, or an absolute one that is compiled in, finds the current file.
  auto watching = job;
  std::set<std::string> served;
  for (auto& task : watching.tasks) {
    const auto old = old_cases_.find({task.id, task.old_side});
    const auto other = old_cases_.find({task.id, true});
    const auto& program = task.workload.program;
    if (old != old_cases_.end() && task.verify && program && !program->library.empty())
      task.watched = guard_.files_to_watch(*old->second);
    // A server is watched for what the first of its tasks names.
    if (!task.server || !served.insert(task.group).second) continue;
    if (old != old_cases_.end() && task.workload.python) {
      task.watched = with_bytecode(guard_.files_for_python(*old->second));
    } else if (old != old_cases_.end() && task.time_ns == 0) {
      task.watched = with_bytecode(guard_.files_to_watch(*old->second));
    } else if (task.workload.python && other != old_cases_.end()) {
      task.watched = with_bytecode(guard_.old_versions(*other->second));
    }
  }
  auto results = workers_.run(watching);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& task = job.tasks[i];
    if (const auto old = old_cases_.find({task.id, task.old_side}); old != old_cases_.end()) {
      guard_.after_loading(*old->second, results[i].files_used);
    } else if (task.workload.python && !results[i].files_used.empty()) {
      throw InputError(
          fmt::format("the current code of {} loads {}, which is the baseline revision's; its "
                      "'build' has changed the Python environment, so install the project again",
                      task.id, display_path(results[i].files_used[0])));
    }
    for (const auto& file : results[i].files_used) {
      leftovers_.refuse(task.id, file);
      if (!old_cases_.contains({task.id, task.old_side})) check_defaults_of(file);
    }
  }
  if (!job.tasks.empty() && job.tasks[0].kind == TaskKind::time && std::exchange(one_tree_, false))
    require_a_difference(job, results);
  return results;
}

}  // namespace gpubench::pairing
