#include "counters/replay_loop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "counters/pass_plan.hpp"
#include "model/chip_units.hpp"
#include "model/counter_sets.hpp"
#include "stats/summary.hpp"

namespace gpubench::counters {
namespace {

// A range holds up to 130 us of idle time, which is then under 2% of it.
constexpr double range_ns = 8 * millisecond;
// Most of that is the first launch of a graph in the pass, which a warm-up takes out of the range.
constexpr double warmed_batch_ns = 1 * millisecond;
constexpr std::int64_t warmed_batches = 4;
constexpr double max_range_operations = 1 << 15;
constexpr std::int64_t max_graph_operations = 1024;
/// Counts from patched code are exact, and each launch of it costs the host some 40 us.
constexpr std::int64_t max_patched_operations = 32;

std::int64_t divide_up(std::int64_t count, std::int64_t parts) {
  return (count + parts - 1) / parts;
}

Metrics by_name(const Strings& names, const std::vector<double>& values) {
  if (std::ranges::all_of(values, [](double value) { return value == 0; })) {
    throw CounterError(
        CounterFault::collection,
        "every counter read zero; check that this machine exposes counters, with `ncu`");
  }
  Metrics sample;
  for (std::size_t i = 0; i < names.size(); ++i) sample[names[i]] = values.at(i);
  return sample;
}

/// One diagnostic sample of each replay, by CUPTI name.
std::vector<Metrics> take_sample(Profiler& profiler, const Strings& names,
                                 const std::vector<Replay>& replays, std::int64_t cap,
                                 std::int64_t& passes) {
  std::vector<Range> ranges;
  for (const auto& replay : replays) {
    const auto before = [&replay] {
      if (!replay.warm_up) return;
      replay.reset();
      replay.warm_up();
      replay.reset();
    };
    ranges.push_back({before, replay.work});
  }
  profiler.begin(names);
  passes = 0;
  for (bool last = false; !last; ++passes) {
    if (passes == cap) {
      throw CounterError(CounterFault::pass_cap,
                         fmt::format("the profiler was not done after max_passes = {}, so all "
                                     "metrics were left out; raise max_passes",
                                     cap));
    }
    if (!replays.at(0).warm_up) replays[0].reset();
    last = profiler.pass(ranges);
  }
  std::vector<Metrics> samples;
  for (const auto& values : profiler.decode()) samples.push_back(by_name(names, values));
  return samples;
}

void summarise(const std::string& metric, const std::string& name,
               const std::vector<Metrics>& samples, const Replay& replay, CounterReading& reading) {
  stats::Values values;
  for (const auto& sample : samples) {
    double value = sample.at(name);
    if (!std::isfinite(value) || value >= 0x1p63) {
      reading.problems.push_back(
          {CounterFault::collection,
           fmt::format("{} read {}; run again, and stop any other profiler or monitor of this GPU",
                       metric, value)});
      return;
    }
    if (replay.busy_ns && mentions(name, "pct_of_peak") && name.ends_with("_elapsed")) {
      const double dilution =
          sample.at(duration_metric) / (*replay.busy_ns * static_cast<double>(replay.operations));
      value = std::min(100.0, value * std::max(1.0, dilution));
    }
    values.push_back(value);
  }
  const double value = stats::median(values);
  reading.values[metric] =
      is_count(name) ? value / static_cast<double>(replay.operations) : round_digits(value, 6);
}

/// On some machines each profiled launch keeps the L2 busy for 0.15 to 0.2 us, whatever the kernel
/// does. Where that is all that the throughputs show, the kernel's own traffic takes their place.
void leave_out_launch_traffic(double operation_ns, Metrics& values) {
  constexpr double most_launch_ns = 400;
  const auto read = [&](const std::string& key) {
    return values.contains(key) ? values.at(key) : std::nan("");
  };
  const double l2 = read(counter::l2_pct);
  const double own = read(unit::key_of(unit::l2));
  // A copy engine's traffic is no kernel's, and leaves the SMs idle.
  const bool is_the_launch =
      l2 / 100 * operation_ns < most_launch_ns && own < l2 / 10 && read(counter::sm_pct) > 0;
  if (!is_the_launch) return;
  values[counter::l2_pct] = own;
  if (!(read(counter::memory_pct) <= l2)) return;
  double highest = own;
  for (const auto& gauge : unit::gauges) {
    if (unit::is_memory(gauge.name)) highest = std::fmax(highest, read(unit::key_of(gauge.name)));
  }
  values[counter::memory_pct] = std::min(values[counter::memory_pct], highest);
}

void summarise_all(const PassPlan& plan, const std::vector<Metrics>& samples, const Replay& replay,
                   CounterReading& reading) {
  for (const auto& metric : plan.metrics)
    summarise(metric, plan.on_chip.at(metric), samples, replay, reading);
  // Nobody asked for these, so their faults are no problem of the reading.
  CounterReading units;
  for (const auto& [key, name] : plan.units) summarise(key, name, samples, replay, units);
  reading.values.merge(units.values);
  leave_out_launch_traffic(replay.busy_ns.value_or(samples.at(0).at(duration_metric) /
                                                   static_cast<double>(replay.operations)),
                           reading.values);
}

}  // namespace

bool replays_graphs(const TimingSettings& timing, const CounterSettings& counters) {
  return timing.method == Method::graph && std::ranges::none_of(counters.metrics, patches_code);
}

RangeShape shape_of_range(const TimingSettings& timing, const CounterSettings& counters,
                          double time_ns) {
  if (timing.each_operation_alone()) return {};
  const auto filling = [&](double ns) {
    return static_cast<std::int64_t>(
        std::clamp(std::ceil(ns / std::max(time_ns, 1.0)), 1.0, max_range_operations));
  };
  if (replays_graphs(timing, counters) && time_ns <= warmed_batch_ns) {
    const auto each = std::min(filling(warmed_batch_ns), max_graph_operations);
    return {divide_up(filling(warmed_batches * warmed_batch_ns), each), each, true};
  }
  auto wanted = filling(range_ns);
  if (std::ranges::all_of(counters.metrics, patches_code))
    wanted = std::min(wanted, max_patched_operations);
  const auto batches = divide_up(wanted, max_graph_operations);
  return {batches, divide_up(wanted, batches)};
}

CounterReading reading_of(const PassPlan& plan, const std::vector<double>& values) {
  CounterReading reading{.passes = plan.passes, .problems = plan.problems};
  summarise_all(plan, {by_name(plan.request, values)}, {}, reading);
  return reading;
}

std::vector<CounterReading> replay_counters(Profiler& profiler, const CounterSettings& settings,
                                            const std::vector<Replay>& replays) {
  CounterReading common;
  std::vector<CounterReading> readings(replays.size());
  try {
    const auto plan = plan_passes(profiler.catalog(), settings);
    common.problems = plan.problems;
    std::vector<std::vector<Metrics>> samples(replays.size());
    for (std::int64_t taken = 0; !plan.metrics.empty() && taken < settings.samples; ++taken) {
      const auto each =
          take_sample(profiler, plan.request, replays, settings.max_passes, common.passes);
      for (std::size_t i = 0; i < replays.size(); ++i) samples[i].push_back(each.at(i));
    }
    for (std::size_t i = 0; i < replays.size(); ++i) {
      readings[i] = common;
      if (!samples[i].empty()) summarise_all(plan, samples[i], replays[i], readings[i]);
    }
  } catch (const CounterError& error) {
    profiler.abandon();
    common.problems.push_back({error.fault, error.what()});
    std::ranges::fill(readings, common);
  }
  return readings;
}

}  // namespace gpubench::counters
