#include "commands/exec.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "measure/discovery.hpp"
#include "pairing/guarded_runner.hpp"
#include "process/programs.hpp"
#include "store/protocol.hpp"
#include "util/error.hpp"
#include "workload/build.hpp"

namespace gpubench::commands {

namespace {

PlainProcess process_of(CommandLine command, const std::string& gpu) {
  command.environment["CUDA_VISIBLE_DEVICES"] = gpu;
  return {{command.argv, command.folder, command.environment}};
}

}  // namespace

PlainRun prepare_plain_run(const spec::Options& options, const measure::DeviceChoice& choice,
                           measure::Progress& progress) {
  spec::load(options, nullptr);
  measure::Workers workers(choice, progress);
  PlainRun run;
  if (!workers.why_no_gpu().empty())
    run.notes.push_back("No GPU, so this runs on the host device: " + workers.why_no_gpu() + ".");
  auto specs = spec::load(options, &workers.device());
  auto with_parts = options;
  with_parts.discovered =
      measure::discover(specs.cases(), pairing::GuardedRunner(workers, progress).resources(), false)
          .now;
  workers.finish();
  if (!with_parts.discovered.empty()) specs = spec::load(with_parts, &workers.device());
  const auto cases = specs.cases();
  const auto built = build_cases(cases, workers.device(), progress.announcer());
  Job job;
  const Built* first = nullptr;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& bench = *cases[i];
    if (!built[i].failure.empty()) throw Error(bench.id + ": " + built[i].failure);
    if (!bench.skip_reason.empty()) {
      run.notes.push_back("skipping " + bench.id + ": " + bench.skip_reason);
      continue;
    }
    if (const auto* command = bench.workload->command()) {
      if (cases.size() > 1)
        throw InputError(
            bench.id +
            " is a command, which `exec` runs only alone; choose one case with --filter");
      return {process_of(*command, workers.visible_device()), false, run.notes};
    }
    if (first == nullptr) first = &built[i];
    const bool needs_own_program =
        first != &built[i] && !(first->load.executable + built[i].load.executable).empty();
    if (needs_own_program || ((first->server || built[i].server) && first->group != built[i].group))
      throw InputError(bench.id + " needs another process than " + job.tasks.at(0).id +
                       ", and `exec` starts one; choose with --filter");
    job.tasks.push_back({TaskKind::exec, bench.id, built[i].load});
  }
  const auto plain = first != nullptr && first->server
                         ? first->server->plain_process(job.tasks, workers)
                         : workers.plain_process(job);
  if (!plain)
    throw InputError(job.tasks.at(0).id + " is of a kind of workload that `exec` cannot run");
  run.process = *plain;
  return run;
}

void become_worker(const PlainRun& run) {
  auto [words, folder, environment] = run.process.command;
  for (const auto& [name, value] : environment) ::setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> argv;
  for (auto& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  if (!folder.empty()) fs::current_path(folder);
  const int input = ::memfd_create("gpubench-job", MFD_CLOEXEC);
  if (!run.has_input || (input >= 0 && write_all(input, run.process.input) &&
                         ::lseek(input, 0, SEEK_SET) == 0 && ::dup2(input, STDIN_FILENO) >= 0))
    ::execvp(argv[0], argv.data());
  throw Error("cannot start " + words[0] + ": " + system_error_text());
}

}  // namespace gpubench::commands
