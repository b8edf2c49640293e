// The worker: the only program that loads CUDA. It opens a device, says so, reads one job from its
// standard input, and reports on each task in turn.

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <iterator>

#include "core/files.hpp"
#include "store/protocol.hpp"
#include "worker/tasks.hpp"

namespace gpubench::worker {
namespace {

/// Run by hand, under a debugger, there is no event pipe. This is settled before CUDA opens files.
const int descriptor =
    ::fcntl(event_descriptor, F_SETFD, FD_CLOEXEC) == 0 ? event_descriptor : STDOUT_FILENO;

void emit(const Event& event) {
  std::fflush(nullptr);
  if (!write_all(descriptor, store::to_json(event)))
    throw Error("cannot report: " + system_error_text());
}

void serve(const std::string& selector) {
  // Never destroyed: the system reclaims a context faster than the runtime takes it apart.
  static Device* device = nullptr;
  try {
    device = (selector == "host" ? open_host_device() : open_cuda_device(selector)).release();
  } catch (const NoDevice& error) {
    return emit({.kind = EventKind::no_device, .message = error.what()});
  }
  emit({.kind = EventKind::ready, .device = device->info()});

  const std::string request(std::istreambuf_iterator<char>(std::cin), {});
  const auto job = request.empty() ? Job{} : store::parse_job(request);
  for (const auto& task : job.tasks) {
    const auto result = run_task(*device, job.kind, task);
    emit({.kind = EventKind::finished, .result = result});
    // A fault can leave the context broken for good, so the other cases get a new worker.
    if (result.status != Status::ok) break;
  }
  emit({.kind = EventKind::done});
}

}  // namespace
}  // namespace gpubench::worker

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "This program is started by gpubench. Usage: gpubench-worker host|INDEX|UUID "
                 "<JOB.json\n";
    return static_cast<int>(gpubench::ExitCode::bad_input);
  }
  try {
    gpubench::worker::serve(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    ::_exit(EXIT_FAILURE);
  }
  ::_exit(EXIT_SUCCESS);
}
