#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "kinds/programs/program.hpp"
#include "store/tool_results.hpp"
#include "util/regex.hpp"

namespace gpubench::kinds {
namespace {

constexpr std::int64_t default_repetitions = 3;
/// `std::regex` takes only so long a pattern, and the kernel only so long an argument.
constexpr std::size_t longest_filter = 16'000;

class GoogleBenchmark final : public BenchmarkProgram {
 public:
  GoogleBenchmark(const process::Command& command, double timeout_ns)
      : arguments_(command.argv.begin() + 1, command.argv.end()) {
    auto list = arguments_;
    list.emplace_back("--benchmark_list_tests=true");
    // What the program prints with no benchmark to list is its own, and names none.
    auto none = list;
    none.emplace_back("--benchmark_filter=^$");
    const auto answers = ask_program(command, {list, none}, timeout_ns);
    const auto own = split(answers[1], '\n');
    for (const auto& line : split(answers[0], '\n')) {
      if (line.empty() || contains(own, line)) continue;
      listed_.push_back(line);
      names_.push_back(store::gbench_name(line));
    }
  }

  const Strings& names() const override { return names_; }

  RunFiles files_in(const fs::path& folder) const override {
    return {folder / "results.json", folder / "results.json"};
  }

  Choice round(const Places& wanted, const Task& task, double repetition_ns,
               const RunFiles& files) const override {
    // Of two equal flags the later wins, so the user's own outrank these.
    Choice choice{{fmt::format("--benchmark_min_time={:.3f}", repetition_ns / second),
                   fmt::format("--benchmark_repetitions={}",
                               task.timing.samples.value_or(default_repetitions))}};
    choose(wanted, choice);
    append(choice.arguments,
           {"--benchmark_out=" + files.results.string(), "--benchmark_out_format=json"});
    if (interleaves())
      choice.arguments.emplace_back("--benchmark_enable_random_interleaving=false");
    return choice;
  }

  Choice once(std::size_t place) const override {
    Choice choice{{"--benchmark_min_time=0.000001"}};
    choose({place}, choice);
    return choice;
  }

  /// The results are written as each benchmark ends, and their head before the first starts.
  std::optional<std::size_t> culprit(const Places& unfinished,
                                     const RunFiles& files) const override {
    if (unfinished.empty() || read_if_present(files.results).empty()) return std::nullopt;
    return unfinished.front();
  }

 private:
  /// In a random order, nothing would tell which benchmark a crash came from.
  bool interleaves() const {
    return std::ranges::any_of(arguments_, [](const auto& word) {
      return word.starts_with("--benchmark_enable_random_interleaving");
    });
  }

  void choose(const Places& wanted, Choice& choice) const {
    append(choice.arguments, arguments_);
    std::set<std::string> chosen;
    std::string filter;
    for (const auto place : wanted) {
      if (filter.size() < longest_filter && chosen.insert(listed_[place]).second)
        filter += (filter.empty() ? "" : "|") + literal_pattern(listed_[place]);
    }
    const bool all = wanted.size() == listed_.size();
    if (!all) choice.arguments.push_back("--benchmark_filter=^(" + filter + ")$");
    for (std::size_t place = 0; place < listed_.size(); ++place) {
      if (all || chosen.contains(listed_[place])) choice.running.push_back(place);
    }
  }

  Strings arguments_;
  Strings listed_;
  Strings names_;
};

}  // namespace

std::unique_ptr<BenchmarkProgram> open_gbench(const process::Command& command, double timeout_ns) {
  return std::make_unique<GoogleBenchmark>(command, timeout_ns);
}

}  // namespace gpubench::kinds
