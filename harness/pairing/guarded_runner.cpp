#include "pairing/guarded_runner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pairing/kept_defaults.hpp"
#include "pairing/python_sides.hpp"
#include "pairing/removed_files.hpp"
#include "pairing/set_sides.hpp"
#include "process/interrupt.hpp"

namespace gpubench::pairing {
namespace {

bool is_first_call(const Task& task) {
  return task.verify && task.workload.program && !task.workload.program->library.empty();
}

}  // namespace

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
  products_.after_building(cases, built);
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

Job GuardedRunner::with_watches(Job job) {
  // A relative path in a call, or an absolute one that is compiled in, finds the current file.
  std::set<std::string> served;
  for (auto& task : job.tasks) {
    const auto old = old_cases_.find({task.id, task.old_side});
    const auto other = old_cases_.find({task.id, true});
    if (old != old_cases_.end() && is_first_call(task))
      task.watched = guard_.changed_files(*old->second);
    // A server is watched for what the first of its tasks names.
    if (!task.server || !served.insert(task.group).second) continue;
    if (old != old_cases_.end() && task.workload.python) {
      task.watched = with_bytecode(guard_.files_for_python(*old->second));
    } else if (old != old_cases_.end()) {
      task.watched = guard_.files_for_programs(*old->second);
    } else if (task.workload.python && other != old_cases_.end()) {
      auto files = guard_.old_versions(*other->second);
      append(files, guard_.unbuilt_files(*other->second));
      task.watched = with_bytecode(files);
    }
  }
  return job;
}

void GuardedRunner::confirm_opened(const Job& job, const Task& first, Strings& files_used) {
  auto watched = first.watched;
  const auto is_watched = [&](const auto& file) { return contains(watched, file); };
  // Another run reads the changed files several times as it starts.
  for (const double wait_ns : {0.25 * second, 0.5 * second, 1.0 * second}) {
    if (std::erase_if(files_used, is_watched) == 0) return;
    process::pause(wait_ns);
    auto again = job;
    std::erase_if(again.tasks, [&](const Task& task) { return task.group != first.group; });
    // Python may have cached a file's bytecode since.
    again = with_watches(std::move(again));
    watched = again.tasks[0].watched;
    append(files_used, workers_.run(again).at(0).files_used);
  }
}

void GuardedRunner::look_for_removed_files(const Job& job, const std::vector<TaskResult>& results) {
  std::map<fs::path, std::pair<const Case*, Job>> by_tree;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& task = job.tasks[i];
    const auto old = old_cases_.find({task.id, task.old_side});
    if (old == old_cases_.end() || !is_first_call(task) || results[i].status != Status::ok)
      continue;
    auto& [bench, calls] = by_tree[old->second->relocation.other];
    bench = old->second;
    calls.tasks.push_back(task);
  }
  for (const auto& [tree, each] : by_tree)
    refuse_removed_files(guard_.removed_files(*each.first), each.first->relocation, each.second,
                         workers_);
}

void GuardedRunner::after_todays(const Task& task, const Strings& files_used) {
  const auto other = old_cases_.find({task.id, true});
  if (other == old_cases_.end()) return;
  for (const auto& file : files_used) {
    if (task.workload.python && !contains(task.watched, file)) continue;
    const std::string source = source_of_bytecode(file);
    if (task.workload.python && !contains(guard_.unbuilt_files(*other->second), source))
      throw InputError(
          fmt::format("the current code of {} loads {}, which is the baseline revision's; its "
                      "'build' has changed the Python environment, so install the project again",
                      task.id, display_path(file)));
    loaded_today_.insert(source);
  }
}

void GuardedRunner::look_for_unbuilt_files(const Job& job, const std::vector<TaskResult>& results) {
  // Code that has no fallback fails, and is reported as such.
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto old = old_cases_.find({job.tasks[i].id, true});
    if (job.tasks[i].old_side && old != old_cases_.end() && results[i].round)
      guard_.require_built(*old->second, std::exchange(loaded_today_, {}));
  }
}

std::vector<TaskResult> GuardedRunner::run(const Job& job) {
  const auto watching = with_watches(job);
  auto results = products_.run(watching, workers_);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& task = watching.tasks[i];
    if (const auto old = old_cases_.find({task.id, task.old_side}); old != old_cases_.end()) {
      if (task.server && !task.workload.python)
        confirm_opened(watching, task, results[i].files_used);
      guard_.after_loading(*old->second, results[i].files_used);
    } else {
      after_todays(task, results[i].files_used);
    }
    for (const auto& file : results[i].files_used) {
      leftovers_.refuse(task.id, file);
      if (!old_cases_.contains({task.id, task.old_side})) check_defaults_of(file);
    }
  }
  look_for_removed_files(job, results);
  look_for_unbuilt_files(job, results);
  if (!job.tasks.empty() && job.tasks[0].kind == TaskKind::time && std::exchange(one_tree_, false))
    require_a_difference(job, results);
  return results;
}

}  // namespace gpubench::pairing
