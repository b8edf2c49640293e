#include "worker/python/interpreter.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "cupti/cupti.hpp"
#include "stats/summary.hpp"
#include "store/protocol.hpp"
#include "worker/process_state.hpp"
#include "worker/python/tasks.hpp"

namespace gpubench::worker::python {
namespace {

constexpr int least_own_descriptor = 64;

std::string read_until(std::FILE* input, int end) {
  std::string text;
  for (int c = std::fgetc(input); c != end && c != EOF; c = std::fgetc(input))
    text += static_cast<char>(c);
  return text;
}

Status status_of(const PythonCase& described) {
  return parse_enum<Status>(described.status).value_or(Status::ok);
}

}  // namespace

Interpreter::Interpreter()
    : input_(::fdopen(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, least_own_descriptor), "r")),
      start_(store::parse_python_start(read_until(input_, '\n'))) {
  if (!start_.plain) {
    events_ = Descriptor(::fcntl(event_descriptor, F_DUPFD_CLOEXEC, least_own_descriptor));
    ::close(event_descriptor);
  }
  ::dup2(Descriptor(::open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO);
}

void Interpreter::prepare() const {
  try {
    if (!start_.cubins.empty()) cupti::keep_cubins(start_.cubins);
  } catch (const counters::CounterError&) {
    // Each trace meets the fault again, and reports it.
    return;
  }
}

void Interpreter::emit(const Event& event) const {
  if (!start_.plain) {
    if (!write_all(events_.get(), store::to_json(event))) ::_exit(EXIT_FAILURE);
  } else if (event.result && is_failure(event.result->status)) {
    write_all(STDERR_FILENO, "gpubench: " + printable(event.result->reason) + "\n");
    ::_exit(static_cast<int>(ExitCode::not_measured));
  }
}

const Job& Interpreter::await_job() {
  device_ = start_.device == "host" ? open_host_device() : open_cuda_device(start_.device);
  device_->open();
  device_->work_with_framework({[](void* /*stream*/) {}, [] {}});
  emit({.kind = EventKind::ready, .free_bytes = static_cast<double>(device_->free_bytes())});
  const auto text = read_until(input_, EOF);
  if (text.empty()) ::_exit(EXIT_SUCCESS);
  job_ = store::parse_job(text);
  for (const auto& task : job_.tasks) {
    if (task.kind != TaskKind::survey) open_.emplace(task.workload.python.value().key, &task);
    // Tracing slows launches, so it must not start halfway.
    if (task.kind == TaskKind::time && task.timing.method == Method::activity &&
        device_->info().can().trace)
      device_->trace([] {});
  }
  for (const auto& known : job_.known) known_[known.key] = known;
  return job_;
}

void Interpreter::begin(const PythonCase& described) {
  if (start_.kind == "python" && state_.empty()) state_ = device_->state();
  emit({.kind = EventKind::started, .result = TaskResult{.python = described}});
}

Strings Interpreter::new_files(const PythonOperation& operation) {
  auto all = loaded_libraries();
  for (auto& file : split(operation.ask("imported"), '\n')) all.insert(std::move(file));
  Strings added;
  for (const auto& file : all) {
    if (!file.ends_with("/libgpubench-python.so") && files_.insert(file).second)
      added.push_back(file);
  }
  return added;
}

TaskResult Interpreter::run(const Task& task, const PythonCase& described, GpubenchHook hook,
                            double& time_ns) {
  PythonOperation operation(*device_, task, described, hook);
  auto result = run_python_task(operation);
  if (!start_.other.empty() || task.verify) result.files_used = new_files(operation);
  if (result.round) {
    time_ns = stats::interquartile_mean(result.round->samples_ns);
  } else if (time_ns == 0) {
    time_ns = operation.first_ns();
  }
  return result;
}

double Interpreter::serve(const PythonCase& described, GpubenchHook hook) {
  const auto known = known_.find(described.key);
  double time_ns = known != known_.end() ? known->second.time_ns : 0;
  std::vector<Task> tasks;
  for (auto [entry, end] = open_.equal_range(described.key); entry != end; ++entry)
    tasks.push_back(*entry->second);
  if (tasks.empty() && (known == known_.end() || !known->second.failed)) {
    // What follows may need what the operation writes, so it runs once in any case.
    const bool traces = known == known_.end() && job_.tasks.at(0).kind == TaskKind::survey &&
                        !start_.cubins.empty();
    auto& task = tasks.emplace_back(job_.tasks.at(0));
    task.kind = traces ? TaskKind::trace : TaskKind::survey;
    task.timing.cache = traces && described.cold ? Cache::cold : Cache::warm;
  }
  bool failed = false;
  for (const auto& task : tasks) {
    if (failed) break;
    begin(described);
    auto result = run(task, described, hook, time_ns);
    failed = result.status != Status::ok;
    report(described, std::move(result));
  }
  after_case(described.key, failed);
  // The caller may divide by it.
  return time_ns > 0 ? time_ns : millisecond;
}

void Interpreter::give_up(const PythonCase& described) {
  report(described, {status_of(described), described.reason});
  after_case(described.key, true);
}

void Interpreter::report(const PythonCase& described, TaskResult result) {
  result.python = described;
  emit({.kind = EventKind::finished, .result = std::move(result)});
}

void Interpreter::after_case(const std::string& key, bool failed) {
  const bool was_last = open_.erase(key) > 0 && open_.empty();
  bool is_spoilt = !state_.empty() && device_->state() != state_;
  try {
    if (failed) device_->synchronize();
    if (start_.kind == "python") device_->forget_case();
  } catch (const Error&) {
    is_spoilt = true;
  }
  // Tools that wrap the process write their results from exit handlers.
  if (start_.plain || (!was_last && !is_spoilt)) return;
  emit({.kind = EventKind::done, .result = TaskResult{.ends_worker = is_spoilt}});
  ::_exit(EXIT_SUCCESS);
}

void Interpreter::finish(const PythonCase& end) const {
  const bool lacks_cases = start_.plain && !open_.empty() && end.status.empty();
  emit({.kind = EventKind::done,
        .result =
            lacks_cases
                ? TaskResult{Status::failed, open_.begin()->second->id + " was not reached"}
                : TaskResult{
                      .status = status_of(end), .reason = end.reason, .ends_worker = end.spoils}});
}

}  // namespace gpubench::worker::python
