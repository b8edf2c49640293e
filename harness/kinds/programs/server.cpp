#include "kinds/programs/server.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <utility>

#include "diagnose/selection.hpp"
#include "kinds/kind.hpp"
#include "kinds/programs/recognition.hpp"
#include "process/programs.hpp"
#include "stats/summary.hpp"
#include "store/tool_results.hpp"
#include "tracer/injector.hpp"
#include "util/environment.hpp"
#include "util/spans.hpp"

namespace gpubench::kinds {
namespace {

constexpr double progress_poll_ns = 100 * millisecond;
constexpr double short_repetition_ns = 10 * millisecond;
/// Google Benchmark's own default.
constexpr double full_repetition_ns = 500 * millisecond;

/// Runs a program, and gives each of its cases the whole timeout. Returns how it went wrong.
TaskResult run_watching(const process::Command& command, const fs::path& progress,
                        double timeout_ns) {
  process::Child child(command);
  child.send({});
  std::optional<process::Exit> exit;
  std::uintmax_t seen = 0;
  for (double since = now_ns(); !exit && now_ns() < since + timeout_ns;) {
    exit = child.wait(now_ns() + progress_poll_ns);
    std::error_code ignored;
    if (const auto size = fs::file_size(progress, ignored); std::exchange(seen, size) != size)
      since = now_ns();
  }
  child.stop();
  if (!exit)
    return {Status::timed_out, fmt::format("not done after {}; if it is only slow, raise 'timeout'",
                                           format_time(timeout_ns))};
  if (exit->ok()) return {};
  return {exit->signal != 0 ? Status::crashed : Status::failed,
          "the program ended with " + exit->describe() + process::last_words(child)};
}

/// Serves the cases of one program.
class ProgramServer final : public Server {
 public:
  ProgramServer(Tool tool, process::Command command, double timeout_ns)
      : tool_(tool),
        command_(std::move(command)),
        program_((tool == Tool::nvbench ? open_nvbench : open_gbench)(command_, timeout_ns)) {}

  const Strings& names() const { return program_->names(); }

  CommandLine once(std::size_t place) const {
    const auto [argv, folder, environment] = command_for(program_->once(place));
    return {argv, folder, environment};
  }

  std::vector<TaskResult> serve(const std::vector<Task>& tasks, Machine& machine) const override {
    std::vector<TaskResult> results;
    if (tasks.at(0).kind == TaskKind::count) {
      for (const auto& task : tasks) {
        machine.move_on_to(task.id);
        results.push_back(count(task, machine));
      }
      return results;
    }
    Open all;
    for (const auto& task : tasks) all[task.part] = &task;
    Done done;
    const auto around = machine.watched(tasks[0].id, [&] {
      done = time_cases(all, machine.device());
      return TaskResult{.round = Round{}};
    });
    for (const auto& task : tasks) {
      auto& result = results.emplace_back(done.at(task.part));
      result.telemetry = around.telemetry;
      if (result.round) result.round->disturbance = around.round.value().disturbance;
    }
    return results;
  }

  std::string recipe() const override {
    auto words = command_.argv;
    words.push_back(command_.folder);
    for (const auto& [name, value] : command_.environment) append(words, {name, value});
    return join(words, "\n");
  }

 private:
  using Open = std::map<std::size_t, const Task*>;
  using Done = std::map<std::size_t, TaskResult>;

  process::Command command_for(const Choice& choice) const {
    auto command = command_;
    command.argv.resize(1);
    append(command.argv, choice.arguments);
    return command;
  }

  /// The file that a word starts within the command; empty if there is none.
  fs::path file_of(const std::string& word) const {
    if (mentions(word, "/")) return command_.folder / word;
    const auto own = command_.environment.find("PATH");
    return find_program(word, own != command_.environment.end() ? own->second : env("PATH"),
                        command_.folder);
  }

  Done time_cases(const Open& all, const DeviceInfo& device) const {
    const auto having_setup = [&](bool has) {
      auto some = all;
      std::erase_if(some,
                    [&](const auto& each) { return with_setup_.contains(each.first) != has; });
      return some;
    };
    auto done = take_all(having_setup(false), short_repetition_ns, device);
    if (tool_ == Tool::gbench) look_for_setup(all, done, device);
    for (auto& [place, result] : take_all(having_setup(true), full_repetition_ns, device)) {
      result.notes.emplace_back(
          "its first iteration is far slower than the others, so its repetitions are as long as "
          "Google Benchmark's default");
      done[place] = std::move(result);
    }
    return done;
  }

  /// A first iteration that makes a plan or compiles a kernel can fill a short repetition, and
  /// would be all that is timed. It differs from a long operation in that a second iteration is
  /// quick.
  void look_for_setup(const Open& all, const Done& done, const DeviceInfo& device) const {
    const auto time_of = [](const TaskResult& result) {
      return result.round ? stats::interquartile_mean(result.round->samples_ns) : 0;
    };
    // One process serves the cases whose times are within a factor of two.
    std::map<int, Open> suspects;
    std::deque<Task> tasks;
    for (const auto& [place, result] : done) {
      if (time_of(result) < short_repetition_ns || time_of(result) >= full_repetition_ns ||
          !looked_at_.insert(place).second)
        continue;
      auto& once_more = tasks.emplace_back(*all.at(place));
      once_more.timing.samples = 1;
      suspects[std::ilogb(std::ranges::max(result.round.value().samples_ns))][place] = &once_more;
    }
    for (const auto& [power, some] : suspects) {
      for (const auto& [place, again] : take_all(some, std::ldexp(3, power), device)) {
        if (again.round && time_of(again) < time_of(done.at(place)) / 2) with_setup_.insert(place);
      }
    }
  }

  Done take_all(Open open, double repetition_ns, const DeviceInfo& device) const {
    Done done;
    while (!open.empty()) take_round(open, done, repetition_ns, device);
    return done;
  }

  /// One process, which gives a result to at least one of the open cases.
  void take_round(Open& open, Done& done, double repetition_ns, const DeviceInfo& device) const {
    Places wanted;
    auto asked = *open.begin()->second;
    for (const auto& [place, task] : open) {
      wanted.push_back(place);
      for (const auto& metric : task->tool_metrics) add_unique(asked.tool_metrics, metric);
    }
    const TemporaryFolder folder;
    const auto files = program_->files_in(folder.path());
    const auto choice = program_->round(wanted, asked, repetition_ns, files);
    auto end = run_watching(command_for(choice), files.progress, asked.timing.timeout_ns);
    const auto written = store::parse_tool_results(read_if_present(files.results));
    // The spec may name a script, so only the results tell which program ran.
    const auto ran = file_of(written.environment.value_or(Provenance{}).program);
    const auto close = [&](std::size_t place, const TaskResult& result) {
      if (open.erase(place) == 0) return;
      done[place] = result;
      if (!ran.empty()) done[place].files_used = {resolved(ran)};
    };
    const auto reported = match(choice.running, written.cases);
    Places unfinished = choice.running;
    for (const auto& [place, result] : reported) std::erase(unfinished, place);
    const auto culprit =
        end.status == Status::ok ? std::nullopt : program_->culprit(unfinished, files);
    if (end.status != Status::ok && !culprit) {
      for (const auto place : choice.running) close(place, end);
      return;
    }

    // A CUDA error outlasts its case, so what fails after the first failure is run again.
    const auto before = open.size();
    bool is_spoilt = false;
    for (const auto& [place, result] : reported) {
      if (!open.contains(place) || (is_spoilt && result.status != Status::ok)) continue;
      is_spoilt = is_spoilt || is_failure(result.status);
      close(place, outcome_of(result, *open[place], device));
    }
    if (is_spoilt && open.size() < before) return;
    if (culprit) return blame(*culprit, end, open, close);
    for (const auto place : unfinished)
      close(place, {Status::failed, fmt::format("the program lists this case, and gave no result "
                                                "for it; it must pass its arguments on to {}",
                                                title_of(tool_))});
  }

  /// Ends the culprit, and the cases that cannot be run without it.
  void blame(std::size_t culprit, const TaskResult& end, const Open& open,
             const std::function<void(std::size_t, const TaskResult&)>& close) const {
    const auto before = open.size();
    close(culprit, end);
    const TaskResult held_back{Status::failed,
                               fmt::format("{} cannot run it without {}, where {}", title_of(tool_),
                                           names()[culprit], end.reason)};
    for (const auto place : program_->once(culprit).running) close(place, held_back);
    if (open.size() == before) throw Error(end.reason);
  }

  /// The place of each result, in the order in which they ran.
  std::vector<std::pair<std::size_t, CaseResult>> match(const Places& running,
                                                        std::vector<CaseResult> results) const {
    std::map<std::string, std::deque<std::size_t>> places;
    for (const auto place : running) places[names()[place]].push_back(place);
    std::vector<std::pair<std::size_t, CaseResult>> matched;
    for (auto& result : results) {
      const auto name = result.of_tool.value().name;
      if (!places.contains(name))
        throw Error(fmt::format("the program ran {}, which it does not list", name));
      // One that sees several GPUs, or lists a case twice, has been given its place already.
      if (places[name].empty()) continue;
      matched.emplace_back(places[name].front(), std::move(result));
      places[name].pop_front();
    }
    return matched;
  }

  TaskResult outcome_of(const CaseResult& result, const Task& task,
                        const DeviceInfo& device) const {
    if (!result.timing) return {result.status, result.reason};
    const auto& timing = *result.timing;
    const auto& [name, metrics, work] = result.of_tool.value();
    Round round{.method = method_of(tool_, result, command_.argv[0], device),
                .samples_ns = timing.rounds_ns};
    for (const auto& [metric, value] : metrics) {
      if (!store::is_statistic(metric) || contains(task.tool_metrics, metric))
        round.tool_metrics[metric] = value;
    }
    return {.notes = result.notes, .round = round, .work = work};
  }

  TaskResult count(const Task& task, const Machine& machine) const {
    const auto lacking = [](const std::string& why) {
      return TaskResult{.reason = why,
                        .counters = CounterReading{.problems = {{CounterFault::collection, why}}}};
    };
    if (tool_ == Tool::gbench)
      return lacking(
          "Google Benchmark does not mark the region that it times, so there are no counters");
    if (program_->once(task.part).running.size() > 1)
      return lacking("NVBench cannot be told to run this state alone, so there are no counters");
    try {
      const auto command = once(task.part);
      auto injector =
          tracer::injector_of(command, machine.visible_device(), task.timing.timeout_ns);
      const auto trace = lacks_brackets_ ? Trace{} : injector.record(Injection::Mode::work);
      lacks_brackets_ = !trace.is_bracketed;
      if (lacks_brackets_)
        return lacking(
            "an NVBench from before October 2025 does not mark the region that it times, so there "
            "are no counters");
      auto seen = tracer::round_of(trace, command, tracer::Unseen::noted);
      // NVBench times the copies and memsets too.
      const auto work = diagnose::work_by_launch(trace);
      auto makeup = diagnose::makeup_of(trace, work, 1);
      makeup.busy_ns = covered_ns(work);
      seen.code.value().makeup = std::move(makeup);
      return {
          .counters = diagnose::combine_readings(
              seen.kernels, injector.count(seen.kernels, task.counters, Replayed::kernel, false)),
          .kernels = seen.kernels,
          .code = seen.code};
    } catch (const Error& error) {
      return lacking(std::string("there are no counters, as ") + error.what());
    }
  }

  Tool tool_;
  process::Command command_;
  std::unique_ptr<BenchmarkProgram> program_;
  mutable bool lacks_brackets_ = false;
  mutable std::set<std::size_t> looked_at_;
  mutable std::set<std::size_t> with_setup_;
};

/// One case of a program.
class ProgramCase final : public Workload {
 public:
  ProgramCase(std::shared_ptr<const ProgramServer> server, fs::path program, std::size_t place)
      : server_(std::move(server)), program_(std::move(program)), place_(place) {}

  Built build(const Case& /*bench*/, Toolchain& /*tools*/) const override {
    return {.server = server_,
            .group = fmt::format("program {}", static_cast<const void*>(server_.get())),
            .binary = program_,
            .part = place_};
  }

  const CommandLine* command() const override {
    return once_ ? &*once_ : &once_.emplace(server_->once(place_));
  }

 private:
  std::shared_ptr<const ProgramServer> server_;
  fs::path program_;
  std::size_t place_;
  mutable std::optional<CommandLine> once_;
};

}  // namespace

std::vector<Part> parts_of_program(Tool tool, const process::Command& command, const Task& survey,
                                   const Machine& machine) {
  // On the host device it sees no GPU, so no GPU's time is ever stored as a CPU's.
  auto confined = command;
  confined.environment["CUDA_VISIBLE_DEVICES"] = machine.visible_device();
  const auto server = std::make_shared<ProgramServer>(tool, confined, survey.timing.timeout_ns);
  std::vector<Part> parts;
  for (const auto& name : server->names())
    parts.push_back(
        {.name = name,
         .workload = std::make_shared<ProgramCase>(server, command.argv[0], parts.size()),
         .cold = tool == Tool::nvbench});
  if (parts.empty())
    throw Error(fmt::format("{} lists no benchmark; is it a program of {}?",
                            display_path(command.argv[0]), title_of(tool)));
  number_twins(parts);
  return parts;
}

Method method_of(Tool tool, const CaseResult& reported, const fs::path& program,
                 const DeviceInfo& device) {
  // A Google Benchmark with no timer of its own may still wait for the GPU.
  const bool on_gpu = tool == Tool::nvbench
                          ? reported.timing.value().setup.method != Method::host
                          : mentions(reported.of_tool.value().name, "/manual_time") ||
                                (device.can().run_kernels && may_use_cuda(program));
  return on_gpu ? Method::program : Method::host;
}

}  // namespace gpubench::kinds
