#pragma once

#include "measure/runner.hpp"
#include "model/job.hpp"
#include "workload/workload.hpp"

namespace gpubench::measure {

/// One case on its way through a run: gathers its rounds and counters into a result.
class CaseRun {
 public:
  /// The arguments must outlive the run.
  CaseRun(const Case& bench, CaseResult& result);

  const Case& bench() const { return bench_; }
  Method method() const { return settings_.method; }
  /// 0 until it is set or chosen.
  std::int64_t chunk() const { return settings_.chunk.value_or(0); }
  /// Sets the chunk, unless the spec or a round that counts has.
  void suggest_chunk(std::int64_t chunk);
  /// Starts from the chunk of a stored timing, if that was taken in the same way.
  void inherit_chunk(const Timing& stored);
  /// Takes over the `method` or `restore` that the code of a stored timing needed. Both are right
  /// for any code, and keep the two comparable.
  void inherit_adjustment(const Timing& stored);
  /// The same, from the other side of a pair. Returns whether anything changed.
  bool follow(const CaseRun& other);
  /// Holds the case against a sibling, whose run must outlive this one.
  void hold_against(const CaseRun& reference);
  /// Null if it has none.
  const CaseRun* reference() const { return reference_; }
  /// Its time over the reference's in each round; empty unless that has all the same rounds.
  std::vector<double> ratios() const;

  CaseResult& result() const { return result_; }
  /// Whether it has had all the rounds that it needs.
  bool is_timed() const { return timed_; }
  void set_timed(bool timed) { timed_ = timed; }
  void set_screening(bool screening) { settings_.screening = screening; }
  double spent_ns() const { return spent_ns_; }
  /// The time of its disturbed rounds that were taken again.
  double retried_ns() const { return retried_ns_; }
  void note_retry(double ns) { retried_ns_ += ns; }

  /// What a worker must be told next; later rounds keep the first one's chunk and method.
  Task task(TaskKind kind) const;
  /// Takes in what building gave.
  void add_build(Built built);
  const Built& built() const { return built_; }
  /// Of a program that has been seen to launch them.
  const std::vector<KernelGroup>& kernels() const { return kernels_; }
  /// What a worker runs; empty for a kind that has a server.
  const WorkerLoad& load() const { return built_.load; }
  /// The group of a server that starts rounds ahead; empty for all other cases.
  std::string series() const {
    return built_.server && built_.server->starts_ahead() ? built_.group : "";
  }
  /// Takes in what a trace of a call or of Python code showed.
  void add_trace(const TaskResult& traced);
  /// Ends the case.
  void fail(Status status, const std::string& reason);
  /// Times the case by the stream method and waits for all streams, as this machine cannot trace
  /// it.
  void fall_back(const std::string& why);
  /// Changes the settings to those that the case's code needs, and says why.
  void adjust(const Audit& needed, bool fence = false);
  /// Notes the mean time of operations that differ from call to call. Rounds that time far less
  /// fail.
  void expect_mean(double ns) { mean_ns_ = ns; }
  /// Takes in a round, or the failure that ends the case. The rounds of one job, and no others,
  /// share a `mark`.
  void add_round(const TaskResult& outcome, const std::string& disturbance, double mark = 0);
  void add_cross_checks(const std::optional<CrossChecks>& more) {
    if (more) keep_least(cross_checks_, *more);
  }
  CrossChecks cross_checks() const { return cross_checks_.value_or(CrossChecks{}); }
  /// Notes a round that does not count.
  void set_aside(const TaskResult& outcome);
  /// Takes in the counters; their failure leaves the timing valid.
  void add_counters(const TaskResult& outcome);
  /// Takes in the counters that a diagnosis reads, as far as they could be had.
  void add_evidence(const TaskResult& outcome);

  /// Why a kind that has only some of its cases counted could not count this one; else empty.
  const std::string& unexplained() const { return unexplained_; }
  /// Works out the `launch__*` metrics that the case asks for.
  void add_launch_metrics(const DeviceInfo& device);
  /// Works out throughput and the user's own metrics, from the rounds so far.
  void work_out_metrics(const DeviceInfo& device);
  /// The same, with the summary of the samples.
  void finish(const DeviceInfo& device);

 private:
  void set_code(const Code& code);
  void restart(const Round& first);
  void change_settings(Method method, Restore restore, bool fence, const std::string& why);
  void add_notes(const Strings& notes);
  void add_products(const std::vector<Product>& products);
  void add_description(const TaskResult& outcome);
  void note_choices(const std::string& choices);

  const Case& bench_;
  CaseResult& result_;
  Built built_;
  TimingSettings settings_;
  std::vector<KernelGroup> kernels_;
  std::vector<double> samples_ns_;
  std::vector<double> enqueues_ns_;
  std::vector<double> marks_;
  const CaseRun* reference_ = nullptr;
  std::vector<Metrics> of_tool_;
  std::string unexplained_;
  std::int64_t outliers_ = 0;
  double spent_ns_ = 0;
  double retried_ns_ = 0;
  double mean_ns_ = 0;
  double left_behind_ns_ = 0;
  std::optional<CrossChecks> cross_checks_;
  std::optional<WorkDone> work_done_;
  std::string adjusted_;
  Strings choices_;
  bool settled_ = false;
  bool verified_ = false;
  bool audited_ = false;
  bool timed_ = false;
};

/// Puts counters, and what went wrong with them, into a result.
void add_reading(const CounterReading& reading, CaseResult& result);

/// Starts a run for each built case; `results` gets their places, and must not move.
std::vector<CaseRun> start_case_runs(const std::vector<Case*>& cases, std::vector<Built> built,
                                     std::vector<CaseResult>& results);

}  // namespace gpubench::measure
