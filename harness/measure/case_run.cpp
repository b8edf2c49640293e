#include "measure/case_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compile/code_identity.hpp"
#include "compile/digest.hpp"
#include "diagnose/occupancy.hpp"
#include "measure/derived_metrics.hpp"
#include "model/chip_units.hpp"
#include "model/counter_sets.hpp"
#include "smi/watcher.hpp"
#include "stats/summary.hpp"
#include "util/secrets.hpp"

namespace gpubench::measure {
namespace {

/// A mean below this multiple of the time has no far slower samples in it.
constexpr double even_mean = 1.1;

/// Which cases may share a process.
std::string group_of(const Case& bench, const Built& built, TaskKind kind, Method method) {
  if (bench.isolate) return fmt::format("alone {} {}", bench.id, bench.old_side);
  // Tracing slows every later launch of its process. The number of queues moves the buffers, so it
  // must not depend on the other cases.
  const bool is_round = kind == TaskKind::time;
  return fmt::format("{}{}{}{}", built.server ? "served " : "",
                     is_round && method == Method::activity ? "traced " : "",
                     is_round && built.load.needs_one_queue() ? "one queue " : "", built.group);
}

}  // namespace

CaseRun::CaseRun(const Case& bench, CaseResult& result)
    : bench_(bench), result_(result), settings_(bench.timing) {
  result_ = {.id = bench.id,
             .location = bench.location,
             .params = bench.params,
             .was = bench.was,
             .notes = bench.notes};
  if (!bench.skip_reason.empty()) {
    result_.status = Status::skipped;
    result_.reason = bench.skip_reason;
    result_.skip_passes = bench.skip_passes;
    return;
  }
  result_.gates = bench.gates;
  if (bench.work.bytes > 0 || bench.work.flops > 0 || bench.work.items > 0)
    result_.work = bench.work;
}

void CaseRun::add_build(Built built) {
  if (result_.status != Status::ok) return;
  built_ = std::move(built);
  append(result_.notes, built_.notes);
  if (!built_.failure.empty()) return fail(Status::build_failed, built_.failure);
  set_code(built_.code);
  add_products(built_.products);
}

void CaseRun::add_products(const std::vector<Product>& products) {
  for (const auto& product : products) {
    if (std::ranges::count(result_.products, product.name, &Product::name) > 0) continue;
    result_.products.push_back(product);
    if (!product.hash.empty() && !product.behind.empty()) add_unique(result_.notes, product.behind);
  }
}

void CaseRun::set_code(const Code& code) {
  result_.code = code;
  for (const auto& kernel : code.kernels) {
    for (const auto& [name, value] : kernel.resources)
      result_.metrics[name] = std::max(result_.metrics[name], value);
  }
}

void CaseRun::add_trace(const TaskResult& traced) {
  if (traced.code) set_code(*traced.code);
  const auto& seen = traced.seen_work.value();
  result_.metrics["launches"] = static_cast<double>(seen.work.size());
  if (seen.peak_memory_bytes) result_.metrics["peak_memory_bytes"] = *seen.peak_memory_bytes;
  if (!built_.load.is_call()) return;
  auto code = result_.code.value();
  compile::add_launches(code, seen.work);
  // A call that changes what it launches may launch any of its kernels.
  if (!seen.varies) compile::keep_launched(code, seen.work, built_.kernels);
  for (const auto& metric : resource_metrics()) result_.metrics.erase(metric);
  set_code(code);
}

void CaseRun::add_description(const TaskResult& outcome) {
  for (const auto& [metric, value] : outcome.exact) result_.metrics[metric] = value;
  if (!outcome.frameworks.empty() && result_.code) result_.code->compiler = outcome.frameworks;
  const auto is_said = [](const Work& work) {
    return work.bytes > 0 || work.flops > 0 || work.items > 0;
  };
  const auto said = outcome.python
                        ? Work{outcome.python->bytes, outcome.python->flops, outcome.python->items}
                        : outcome.work.value_or(Work{});
  if (is_said(said) && !is_said(bench_.work)) result_.work = said;
}

void CaseRun::note_choices(const std::string& choices) {
  static const std::string topic = "an autotuner chose differently between rounds";
  add_unique(choices_, choices);
  if (choices_.size() < 2) return;
  std::erase_if(result_.notes, [](const std::string& note) { return note.starts_with(topic); });
  result_.notes.push_back(fmt::format("{}: {}; fix its choice, or set TRITON_CACHE_AUTOTUNING=1",
                                      topic, join(choices_, ", then ")));
}

void CaseRun::fail(Status status, const std::string& reason) {
  result_.status = status;
  result_.reason = without_secrets(reason);
  result_.timing.reset();
  result_.metrics.clear();
  result_.metric_rounds.clear();
}

Task CaseRun::task(TaskKind kind) const {
  Task task{kind, bench_.id, built_.load, settings_, bench_.counters};
  // Outputs are compared in the first round only; guard zones and inputs are checked in all.
  const bool is_checked = kind == TaskKind::time && (built_.load.program || built_.load.python);
  task.verify = is_checked && !verified_;
  task.audit = is_checked && !audited_;
  if (kind != TaskKind::count) {
    // A verdict takes three rounds, and confirming a regression two more.
    const std::int64_t taken = result_.timing ? std::ssize(result_.timing->rounds_ns) : 0;
    task.rounds_to_come =
        std::max<std::int64_t>(bench_.rounds.rounds.value_or(taken + 5) - taken, 1);
  }
  // Code that does extra work now and then shows that only in the mean of a full round.
  const auto& so_far = result_.timing;
  task.timing.may_end_early = built_.load.builtin || settings_.screening ||
                              (so_far && so_far->least_mean_ns < even_mean * so_far->time_ns);
  task.settled = settled_;
  std::erase_if(task.counters.metrics, is_launch_metric);
  task.kernels = kernels_;
  task.group = group_of(bench_, built_, kind, settings_.method);
  task.server = built_.server;
  task.old_side = bench_.old_side;
  task.part = built_.part;
  task.tool_metrics = bench_.tool_metrics;
  if (result_.timing) task.time_ns = result_.timing->time_ns;
  return task;
}

void CaseRun::add_notes(const Strings& notes) {
  // A note that differs from an earlier one only in its figures is the same note.
  const auto topic = [](const std::string& note) {
    return note.substr(0, note.find_first_of("0123456789"));
  };
  for (const auto& note : notes) {
    if (std::ranges::count(result_.notes, topic(note), topic) == 0) result_.notes.push_back(note);
  }
}

void CaseRun::set_aside(const TaskResult& outcome) {
  add_cross_checks(outcome.cross_checks);
  if (outcome.work_done) work_done_ = outcome.work_done;
  add_notes(outcome.notes);
  add_description(outcome);
  add_products(outcome.products);
  left_behind_ns_ = std::max(left_behind_ns_, outcome.left_behind_ns);
  if (outcome.round) {
    verified_ = true;
    // A disturbed round chooses too small a chunk.
    if (outcome.round->disturbance.empty()) settings_.chunk = outcome.round->chunk;
    settings_.method = outcome.round->method;
  }
  if (outcome.audit) audited_ = true;
  if (outcome.audit && outcome.audit->changes_settings()) adjust(*outcome.audit);
}

void CaseRun::restart(const Round& first) {
  const auto& settings = bench_.timing;
  result_.timing = Timing{.setup = {.method = first.method,
                                    .chunk = first.chunk,
                                    .chunk_auto = !settings.chunk,
                                    .fence = settings_.fence,
                                    .cache = settings.cache,
                                    .pace = settings.pace,
                                    .restore = settings_.restore,
                                    .adjusted = adjusted_,
                                    .fill = bench_.data.fill,
                                    .seed = bench_.data.seed,
                                    .twins = bench_.data.twins},
                          .tick_ns = first.tick_ns};
  samples_ns_.clear();
  enqueues_ns_.clear();
  marks_.clear();
  of_tool_.clear();
  outliers_ = 0;
}

void CaseRun::add_round(const TaskResult& outcome, const std::string& disturbance, double mark) {
  spent_ns_ += outcome.elapsed_ns;
  set_aside(outcome);
  // The benchmark asked for it, as a spec does with `requires`.
  if (outcome.status == Status::skipped && bench_.has_tool_metrics) result_.skip_passes = true;
  if (outcome.status != Status::ok) return fail(outcome.status, outcome.reason);
  if (outcome.audit && outcome.audit->changes_settings()) return;
  if (!outcome.round || outcome.round->samples_ns.empty())
    return fail(Status::failed, "the worker took no samples");
  const auto& round = *outcome.round;
  settings_.chunk = round.chunk;
  settings_.chunk_is_inherited = false;
  // Methods are never mixed: after a fallback, the rounds before it are dropped.
  if (!result_.timing || result_.timing->setup.method != round.method) restart(round);
  auto& timing = result_.timing.value();
  const double ns = stats::interquartile_mean(round.samples_ns);
  if (mean_ns_ > 1.5 * ns + 5 * microsecond)
    return fail(Status::failed,
                fmt::format("the call launches different work from one call to the next, and a "
                            "chunk of {} misses some of it: "
                            "it gives {}, and the mean call takes {}. Set 'chunk' to a multiple of "
                            "the calls after which it repeats itself",
                            round.chunk, format_time(ns), format_time(mean_ns_)));
  timing.rounds_ns.push_back(stored(ns));
  marks_.push_back(mark);
  timing.time_ns = stored(stats::median(timing.rounds_ns));
  if (!disturbance.empty()) timing.disturbance = disturbance;
  if (timing.launches > 0 && timing.launches != round.launches) {
    timing.launches_vary = true;
    if (cross_checks_ && cross_checks_->bursts > 0)
      add_unique<std::string>(result_.notes,
                              "the number of launches differs from round to round, so their sum "
                              "may hide a slowdown; give the program a fixed number of iterations, "
                              "or gate a 'range'");
  }
  timing.launches = round.launches;
  timing.left_behind_ns = round_digits(left_behind_ns_, 3);
  timing.cross_checks = cross_checks_;
  timing.work_done = work_done_;
  if (timing.first_ns == 0 || round.first_ns < timing.first_ns)
    timing.first_ns = round_digits(round.first_ns, 3);
  if (timing.least_mean_ns == 0 || round.mean_ns < timing.least_mean_ns)
    timing.least_mean_ns = round_digits(round.mean_ns, 3);
  kernels_ = outcome.kernels;
  note_choices(round.choices);
  if (outcome.code) set_code(*outcome.code);
  if (round.clock_mhz) {
    timing.rounds_mhz.push_back(round_digits(*round.clock_mhz, 5));
    timing.rounds_cycles.push_back(stored(ns * *round.clock_mhz / 1000));
  }
  if (outcome.telemetry) smi::merge_telemetry(result_.telemetry, *outcome.telemetry);
  timing.tick_ns = std::min(timing.tick_ns, round.tick_ns);
  // Samples can be so alike that the quartiles meet, and a step of the timer is no outlier.
  outliers_ += stats::count_outliers(round.samples_ns, std::max(2 * round.tick_ns, ns / 100));
  append(samples_ns_, round.samples_ns);
  if (round.enqueue_ns) enqueues_ns_.push_back(*round.enqueue_ns);
  if (bench_.has_tool_metrics) of_tool_.push_back(round.tool_metrics);
}

void CaseRun::hold_against(const CaseRun& reference) {
  reference_ = &reference;
  result_.versus = reference.bench_.id;
  // The reference decides the ratio too, and its own baseline may be newer than this case's.
  const Strings both{result_.fingerprint, reference.result_.fingerprint};
  result_.fingerprint = contains(both, "") ? "" : compile::digest_all(both);
}

std::vector<double> CaseRun::ratios() const {
  if (reference_ == nullptr || !result_.timing || !reference_->result_.timing) return {};
  std::vector<double> all;
  const auto& theirs = reference_->marks_;
  for (std::size_t i = 0; i < marks_.size(); ++i) {
    const auto same = std::ranges::find(theirs, marks_[i]);
    if (same == theirs.end()) return {};
    all.push_back(result_.timing->rounds_ns.at(i) /
                  reference_->result_.timing->rounds_ns.at(same - theirs.begin()));
  }
  return all;
}

void CaseRun::add_counters(const TaskResult& outcome) {
  add_reading(
      outcome.counters.value_or(CounterReading{
          .problems = {{CounterFault::collection, "the replay failed: " + outcome.reason}}}),
      result_);
}

void CaseRun::add_evidence(const TaskResult& outcome) {
  const auto reading = outcome.counters.value_or(CounterReading{});
  if (outcome.status == Status::ok) unexplained_ = without_secrets(outcome.reason);
  if (kernels_.empty()) kernels_ = outcome.kernels;
  if (outcome.code) set_code(*outcome.code);
  for (const auto& [metric, value] : reading.values)
    result_.evidence[metric] = round_digits(value, is_count(metric) ? 7 : 4);
  if (std::ranges::count(reading.problems, CounterFault::pass_cap, &CounterProblem::fault) > 0)
    add_unique<std::string>(result_.notes,
                            "max_passes left out some of the counters that explain a regression");
}

void CaseRun::add_launch_metrics(const DeviceInfo& device) {
  if (!result_.code || !result_.code->main) return;
  for (const auto& [metric, value] : diagnose::launch_metrics(*result_.code->main, device)) {
    if (contains(bench_.counters.metrics, metric)) result_.metrics[metric] = value;
  }
}

void CaseRun::finish(const DeviceInfo& device) {
  if (!result_.timing) return;
  add_launch_metrics(device);
  auto& timing = *result_.timing;
  timing.round_s =
      round_digits(spent_ns_ / second / static_cast<double>(timing.rounds_ns.size()), 2);
  timing.samples = SampleSummary{std::ssize(samples_ns_),
                                 outliers_,
                                 stored(std::ranges::min(samples_ns_)),
                                 stored(stats::median(samples_ns_)),
                                 stored(stats::quantile(samples_ns_, 0.95)),
                                 stored(std::ranges::max(samples_ns_))};
  work_out_metrics(device);
  if (const auto doubt = doubt_of_throughput(bench_, timing, device); !doubt.empty())
    add_notes({doubt});
}

void CaseRun::work_out_metrics(const DeviceInfo& device) {
  if (!result_.timing) return;
  auto measured = of_tool_;
  if (reference_ != nullptr &&
      std::ranges::count(bench_.metrics, relative_time_metric, &UserMetric::name) == 0) {
    result_.metrics.erase(relative_time_metric);
    const auto each = ratios();
    measured.resize(std::max(measured.size(), each.size()));
    for (std::size_t i = 0; i < each.size(); ++i) {
      if (std::isfinite(each[i])) measured[i][relative_time_metric] = stored(each[i]);
    }
  }
  derive_metrics(bench_, device, enqueues_ns_, measured, result_);
}

void add_reading(const CounterReading& reading, CaseResult& result) {
  for (const auto& [key, value] : reading.values) {
    if (key.starts_with(unit::key_prefix)) {
      result.units[key.substr(unit::key_prefix.size())] = round_digits(value, 3);
    } else {
      result.metrics.emplace(key, value);
    }
  }
  if (reading.passes > 0)
    result.metrics[replay_passes_metric] = static_cast<double>(reading.passes);
  for (const auto& problem : reading.problems) result.metrics[name_of(problem.fault)] = 1;
  for (const auto& problem : reading.problems)
    result.counter_problems.push_back({problem.fault, without_secrets(problem.message)});
}

std::vector<CaseRun> start_case_runs(const std::vector<Case*>& cases, std::vector<Built> built,
                                     std::vector<CaseResult>& results) {
  results.resize(cases.size());
  std::vector<CaseRun> case_runs;
  for (std::size_t i = 0; i < cases.size(); ++i)
    case_runs.emplace_back(*cases[i], results[i]).add_build(std::move(built.at(i)));
  return case_runs;
}

}  // namespace gpubench::measure
