#include "measure/workers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "process/interrupt.hpp"
#include "process/lock.hpp"
#include "process/programs.hpp"
#include "store/protocol.hpp"
#include "util/error.hpp"
#include "util/open_watch.hpp"
#include "workload/events.hpp"

namespace gpubench::measure {
namespace {

// Without persistence mode, a machine with many GPUs takes tens of seconds to start CUDA.
constexpr double start_timeout_ns = 120 * second;
constexpr double exit_timeout_ns = 30 * second;
constexpr int max_libraries = 32;
constexpr int max_references = 256;
// Verifying, auditing and sampling a long operation run it up to this often in a round.
constexpr double most_steps = 40;

}  // namespace

Workers::Workers(const DeviceChoice& choice, Progress& progress)
    : progress_(progress), selector_(choice.selector == "auto" ? "0" : choice.selector) {
  const auto start = [&] {
    const auto queues = selector_ == "host" ? Queues::usual : Queues::one;
    spares_.clear();
    auto& spare = spares_[queues] = spawn(queues);
    spare.is_ready = true;
    return await(*spare.child);
  };
  auto first = start();
  if (first.kind == EventKind::no_device) {
    if (choice.skip_without_gpu)
      throw Error("skipped, as there is no GPU: " + first.message, ExitCode::no_gpu);
    if (choice.selector != "auto" || choice.require_gpu) {
      throw Error(fmt::format(
          "no GPU: {}. Pass --skip-without-gpu to skip, or --device host to measure the CPU",
          first.message));
    }
    why_no_gpu_ = first.message;
    selector_ = "host";
    first = start();
  }
  device_ = first.device.value();
  device_.abilities = first.abilities;
}

Workers::Spare Workers::spawn(Queues queues, const std::string& executable) const {
  process::Command command{process::worker_command(executable)};
  command.argv.push_back(selector_);
  // CUDA reads this as it starts. Such a context is made and taken apart in half the time.
  if (queues == Queues::one) command.environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "1";
  return {std::make_unique<process::Child>(command)};
}

Workers::Queues Workers::queues_for(const Job& job) const {
  const auto needs_one = [](const Task& task) {
    return task.kind == TaskKind::watch ||
           (task.kind == TaskKind::time && task.workload.needs_one_queue());
  };
  return device_.can().work_apart && std::ranges::all_of(job.tasks, needs_one) ? Queues::one
                                                                               : Queues::usual;
}

PlainProcess Workers::plain_process(const Job& job) const {
  auto words = process::worker_command(job.tasks.empty() ? "" : job.tasks[0].workload.executable);
  append(words, {selector_, "--exec"});
  return {{words}, store::to_json(job)};
}

Event Workers::await(process::Child& worker) {
  const double deadline = now_ns() + start_timeout_ns;
  if (auto event = next_event(worker, deadline)) return std::move(*event);
  const auto end = blame(worker, deadline, start_timeout_ns);
  throw Error("cannot open the device: " +
              (end.status == Status::timed_out ? "it does not answer" : end.reason));
}

void Workers::lock_gpu() {
  if (!device_.can().work_apart || lock_) return;
  lock_ = process::queue_for_lock(device_.uuid, [this, has_said = false]() mutable {
    if (!std::exchange(has_said, true))
      progress_.stage("waiting for another gpubench to finish with this GPU");
    process::pause(20 * millisecond);
  });
  watcher_ = std::make_unique<smi::Watcher>(device_.uuid);
}

std::unique_ptr<process::Child> Workers::open_worker(const Job& job) {
  const auto& executable = job.tasks[0].workload.executable;
  const auto queues = queues_for(job);
  auto [worker, is_ready] = executable.empty() && spares_.contains(queues)
                                ? std::move(spares_.extract(queues).mapped())
                                : spawn(queues, executable);
  if (!is_ready) {
    if (const auto first = await(*worker); first.kind != EventKind::ready)
      throw Error("the GPU is gone: " + first.message);
  }
  worker->send("\n", true);
  const auto request = store::to_json(job);
  await(*worker);
  worker->send(request);
  // On the host, starting a process would disturb the samples.
  if (device_.can().work_apart && !spares_.contains(queues)) spares_[queues] = spawn(queues);
  return std::move(worker);
}

Strings Workers::finish() {
  standby_.reset();
  // Tools that watch processes expect them to end by themselves.
  for (auto& [queues, spare] : spares_) spare.child->send({});
  for (auto& [queues, spare] : spares_) spare.child->wait(now_ns() + exit_timeout_ns);
  spares_.clear();
  auto others = watcher_ ? watcher_->other_users() : Strings{};
  watcher_.reset();
  lock_ = Descriptor();
  return others;
}

std::vector<TaskResult> Workers::serve(const Job& job) {
  // Other contexts would move the worker's buffers in the GPU's memory.
  if (job.tasks.at(0).kind == TaskKind::time) standby_.reset();
  auto worker = open_worker(job);
  if (watcher_) watcher_->take();
  std::vector<TaskResult> results;
  for (const auto& task : job.tasks) {
    progress_.item(task.id);
    const double start = now_ns();
    double timeout = timeout_of(task);
    auto event = next_event(*worker, start + timeout);
    for (; event && event->kind == EventKind::slow; event = next_event(*worker, start + timeout))
      timeout = timeout_of(task) + most_steps * event->step_ns;
    results.push_back(event && event->result ? std::move(*event->result)
                                             : blame(*worker, start + timeout, timeout));
    results.back().elapsed_ns = now_ns() - start;
    if (watcher_) results.back().telemetry = watcher_->take();
    if (results.back().status != Status::ok) return results;
    if (results.back().ends_worker) break;
  }
  const double deadline = now_ns() + exit_timeout_ns;
  const auto last = next_event(*worker, deadline);
  // The next context must not be made before this one is gone. Its buffers would land elsewhere in
  // the GPU's memory, which moves a 1 us operation by up to 3%.
  const auto exit = worker->wait(deadline);
  if (!last || last->kind != EventKind::done || !exit || !exit->ok())
    results.back() = blame(*worker, deadline, exit_timeout_ns);
  return results;
}

std::string Workers::visible_device() const {
  return mentions(device_.name, "MIG") ? replace_all(device_.uuid, "GPU-", "MIG-") : device_.uuid;
}

std::optional<Telemetry> Workers::move_on_to(const std::string& id) {
  progress_.item(id);
  return watcher_ ? watcher_->take() : std::nullopt;
}

TaskResult Workers::watched(const std::string& id, const std::function<TaskResult()>& step) {
  progress_.item(id);
  if (!watcher_) return step();
  watcher_->take();
  watcher_->poll_rarely(true);
  auto result = step();
  watcher_->poll_rarely(false);
  result.telemetry = watcher_->take();
  if (!result.round) return result;
  const auto seen = serve({{{.kind = TaskKind::watch, .id = id}}}).at(0);
  if (seen.status == Status::ok) result.round->disturbance = seen.reason;
  return result;
}

std::vector<TaskResult> Workers::run(const Job& job) {
  if (!job.tasks.empty() && !needs_no_gpu(job.tasks[0].kind)) lock_gpu();
  // In the order in which they first appear, which a paired run alternates.
  std::map<std::string, std::size_t> places;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < job.tasks.size(); ++i) {
    const auto [place, added] = places.try_emplace(job.tasks[i].group, groups.size());
    if (added) groups.emplace_back();
    groups[place->second].push_back(i);
  }
  std::vector<TaskResult> results(job.tasks.size());
  for (const auto& members : groups) {
    std::vector<Task> tasks;
    for (const auto index : members) tasks.push_back(job.tasks[index]);
    auto outcomes = run_group(tasks);
    for (std::size_t i = 0; i < members.size(); ++i) results[members[i]] = std::move(outcomes[i]);
  }
  return results;
}

std::vector<TaskResult> Workers::run_group(const std::vector<Task>& tasks) {
  const double begun = now_ns();
  std::vector<TaskResult> results;
  while (results.size() < tasks.size()) {
    // A library is never unloaded, so one process takes only so many.
    auto end = tasks.begin() + std::ssize(results);
    for (int libraries = 0, references = 0;
         end != tasks.end() && libraries < max_libraries && references < max_references; ++end) {
      const auto& load = end->workload;
      if (load.program && !load.program->library.empty()) ++libraries;
      if (end->verify && load.reference && !load.reference->library.empty()) ++references;
    }
    try {
      const auto next = tasks.begin() + std::ssize(results);
      // The other side's processes all wait meanwhile, so whatever opens a file is this server's.
      const OpenWatch watch(next->server ? tasks[0].watched : Strings{});
      auto served = next->server ? next->server->serve({next, end}, *this) : serve({{next, end}});
      if (served.empty()) throw Error("the workload gave no result");
      append(served[0].files_used, watch.opened());
      append(results, served);
    } catch (const Error& error) {
      results.resize(tasks.size(), {Status::failed, error.what()});
    }
  }
  double overhead_ns = now_ns() - begun;
  for (const auto& result : results) overhead_ns -= result.elapsed_ns;
  for (auto& result : results)
    result.elapsed_ns += overhead_ns / static_cast<double>(results.size());
  return results;
}

}  // namespace gpubench::measure
