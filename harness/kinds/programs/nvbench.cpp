#include <algorithm>
#include <map>
#include <set>

#include "kinds/programs/nvbench_states.hpp"
#include "kinds/programs/program.hpp"
#include "store/tool_results.hpp"

namespace gpubench::kinds {
namespace {

/// Rounds differ more than the samples of one do, so a state needs few, and a short one some more.
constexpr std::int64_t least_nvbench_samples = 10;
constexpr const char* least_sampled_seconds = "0.001";
/// After so long a slow state has had samples enough.
constexpr const char* longest_sampling_seconds = "0.25";
/// For some milliseconds after the set-up of a large state, memory can be a tenth slower.
constexpr const char* warmup_runs = "32";
constexpr const char* longest_warmup_seconds = "0.01";
constexpr const char* batch_seconds = "0.02";
/// Well within what the kernel lets a program's arguments be.
constexpr std::size_t most_nvbench_arguments = 10'000;

class Nvbench final : public BenchmarkProgram {
 public:
  Nvbench(const process::Command& command, double timeout_ns)
      : arguments_(command.argv.begin() + 1, command.argv.end()) {
    auto list = arguments_;
    list.emplace_back("--list");
    const auto answers = ask_program(command, {list, {"--help"}}, timeout_ns);
    help_ = answers[1];
    all_ = nvbench_states(answers[0], arguments_);
    for (const auto& state : all_.states) names_.push_back(state.name);
  }

  const Strings& names() const override { return names_; }

  RunFiles files_in(const fs::path& folder) const override {
    return {folder / "results.json", folder / "log.md"};
  }

  Choice round(const Places& wanted, const Task& task, double /*repetition_ns*/,
               const RunFiles& files) const override {
    Choice choice{{"-q", "--json", files.results, "--md", files.progress}};
    append(choice.arguments, sampling(task));
    choose(wanted, choice);
    return choice;
  }

  Choice once(std::size_t place) const override {
    Choice choice{{knows("--profile") ? "--profile" : "--run-once"}};
    choose({place}, choice);
    return choice;
  }

  /// After a CUDA error all later states fail too, so the first that failed is the cause.
  std::optional<std::size_t> culprit(const Places& unfinished,
                                     const RunFiles& files) const override {
    Strings started;
    for (const auto& line : split(read_if_present(files.progress), '\n')) {
      if (line.starts_with("Run:")) started.push_back(line);
      if (line.starts_with("Fail:")) break;
      if (line.starts_with("# Benchmark Results")) return std::nullopt;
    }
    if (started.empty()) return std::nullopt;
    for (const auto place : unfinished) {
      if (!is_logged_as(all_.states[place], started.back())) continue;
      // Namesakes run in the order of their places.
      const auto twin = std::ranges::find_if(
          started, [&](const std::string& line) { return is_logged_as(all_.states[place], line); });
      if (twin + 1 == started.end()) return place;
      started.erase(twin);
    }
    return std::nullopt;
  }

 private:
  bool knows(const char* flag) const { return mentions(help_, flag); }

  static bool is_logged_as(const NvbenchState& state, const std::string& line) {
    const auto head = line.find("] " + state.benchmark + " [");
    if (head == std::string::npos || !line.ends_with(']')) return false;
    auto settings = " " + line.substr(head + state.benchmark.size() + 4);
    settings.back() = ' ';
    return std::ranges::all_of(state.settings, [&](const auto& setting) {
      return mentions(settings, " " + setting + " ");
    });
  }

  /// Releases differ in how they are told to stop early. The user's own choice stands.
  Strings sampling(const Task& task) const {
    Strings flags;
    const bool wants_batch = std::ranges::any_of(task.tool_metrics, [](const auto& metric) {
      return metric == store::nvbench_batch_metric || metric.starts_with("nv/batch/");
    });
    if (!wants_batch && knows("--no-batch")) flags.emplace_back("--no-batch");
    if (knows("--cold-warmup-runs")) append(flags, {"--cold-warmup-runs", warmup_runs});
    if (knows("--cold-max-warmup-walltime"))
      append(flags, {"--cold-max-warmup-walltime", longest_warmup_seconds});
    if (knows("--batch-target-time")) append(flags, {"--batch-target-time", batch_seconds});
    for (const char* own : {"--stopping-criterion", "--min-samples", "--min-time", "--max-noise",
                            "--target-samples"}) {
      if (contains(arguments_, own)) return flags;
    }
    const bool is_fixed = task.timing.samples.has_value();
    const auto samples = std::to_string(task.timing.samples.value_or(least_nvbench_samples));
    if (!is_fixed) append(flags, {"--timeout", longest_sampling_seconds});
    append(flags, {"--min-samples", samples});
    if (is_fixed && knows("--target-samples")) {
      append(flags, {"--stopping-criterion", "sample-count", "--target-samples", samples});
      return flags;
    }
    if (knows("--stopping-criterion")) append(flags, {"--stopping-criterion", "stdrel"});
    const char* seconds = is_fixed ? "1e-5" : least_sampled_seconds;
    // In older releases it is also the length of the batch.
    if (wants_batch && !knows("--batch-target-time")) seconds = batch_seconds;
    append(flags, {"--min-time", seconds, "--max-noise", "100"});
    return flags;
  }

  /// A benchmark can be named many times, each time with other values of its axes.
  void choose(const Places& wanted, Choice& choice) const {
    append(choice.arguments, all_.common);
    std::map<std::size_t, std::size_t> counts;
    for (const auto place : wanted) ++counts[all_.states[place].run];
    std::map<std::pair<std::size_t, Strings>, Places> sets;
    const auto set_of = [&](const NvbenchState& state) {
      const bool whole = counts[state.run] == all_.runs[state.run].states;
      return std::pair(state.run, whole ? Strings{} : state.narrowing);
    };
    for (std::size_t place = 0; place < all_.states.size(); ++place)
      sets[set_of(all_.states[place])].push_back(place);
    for (const auto place : wanted) {
      const auto set = sets.extract(set_of(all_.states[place]));
      if (!set || choice.arguments.size() > most_nvbench_arguments) continue;
      append(choice.arguments, all_.runs[set.key().first].arguments);
      append(choice.arguments, set.key().second);
      append(choice.running, set.mapped());
    }
  }

  Strings arguments_;
  std::string help_;
  NvbenchStates all_;
  Strings names_;
};

}  // namespace

std::unique_ptr<BenchmarkProgram> open_nvbench(const process::Command& command, double timeout_ns) {
  return std::make_unique<Nvbench>(command, timeout_ns);
}

}  // namespace gpubench::kinds
