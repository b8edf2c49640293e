#include <fmt/core.h>

#include "counters/replay_loop.hpp"
#include "cupti/range_profiler.hpp"
#include "inject/probe.hpp"

namespace gpubench::inject {
namespace {

class CounterProbe final : public Probe {
 public:
  explicit CounterProbe(const Target& target)
      : session_(target.session),
        one_pass_(session_.request.mode == Injection::Mode::pass),
        profiler_(target.device, target.context,
                  one_pass_ ? cupti::RangeProfiler::Mode::one_pass
                            : cupti::RangeProfiler::Mode::kernel_replay),
        plan_(counters::plan_passes(profiler_.catalog(), session_.request.counters)) {}

  ~CounterProbe() override { profiler_.abandon(); }

  void before(std::size_t pick) override {
    if (plan_.metrics.empty()) return;
    const auto earlier = one_pass_ ? read_if_present(image_file(pick, -1)) : "";
    profiler_.resume(plan_.request, static_cast<std::size_t>(session_.request.pass),
                     {earlier.begin(), earlier.end()});
    profiler_.start();
  }

  ProbeResult after(std::size_t pick) override {
    if (plan_.metrics.empty()) return {.counters = CounterReading{.problems = plan_.problems}};
    profiler_.stop();
    ProbeResult probed;
    if (one_pass_ && session_.request.pass + 1 < plan_.passes) {
      const auto& image = profiler_.collect();
      write_atomically(image_file(pick, 0),
                       {reinterpret_cast<const char*>(image.data()), image.size()});
    } else {
      probed.counters = counters::reading_of(plan_, profiler_.decode().at(0));
    }
    // An enabled profiler would go on to the next pass.
    if (one_pass_) profiler_.abandon();
    return probed;
  }

 private:
  /// What has been counted after this pass, or the one before.
  fs::path image_file(std::size_t pick, int offset) const {
    return session_.folder / fmt::format("{}-{}.image", pick, session_.request.pass + offset);
  }

  const Session& session_;
  bool one_pass_;
  cupti::RangeProfiler profiler_;
  counters::PassPlan plan_;
};

}  // namespace

std::unique_ptr<Probe> make_counter_probe(const Target& target) {
  return std::make_unique<CounterProbe>(target);
}

}  // namespace gpubench::inject
