#include "commands/exec.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "process/programs.hpp"
#include "store/protocol.hpp"
#include "util/error.hpp"
#include "workload/build.hpp"

namespace gpubench::commands {

namespace {

[[noreturn]] void become_command(CommandLine command, const std::string& gpu) {
  command.environment["CUDA_VISIBLE_DEVICES"] = gpu;
  for (const auto& [name, value] : command.environment) ::setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> argv;
  for (auto& word : command.argv) argv.push_back(word.data());
  argv.push_back(nullptr);
  fs::current_path(command.folder);
  ::execvp(argv[0], argv.data());
  throw Error("cannot start " + command.argv[0] + ": " + system_error_text());
}

}  // namespace

PlainRun prepare_plain_run(const spec::Options& options, const measure::DeviceChoice& choice,
                           measure::Progress& progress) {
  spec::load(options, nullptr);
  measure::Workers workers(choice, progress);
  workers.finish();
  PlainRun run{workers.selector(), workers.visible_device()};
  if (!workers.why_no_gpu().empty())
    run.notes.push_back("No GPU, so this runs on the host device: " + workers.why_no_gpu() + ".");
  auto specs = spec::load(options, &workers.device());
  const auto cases = specs.cases();
  const auto built = build_cases(cases, workers.device(), progress.announcer());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& bench = *cases[i];
    if (!built[i].failure.empty()) throw Error(bench.id + ": " + built[i].failure);
    if (bench.skip_reason.empty() && bench.workload->command() != nullptr) {
      if (cases.size() > 1)
        throw InputError(
            bench.id +
            " is a command, which `exec` runs only alone; choose one case with --filter");
      run.command = *bench.workload->command();
    } else if (built[i].server) {
      throw InputError(bench.id + " is of a kind of workload that `exec` cannot run");
    } else if (bench.skip_reason.empty()) {
      run.job.tasks.push_back({TaskKind::exec, bench.id, built[i].load});
    } else {
      run.notes.push_back("skipping " + bench.id + ": " + bench.skip_reason);
    }
  }
  return run;
}

void become_worker(const PlainRun& run) {
  if (run.command) become_command(*run.command, run.gpu);
  const auto program = process::worker_program();
  const int request = ::memfd_create("gpubench-job", MFD_CLOEXEC);
  if (request >= 0 && write_all(request, store::to_json(run.job)) &&
      ::lseek(request, 0, SEEK_SET) == 0 && ::dup2(request, STDIN_FILENO) >= 0) {
    ::execl(program.c_str(), program.c_str(), run.selector.c_str(), "--exec", nullptr);
  }
  throw Error("cannot start the worker: " + system_error_text());
}

}  // namespace gpubench::commands
