#include "kinds/python/server.hpp"

#include <algorithm>

#include "compile/traced_code.hpp"
#include "kinds/python/interpreters.hpp"
#include "kinds/python/names.hpp"
#include "stats/summary.hpp"
#include "store/protocol.hpp"
#include "workload/events.hpp"

namespace gpubench::kinds {
namespace {

constexpr double python_exit_ns = 10 * second;

/// What one interpreter reported.
struct Pass {
  std::vector<TaskResult> results;  ///< Each names its case.
  TaskResult end;                   ///< With `ends_worker`, a case ended it, and another can go on.
};

/// A case that a survey has found, or with no key the fault of its program.
class PartWorkload final : public Workload {
 public:
  PartWorkload(std::shared_ptr<const Server> server, std::string key)
      : server_(std::move(server)), key_(std::move(key)) {}

  Built build(const Case& bench, Toolchain& /*tools*/) const override {
    return {.load = {.python = PythonLoad{key_}},
            .server = server_,
            .group = fmt::format("{} {}", server_->recipe(), bench.old_side)};
  }

 private:
  std::shared_ptr<const Server> server_;
  std::string key_;
};

class PythonServer final : public Server, public std::enable_shared_from_this<PythonServer> {
 public:
  explicit PythonServer(PythonLaunch launch) : launch_(std::move(launch)) {}

  std::vector<TaskResult> serve(const std::vector<Task>& tasks, Machine& machine) const override {
    if (tasks.at(0).kind == TaskKind::survey) return {survey(tasks[0], machine)};
    std::vector<std::optional<TaskResult>> results;
    for (const auto& task : tasks) results.push_back(from_survey(task));
    while (do_some(tasks, results, machine)) {
    }
    std::vector<TaskResult> all;
    for (auto& result : results) all.push_back(std::move(result.value()));
    return all;
  }

  std::vector<Part> parts() const override {
    auto named = name_cases(cases_);
    for (std::size_t i = 0; i < named.size(); ++i)
      named[i].workload = std::make_shared<PartWorkload>(shared_from_this(), cases_[i].key);
    if (surveyed_.contains(""))
      named.push_back({.workload = std::make_shared<PartWorkload>(shared_from_this(), "")});
    return named;
  }

  std::optional<PlainProcess> plain_process(const std::vector<Task>& tasks,
                                            const Machine& machine) const override {
    for (const auto& task : tasks) {
      if (const auto known = from_survey(task))
        throw Error(task.id + " " + name_of(known->status) + ": " + known->reason);
    }
    auto how = launch_.start;
    how.plain = true;
    auto plain = launch_.process(machine, how);
    plain.input += store::to_json(job_of(tasks));
    return plain;
  }

  std::string recipe() const override { return launch_.recipe(); }
  bool starts_ahead() const override { return true; }

 private:
  static const std::string& key_of(const Task& task) { return task.workload.python.value().key; }

  Job job_of(const std::vector<Task>& tasks) const {
    Job job{tasks};
    for (const auto& [key, known] : known_) job.known.push_back(known);
    return job;
  }

  /// A failure stands, and a trace serves once.
  std::optional<TaskResult> from_survey(const Task& task) const {
    const auto found = surveyed_.find(key_of(task));
    if (found == surveyed_.end()) return std::nullopt;
    if (found->second.status != Status::ok) return found->second;
    if (task.kind != TaskKind::trace || !found->second.seen_work) return std::nullopt;
    return std::exchange(found->second, {});
  }

  TaskResult survey(const Task& task, Machine& machine) const {
    TaskResult all;
    for (bool again = true; again;) {
      const auto before = known_;
      auto [results, end] = run({task}, machine);
      bool is_further = false;
      for (auto& result : results) {
        const auto& key = result.python->key;
        append(all.files_used, result.files_used);
        const bool is_new = !surveyed_.contains(key);
        if (is_new) cases_.push_back(*result.python);
        if (!is_new && (result.status == Status::ok || surveyed_[key].status != Status::ok))
          continue;
        is_further = true;
        surveyed_[key] = std::move(result);
      }
      again = end.ends_worker && is_further;
      if (end.status == Status::ok && !again && (cases_.empty() || end.ends_worker))
        end = {Status::failed, why_no_case()};
      if (!again && end.status != Status::ok) surveyed_[""] = end;
    }
    if (surveyed_.contains("")) all.reason = surveyed_[""].reason;
    return all;
  }

  std::string why_no_case() const {
    if (!cases_.empty()) return "the interpreter stops at the same case each time";
    return launch_.start.kind == "script" ? "the script gives no case: it never calls "
                                            "triton.testing.do_bench or do_bench_cudagraph"
                                          : "pytest gives no case: no test uses the benchmark "
                                            "fixture or calls triton.testing.do_bench";
  }

  /// Gives one interpreter the tasks that have no result. Returns whether there were any.
  bool do_some(const std::vector<Task>& tasks, std::vector<std::optional<TaskResult>>& results,
               Machine& machine) const {
    std::vector<Task> wanted;
    std::multimap<std::string, std::size_t> open;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      if (results[i]) continue;
      wanted.push_back(tasks[i]);
      open.emplace(key_of(tasks[i]), i);
    }
    if (wanted.empty()) return false;
    const auto failures = [&] {
      return std::ranges::count_if(known_, [](const auto& each) { return each.second.failed; });
    };
    const auto failures_before = failures();
    auto pass = run(wanted, machine);
    for (const auto& result : pass.results) {
      const auto& key = result.python->key;
      // A failure ends all tasks of its case.
      for (auto next = open.lower_bound(key); next != open.end() && next->first == key;) {
        results[next->second] = result;
        next = result.status == Status::ok ? (open.erase(next), open.end()) : open.erase(next);
      }
    }
    if (pass.end.ends_worker && (open.size() < wanted.size() || failures() > failures_before))
      return true;
    if (pass.end.status == Status::ok)
      pass.end = {Status::failed,
                  "this case did not come up again in a new process; the arguments of the function "
                  "that calls do_bench must be the same each time"};
    for (const auto& [key, place] : open) results[place] = pass.end;
    return true;
  }

  Pass run(const std::vector<Task>& tasks, Machine& machine) const {
    auto interpreter = take_interpreter(launch_, tasks.at(0), machine);
    if (interpreter.early_end) return {.end = *interpreter.early_end};
    auto& child = *interpreter.child;
    child.send(store::to_json(job_of(tasks)));
    double timeout_ns = 0;
    std::map<std::string, std::string> ids;
    for (const auto& task : tasks) {
      timeout_ns = std::max(timeout_ns, timeout_of(task));
      ids[key_of(task)] = task.id;
    }
    Pass pass;
    compile::TracedCode code;
    std::optional<PythonCase> present;
    for (double start = now_ns();; start = now_ns()) {
      const auto event = next_event(child, start + timeout_ns);
      auto result = event && event->result
                        ? *event->result
                        : blame(child, start + timeout_ns, timeout_ns, "the interpreter");
      if (event && event->kind == EventKind::started) {
        present = result.python;
        machine.move_on_to(ids[present.value().key]);
        continue;
      }
      const bool is_last = !event || event->kind == EventKind::done;
      if (is_last) pass.end = result;
      if (!event && present) {
        pass.end.ends_worker = true;
        result.python = present;
      }
      if (result.python) {
        result.elapsed_ns = now_ns() - start;
        result.telemetry = machine.move_on_to("");
        if (result.seen_work) result.code = code.code_of(result.seen_work->work, launch_.kernels);
        remember(result);
        pass.results.push_back(std::move(result));
      }
      present.reset();
      if (is_last) break;
    }
    // Taking a context apart would disturb the next round.
    child.wait(now_ns() + python_exit_ns);
    return pass;
  }

  void remember(const TaskResult& result) const {
    if (launch_.start.kind == "python") return;
    auto& known = known_[result.python.value().key];
    known.key = result.python->key;
    known.failed = known.failed || is_failure(result.status);
    if (result.round) known.time_ns = stats::interquartile_mean(result.round->samples_ns);
  }

  PythonLaunch launch_;
  mutable std::vector<PythonCase> cases_;
  mutable std::map<std::string, TaskResult> surveyed_;
  mutable std::map<std::string, KnownCase> known_;
};

}  // namespace

std::shared_ptr<const Server> python_server(const PythonLaunch& launch) {
  return std::make_shared<PythonServer>(launch);
}

}  // namespace gpubench::kinds
