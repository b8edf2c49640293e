#include "worker/timing_loop.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <thread>

#include "stats/summary.hpp"

namespace gpubench::worker {
namespace {

/// How much a round measures, unless the spec says.
struct Effort {
  double chunk_ns;         ///< An automatic chunk lasts at least this long,
  std::int64_t max_chunk;  ///< unless it would hold more operations than this.
  std::int64_t max_batch;  ///< A longer chunk is timed in parts, to bound the size of a graph.
  double sampling_ns;
};

// At 0.5 ms the 3 us that events add are a constant 0.6%, and a timer step is far less.
constexpr Effort gpu_effort{0.5 * millisecond, 1024, 2048, 10 * millisecond};
constexpr Effort host_effort{1 * millisecond, 1 << 20, 1 << 30, 30 * millisecond};
constexpr std::int64_t max_chunk_alone = 8;
constexpr std::size_t max_samples = 60;
constexpr double long_sample_ns = 20 * millisecond;
constexpr double max_inherited_ns = 500 * millisecond;
constexpr double default_warmup_ns = 3 * millisecond;
constexpr int blocker_tries = 3;
constexpr double rest_ns = 10 * millisecond;
constexpr double sustained_load_ns = 1 * second;
constexpr double coarse_step_ns = 512;
/// The steps of a coarse timer that one reading must span to be precise.
constexpr double least_steps = 200;
/// A short round ends when the standard error of its samples is down to this.
constexpr double steady_error_pct = 0.08;
constexpr double least_steady_samples = 3;
constexpr double most_steady_samples = 12;
constexpr double least_clock_share = 0.99;
/// Another process holds the GPU for longer than this whenever it gets a turn.
constexpr double max_delay_ns = 100 * microsecond;

/// Only so many plain launches fit behind a blocking kernel.
bool one_at_a_time(const TimingSettings& settings) {
  return settings.each_operation_alone() || settings.method == Method::queued;
}

/// Times a chunk, in as many parts as it needs.
class ChunkTimer {
 public:
  ChunkTimer(Subject& subject, const TimingSettings& settings, std::int64_t chunk,
             const Effort& effort)
      : subject_(subject),
        chunk_(chunk),
        batch_(one_at_a_time(settings) ? 1 : std::min(chunk, effort.max_batch)),
        whole_(subject.timer(settings.method, batch_)),
        rest_(chunk % batch_ == 0 ? nullptr : subject.timer(settings.method, chunk % batch_)) {}

  std::int64_t batch() const { return batch_; }

  /// Of each batch since the last `forget`.
  const std::vector<double>& readings_ns() const { return readings_ns_; }
  void forget() {
    readings_ns_.clear();
    cycle_times_us_.clear();
  }
  /// The SM clock over those batches. A timer's error in the length of a cycle averages out, where
  /// that in the frequency would not.
  std::optional<double> mean_mhz() const {
    return cycle_times_us_.empty() ? std::nullopt : std::optional(1 / stats::mean(cycle_times_us_));
  }

  /// The time of the whole chunk.
  Reading sample() {
    for (int tries = 0; tries < blocker_tries; ++tries) {
      if (const auto reading = try_sample()) return *reading;
    }
    throw MethodUnavailable(
        "launches block the host, as under CUDA_LAUNCH_BLOCKING=1 or a profiler");
  }

 private:
  std::optional<Reading> try_sample() {
    Reading total;
    for (std::int64_t done = 0; done < chunk_; done += batch_) {
      if (done == 0 || batch_ == 1) subject_.reset();
      const auto reading = (chunk_ - done >= batch_ ? whole_ : rest_)->time();
      if (!reading) return std::nullopt;
      readings_ns_.push_back(reading->ns);
      if (reading->clock_mhz) cycle_times_us_.push_back(1 / *reading->clock_mhz);
      total = {total.ns + reading->ns, reading->clock_mhz,
               total.interrupted || reading->interrupted, total.waited_ns + reading->waited_ns,
               reading->delay_ns};
    }
    return total;
  }

  Subject& subject_;
  std::int64_t chunk_;
  std::int64_t batch_;
  std::unique_ptr<Timer> whole_;
  std::unique_ptr<Timer> rest_;
  std::vector<double> readings_ns_;
  std::vector<double> cycle_times_us_;
};

std::int64_t choose_chunk(Subject& subject, const TimingSettings& settings, const Effort& effort) {
  const auto most = one_at_a_time(settings) ? max_chunk_alone : effort.max_chunk;
  std::int64_t chunk = 1;
  while (chunk < most) {
    ChunkTimer timer(subject, settings, chunk, effort);
    double ns = timer.sample().ns;
    // A first sample can be slow for reasons of its own.
    if (ns < long_sample_ns) ns = std::min(ns, timer.sample().ns);
    if (ns >= effort.chunk_ns) break;
    // Fixed costs swell a short chunk, so this step falls short and never overshoots.
    const double factor = std::ceil(effort.chunk_ns / std::max(ns, 1.0));
    chunk = std::min(
        most, chunk * static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(factor))));
  }
  return chunk;
}

/// An inherited chunk of an operation that has become far slower would end in a time-out.
bool keeps_chunk(Subject& subject, const TimingSettings& settings, const Effort& effort) {
  if (!settings.chunk || !settings.chunk_is_inherited) return settings.chunk.has_value();
  const auto probe = std::max<std::int64_t>(1, *settings.chunk / 1024);
  ChunkTimer timer(subject, settings, probe, effort);
  const auto fits = [&] {
    return timer.sample().ns * static_cast<double>(*settings.chunk) / static_cast<double>(probe) <
           max_inherited_ns;
  };
  for (int tries = 0; tries < 2; ++tries) {
    if (fits()) return true;
  }
  return false;
}

bool has_enough(const std::vector<Reading>& samples, double elapsed_ns,
                const TimingSettings& settings, const Effort& effort) {
  if (settings.samples) return std::ssize(samples) >= *settings.samples;
  const std::size_t least = !samples.empty() && samples.back().ns > long_sample_ns ? 3 : 7;
  // The host's samples scatter too much for a few to tell.
  const bool is_brief = settings.screening && settings.method != Method::host;
  return samples.size() >= max_samples ||
         (samples.size() >= least && (is_brief || elapsed_ns >= effort.sampling_ns));
}

/// A coarse timer cannot resolve one short operation. But the operation starts anywhere within a
/// step, so the reading is a step longer the more often the longer it is, and the mean of many is
/// right. This replaces a round's samples with such means.
void average_over_steps(ChunkTimer& timer, double step_ns, Clock& clock, Round& round) {
  constexpr std::size_t group = 32;
  constexpr double wanted_error = 0.002;
  constexpr double longest_ns = 250 * millisecond;
  const auto& readings = timer.readings_ns();
  const double typical_ns = std::max(stats::median(readings), step_ns);
  const double wanted = std::pow(step_ns / 2 / (wanted_error * typical_ns), 2);
  for (const double end = clock.now() + longest_ns;
       readings.size() < 3 * group ||
       (static_cast<double>(readings.size()) < wanted && clock.now() < end);)
    timer.sample();
  round.samples_ns.clear();
  for (auto next = readings.begin(); readings.end() - next >= std::ptrdiff_t{group}; next += group)
    round.samples_ns.push_back(stats::mean({next, next + group}));
  // If the readings all agree, the starts may be locked to the timer.
  const bool is_spread =
      stats::quantile(readings, 0.99) - stats::quantile(readings, 0.01) > step_ns / 2;
  round.tick_ns = is_spread ? step_ns / static_cast<double>(readings.size()) : step_ns;
}

/// The samples of a short round, if they leave no doubt; else none. They must agree closely. None
/// may have waited for the GPU, so no other process has run since the first. And none may have
/// lowered the clock, as the time of such work depends on how long it has been drawing power.
std::vector<Reading> steady_readings(ChunkTimer& timer, double unloaded_mhz) {
  const double warming_ns = timer.sample().ns;
  timer.forget();
  if (warming_ns > default_warmup_ns || warming_ns < least_steps * 2 * coarse_step_ns) return {};
  for (std::vector<Reading> readings;;) {
    const auto reading = readings.emplace_back(timer.sample());
    if (reading.delay_ns.value_or(HUGE_VAL) > max_delay_ns ||
        reading.clock_mhz.value_or(0) < least_clock_share * unloaded_mhz)
      return {};
    const double needed = std::pow(stats::spread_pct(timer.readings_ns()) / steady_error_pct, 2);
    if (!(needed <= most_steady_samples)) return {};
    if (static_cast<double>(readings.size()) >= std::max(needed, least_steady_samples))
      return readings;
  }
}

/// Whether the spec leaves it to us how long a round is, and one graph holds the chunk.
bool may_be_short(const TimingSettings& settings, bool is_one_batch) {
  return settings.may_end_early && settings.method == Method::graph &&
         settings.pace == Pace::burst && !settings.samples && !settings.warmup_ns &&
         !settings.each_operation_alone() && is_one_batch;
}

std::vector<Reading> warm_up_and_sample(ChunkTimer& timer, const TimingSettings& settings,
                                        const Effort& effort, Clock& clock) {
  const double load_ns = std::max(settings.warmup_ns.value_or(default_warmup_ns),
                                  settings.pace == Pace::sustained ? sustained_load_ns : 0);
  for (const double end = clock.now() + load_ns; clock.now() < end;) timer.sample();
  timer.forget();
  std::vector<Reading> readings;
  for (const double start = clock.now();
       !has_enough(readings, clock.now() - start, settings, effort);) {
    if (settings.pace == Pace::rested) clock.sleep(rest_ns);
    readings.push_back(timer.sample());
  }
  return readings;
}

/// Puts the readings of whole chunks into a round, as times of one operation.
void take_in(const std::vector<Reading>& readings, Round& round) {
  const auto chunk = static_cast<double>(round.chunk);
  const bool all_interrupted = std::ranges::all_of(readings, &Reading::interrupted);
  if (all_interrupted) round.disturbance = "other programs took the CPU during every sample";
  std::vector<double> clocks_mhz;
  for (const auto& reading : readings) {
    if (all_interrupted || !reading.interrupted) round.samples_ns.push_back(reading.ns / chunk);
    round.mean_ns += (reading.ns - reading.waited_ns) / chunk;
    if (reading.clock_mhz) clocks_mhz.push_back(*reading.clock_mhz);
  }
  round.mean_ns /= static_cast<double>(readings.size());
  if (!clocks_mhz.empty()) round.clock_mhz = stats::interquartile_mean(clocks_mhz);
}

void allow_for_steps(ChunkTimer& timer, const TimingSettings& settings, Clock& clock,
                     Round& round) {
  const double step_ns = stats::timer_step(timer.readings_ns());
  round.tick_ns = step_ns / static_cast<double>(timer.batch());
  if (step_ns < coarse_step_ns || stats::median(timer.readings_ns()) >= least_steps * step_ns)
    return;
  if (timer.batch() == 1 && !settings.samples && settings.pace != Pace::rested)
    average_over_steps(timer, step_ns, clock, round);
  round.clock_mhz = timer.mean_mhz();
}

Round time_with_method(Subject& subject, const TimingSettings& settings, Clock& clock,
                       Lookout& lookout) {
  const bool on_host = settings.method == Method::host;
  const auto& effort = on_host ? host_effort : gpu_effort;
  Round round{settings.method, keeps_chunk(subject, settings, effort)
                                   ? *settings.chunk
                                   : choose_chunk(subject, settings, effort)};
  ChunkTimer timer(subject, settings, round.chunk, effort);
  const double start = clock.now();
  if (!on_host && settings.method != Method::activity) {
    subject.reset();
    round.enqueue_ns = subject.enqueue_ns(timer.batch()) * static_cast<double>(round.chunk) /
                       static_cast<double>(timer.batch());
  }
  const auto finish = [&](const std::vector<Reading>& readings) {
    take_in(readings, round);
    if (!on_host) allow_for_steps(timer, settings, clock, round);
  };

  // One more sample would be dear if the plain run has taken long.
  if (may_be_short(settings, timer.batch() == round.chunk) &&
      clock.now() - start < long_sample_ns && lookout.was_quiet()) {
    if (const auto readings = steady_readings(timer, subject.unloaded_mhz()); !readings.empty()) {
      finish(readings);
      return round;
    }
  }
  auto why = lookout.around([&] { finish(warm_up_and_sample(timer, settings, effort, clock)); });
  if (!why.empty()) round.disturbance = std::move(why);
  return round;
}

}  // namespace

double Clock::now() { return now_ns(); }

void Clock::sleep(double ns) {
  std::this_thread::sleep_for(std::chrono::duration<double, std::nano>(ns));
}

Round time_round(Subject& subject, const TimingSettings& settings, Clock& clock, Lookout& lookout,
                 Strings& notes) {
  // Lazy loading and first-use compilation wait for the GPU, so they would deadlock behind a
  // blocking kernel.
  subject.reset();
  subject.run_plain(1);
  try {
    return time_with_method(subject, settings, clock, lookout);
  } catch (const MethodUnavailable& reason) {
    if (settings.method != Method::graph && settings.method != Method::queued) throw;
    notes.push_back(std::string("timed by the stream method, since ") + reason.what());
  }
  auto fallback = settings;
  fallback.method = Method::stream;
  return time_with_method(subject, fallback, clock, lookout);
}

}  // namespace gpubench::worker
