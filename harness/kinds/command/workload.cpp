#include "compile/code_identity.hpp"
#include "compile/option_words.hpp"
#include "diagnose/selection.hpp"
#include "kinds/command/command.hpp"
#include "kinds/programs/recognition.hpp"
#include "tracer/injector.hpp"
#include "util/environment.hpp"

namespace gpubench::kinds {
namespace {

class CommandServer final : public Server {
 public:
  explicit CommandServer(CommandLine command) : command_(std::move(command)) {}

  std::vector<TaskResult> serve(const std::vector<Task>& tasks, Machine& machine) const override {
    std::vector<TaskResult> results;
    for (const auto& task : tasks)
      results.push_back(
          machine.watched(task.id, [&] { return run(task, machine.visible_device()); }));
    return results;
  }

  std::string recipe() const override {
    auto words = command_.argv;
    append(words, {command_.folder, command_.filter.kernels, command_.filter.range,
                   fmt::format("{} {}", command_.filter.skip, command_.operations)});
    for (const auto& [name, value] : command_.environment) append(words, {name, value});
    return join(words, "\n");
  }

 private:
  TaskResult run(const Task& task, const std::string& gpu) const {
    try {
      auto injector = tracer::injector_of(command_, gpu, task.timing.timeout_ns);
      if (task.kind == TaskKind::count)
        return {
            .counters = diagnose::combine_readings(
                task.kernels, injector.count(task.kernels, task.counters, command_.replay, false))};
      const auto mode =
          command_.filter.range.empty() ? Injection::Mode::work : Injection::Mode::ranges;
      const double start = now_ns();
      const auto trace = injector.record(mode, task.counters.peak_memory);
      const double program_ns = now_ns() - start;
      auto result = tracer::round_of(trace, command_, tracer::Unseen::refused);
      // A range says which part of the program matters.
      if (command_.filter.range.empty())
        result.cross_checks.value().program_ns = round_digits(program_ns, 3);
      if (task.counters.peak_memory)
        result.exact["peak_memory_bytes"] = diagnose::peak_memory_of(trace, command_.filter);
      return result;
    } catch (const tracer::CommandFault& fault) {
      return {fault.status, fault.what()};
    } catch (const Error& error) {
      return {Status::failed, error.what()};
    }
  }

  CommandLine command_;
};

class CommandWorkload final : public Workload {
 public:
  explicit CommandWorkload(CommandLine command) : command_(std::move(command)) {}

  Built build(const Case& bench, Toolchain& /*tools*/) const override {
    const auto advice = advice_on_command(program());
    return {.notes = advice.empty() ? Strings{} : Strings{advice},
            .server = std::make_shared<CommandServer>(command_),
            .group = fmt::format("command {} {}", bench.id, bench.old_side),
            .binary = program()};
  }

  std::shared_ptr<const Workload> moved(const Relocation& relocation) const override {
    auto there = command_;
    there.folder = relocation.moved(there.folder);
    for (auto& word : there.argv) word = relocation.moved_within(word);
    if (const auto found = relocation.moved(program());
        !mentions(there.argv[0], "/") && found != program())
      there.argv[0] = found;
    for (auto& [name, value] : there.environment) value = relocation.moved_within(value);
    there.environment.merge(relocation.environment());
    return command_workload(std::move(there));
  }

  CodeSource code_source() const override { return CodeSource::programs; }

  std::vector<fs::path> named_code() const override {
    std::vector paths{program()};
    for (const auto& path : compile::possible_paths(command_.argv))
      paths.push_back(fs::path(command_.folder) / path);
    return paths;
  }

  const CommandLine* command() const override { return &command_; }

 private:
  fs::path program() const {
    const auto& name = command_.argv.at(0);
    const auto found = mentions(name, "/") ? fs::path() : find_program(name);
    return found.empty() ? fs::path(command_.folder) / name : found;
  }

  CommandLine command_;
};

}  // namespace

std::shared_ptr<const Workload> command_workload(CommandLine command) {
  return std::make_shared<CommandWorkload>(std::move(command));
}

}  // namespace gpubench::kinds
