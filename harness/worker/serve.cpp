// The worker: the only program that loads CUDA. It opens a device, says so, reads one job from its
// standard input, and reports on each task in turn.

#include "worker/serve.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <iterator>

#include "cupti/cupti.hpp"
#include "store/protocol.hpp"
#include "util/files.hpp"
#include "worker/shared_passes.hpp"
#include "worker/tasks.hpp"

namespace gpubench::worker {
namespace {

/// Run by hand, under a debugger, there is no event pipe.
int descriptor = STDOUT_FILENO;

void emit(const Event& event) {
  std::fflush(nullptr);
  if (!write_all(descriptor, store::to_json(event)))
    throw Error("cannot report: " + system_error_text());
}

// Never destroyed: the system reclaims a context faster than the runtime takes it apart.
Device& open_device(const std::string& selector) {
  static Device* const device =
      (selector == "host" ? open_host_device() : open_cuda_device(selector)).release();
  return *device;
}

Job read_job() {
  const std::string request(std::istreambuf_iterator<char>(std::cin), {});
  return request.empty() ? Job{} : store::parse_job(request);
}

/// Does the first task, and those that go with it.
std::vector<TaskResult> run_next(Device& device, std::span<const Task> tasks) {
  if (const auto sharing = count_sharing(tasks, device.info()); sharing > 1)
    return count_together(device, tasks.first(sharing));
  double longest_ns = tasks[0].timing.timeout_ns / 100;
  return {run_task(device, cupti::open_catalog, tasks[0], [&](double ns) {
    if (ns > longest_ns) emit({.kind = EventKind::slow, .step_ns = longest_ns = ns});
  })};
}

void serve(const std::string& selector) {
  try {
    const auto& device = open_device(selector).info();
    emit({.kind = EventKind::ready, .device = device, .abilities = device.abilities});
  } catch (const NoDevice& error) {
    return emit({.kind = EventKind::no_device, .message = error.what()});
  }
  if (std::string line; !std::getline(std::cin, line)) return;
  auto& device = open_device(selector);
  device.open();
  emit({.kind = EventKind::ready});
  const auto job = read_job();
  if (!job.tasks.empty() && !job.tasks[0].workload.folder.empty())
    fs::current_path(job.tasks[0].workload.folder);
  for (std::span tasks(job.tasks); !tasks.empty();) {
    const auto results = run_next(device, tasks);
    for (const auto& result : results) emit({.kind = EventKind::finished, .result = result});
    // A fault can leave the context broken for good, so the other cases get a new worker.
    if (results.back().status != Status::ok || results.back().ends_worker) break;
    tasks = tasks.subspan(results.size());
  }
  emit({.kind = EventKind::done});
}

/// Stands in for the program itself under `gpubench exec`, and so speaks to the user.
ExitCode exec(const std::string& selector) {
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL}) {
    std::signal(signal, [](int) {
      constexpr std::string_view text = "gpubench: the case crashed\n";
      [[maybe_unused]] const auto written = ::write(STDERR_FILENO, text.data(), text.size());
      ::_exit(static_cast<int>(ExitCode::not_measured));
    });
  }
  open_device(selector).open();
  for (const auto& task : read_job().tasks) {
    std::cerr << "running " << printable(task.id) << '\n';
    const auto result = run_task(open_device(selector), cupti::open_catalog, task);
    if (result.status == Status::ok) continue;
    std::cerr << "gpubench: "
              << printable(task.id + " " + name_of(result.status) + ": " + result.reason) << '\n';
    return ExitCode::not_measured;
  }
  return ExitCode::passed;
}

}  // namespace

int run_worker(int argc, char** argv) {
  // This is settled before CUDA opens files.
  if (::fcntl(event_descriptor, F_SETFD, FD_CLOEXEC) == 0) descriptor = event_descriptor;
  try {
    // Tools that wrap us write their results from exit handlers, so this one returns.
    if (argc == 3 && std::string_view(argv[2]) == "--exec") return static_cast<int>(exec(argv[1]));
    if (argc != 2)
      throw Error("gpubench starts this program. Usage: gpubench-worker DEVICE --exec <JOB.json");
    serve(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    ::_exit(static_cast<int>(ExitCode::not_measured));
  }
  ::_exit(EXIT_SUCCESS);
}

}  // namespace gpubench::worker
