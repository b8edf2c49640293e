#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/case_id.hpp"
#include "model/cross_checks.hpp"
#include "model/device_info.hpp"
#include "model/diagnosis.hpp"
#include "model/kernel_launch.hpp"
#include "model/profile.hpp"
#include "model/trace.hpp"
#include "model/work.hpp"
#include "model/work_done.hpp"

// A member named `unknown` holds, as JSON, the stored fields that this release does not know, so
// that rewriting a file keeps them.

namespace gpubench {

/// How measuring a case ended.
enum class Status { ok, skipped, build_failed, crashed, timed_out, wrong_output, failed };
constexpr auto enum_names(Status) {
  return std::array{"ok",        "skipped",      "build_failed", "crashed",
                    "timed_out", "wrong_output", "failed"};
}

/// Whether a case should have been measured and was not.
constexpr bool is_failure(Status status) {
  return status != Status::ok && status != Status::skipped;
}

/// The samples of all rounds, as times of one operation.
struct SampleSummary {
  std::int64_t count = 0;
  std::int64_t outliers = 0;
  double min_ns = 0;
  double median_ns = 0;
  double p95_ns = 0;
  double max_ns = 0;
  std::string unknown;
};

/// How a time was measured. Times with different setups are not compared.
struct TimingSetup {
  Method method = Method::graph;
  std::int64_t chunk = 0;  ///< 0 if the file does not say.
  bool chunk_auto = false;
  bool fence = false;  ///< Each sample waited for all streams.
  Cache cache = Cache::warm;
  Pace pace = Pace::burst;
  Restore restore = Restore::sample;
  /// Why the code needs another `method` or `restore` than the spec has; empty if it does not.
  std::string adjusted;
  std::string fill;  ///< Buffers whose fill is not the default.
  std::int64_t seed = 0;
  std::int64_t twins = 0;  ///< The cases that only `call=` tells apart from it, with itself.
};

/// How long one operation took.
struct Timing {
  TimingSetup setup;
  double time_ns = 0;             ///< The median of the rounds.
  std::vector<double> rounds_ns;  ///< One value from each fresh worker process.
  std::int64_t confirm_from = 0;  ///< The first round taken to confirm a regression; 0 if none was.
  double tick_ns = 0;             ///< The timer's step, divided by the operations timed at once.
  std::optional<SampleSummary> samples;
  std::vector<double> rounds_cycles;  ///< SM cycles of one operation in each round; may be empty.
  std::vector<double> rounds_mhz;     ///< The effective SM clock in each round.
  std::string disturbance;            ///< What disturbed the rounds, if retrying did not end it.
  double round_s = 0;                 ///< The wall time of a round, by which shards are balanced.
  std::int64_t launches = 0;          ///< Of a command, in the last round.
  bool launches_vary = false;         ///< Its rounds did not all have as many.
  double first_ns = 0;        ///< On the host device, the least that a first operation took.
  double least_mean_ns = 0;   ///< The least of the rounds' means, which count every outlier.
  double left_behind_ns = 0;  ///< The work that an operation leaves to another thread.
  double other_cores = 0;     ///< On the host device, the cores that other programs kept busy.
  std::optional<CrossChecks> cross_checks;
  std::optional<WorkDone> work_done;
  bool imported = false;  ///< From another tool's files, each of which is one round.
  std::string unknown;
};

/// What a comparison with the old side says.
enum class Outcome { same, improved, regressed, undecided, is_new, missing, incomparable, stale };
constexpr auto enum_names(Outcome) {
  return std::array{"same", "improved", "regressed",    "undecided",
                    "new",  "missing",  "incomparable", "stale"};
}

enum class GateState { passed, failed, undecided, unevaluated };
constexpr auto enum_names(GateState) {
  return std::array{"passed", "failed", "undecided", "unevaluated"};
}

/// What one gate on a metric found.
struct GateResult {
  std::string metric;
  GateState state = GateState::passed;
  std::string message;
  bool absolute = false;  ///< It broke a limit, which no new baseline would mend.
  bool gained = false;    ///< It got better by more than it may get worse.
  std::string unknown;
};

/// The judgement of one case.
struct Verdict {
  Outcome result = Outcome::undecided;
  std::optional<double> change_pct;
  std::vector<double> interval_pct;  ///< Low and high; empty with too few rounds.
  std::optional<double> confidence_pct;
  std::optional<double> threshold_pct;
  std::string reason;
  Strings notes;  ///< What differs between the sides without making them incomparable.
  std::vector<GateResult> gates;
  std::vector<double> baseline_rounds_ns;
  std::string baseline_commit;
  std::string baseline_id;  ///< The former id, if that is what the case was compared with.
  bool code_unchanged = false;
  bool no_baseline = false;  ///< It has none, and a limit on `relative_time` stands in for one.
  std::vector<double> relative_interval;  ///< Of `relative_time`: low and high.
  bool explained = false;  ///< The reason is one that more rounds would not take away.
  std::string accepted;    ///< Set while an override's `accept` holds.
  std::string waived;      ///< Set if an override keeps the verdict from the exit code.
  Strings edits;           ///< Gates that differ from the old side's.

  std::vector<Finding> causes;  ///< Of a regression, the likeliest first.
  std::vector<Place> places;    ///< Those that lost most first.
  std::vector<Move> moved;
  std::string unknown;

  /// Whether the time's estimate is slower than its gate allows.
  bool is_past_threshold() const {
    return change_pct && threshold_pct && *change_pct > *threshold_pct;
  }
};

/// The circumstances of a measurement.
struct Provenance {
  std::string gpubench;
  std::string date;
  std::string commit;
  bool dirty = false;  ///< Tracked files differed from the commit.
  std::string driver;
  std::string toolkit;
  std::string card;     ///< The GPU's UUID; of an NVBench state, its GPU's index.
  std::string device;   ///< The device's key, if it is not the file's.
  std::string program;  ///< Of another tool's results, the program that wrote them.
  std::string unknown;
};

/// Why some counters are missing, with the remedy.
struct CounterProblem {
  CounterFault fault = CounterFault::collection;
  std::string message;
  std::string unknown;

  bool operator==(const CounterProblem&) const = default;
};

/// The highest readings of a GPU while a case was timed; zero where it gives none.
struct Telemetry {
  double sm_mhz = 0;
  double memory_mhz = 0;
  double power_w = 0;
  double temperature_c = 0;
  Strings throttled_by;
  std::string unknown;
};

/// One kernel of a case, and what the compiler gave it.
struct KernelUse {
  std::string name;
  Metrics resources;
  double time_ns = 0;  ///< Of its launches in one operation, if that was traced.
  std::string hash;    ///< Of its machine code, wherever that was placed; empty if it is not known.
  std::string unknown;
};

/// After its name, the id that stands for a suite whose submodule is not checked out.
inline constexpr const char* absent_suite = "/not-checked-out";

inline constexpr const char* no_optimisation = "none";
inline constexpr const char* as_built = "as built";
inline constexpr const char* not_built = "not built";

/// What a case ran.
struct Code {
  std::string hash;    ///< Of the machine code, the launch settings and the arguments.
  std::string launch;  ///< The launch shapes, for a person.
  std::string compiler;
  std::string optimisation;  ///< The project's `-O` flag for host code, if that is known.
  /// The project's target for this GPU: `as_built` if that is gpubench's, or else like "sm_80".
  std::string project_arch;
  /// By the name of each source, `as_built` if it has the project's flags, `not_built`, or else the
  /// flags that it lacks.
  std::map<std::string, std::string> sources;
  bool sets_own_grid = false;  ///< It is a call of a launcher, and the spec has no grid.
  std::vector<KernelUse> kernels;
  std::optional<KernelLaunch> main;  ///< The longest launch or, before any has run, the largest.
  std::optional<Makeup> makeup;
  std::string unknown;
};

/// A library, a program or an installed package that a case uses, and that the project's own build
/// made from its sources.
struct Product {
  std::string name;
  std::string sources;             ///< Their hash.
  std::string behind;              ///< What shows that it lacks a change to them; else empty.
  std::string hash;                ///< Its own, if it is behind its code and not just its flags.
  bool unlike_other_side = false;  ///< The sources differ in the other revision of a paired run.
  std::string unknown;

  /// It is a setting that both revisions of a pair get, and so has no sources.
  bool is_shared_by_pair() const { return sources.empty(); }
};

/// What goes unchecked, and so fails under `--ci` unless it is allowed.
enum class Unchecked { is_new, missing, undecided, incomparable, stale, skipped, unevaluated };
constexpr auto enum_names(Unchecked) {
  return std::array{"new",   "missing", "undecided",  "incomparable",
                    "stale", "skipped", "unevaluated"};
}

/// How verdicts become an exit code.
struct Policy {
  bool ci = false;
  std::vector<Unchecked> allow;
  std::string unknown;
};

/// What a case keeps of its own run, once that is merged with runs that differ in it.
struct OwnRun {
  Policy policy;
  bool measured_nothing = false;
  bool other_users = false;
  std::string unknown;
};

/// A case as the program of another tool has it.
struct ToolCase {
  std::string name;  ///< What follows the bench and the program in its id.
  Metrics metrics;
  std::optional<Work> work;
};

/// All that is known of one case after a run.
struct CaseResult {
  std::string id;
  Status status = Status::ok;
  std::string reason;
  bool skip_passes = false;
  std::optional<Location> location;
  std::map<std::string, std::string> params;
  std::optional<Work> work;
  std::string was;          ///< Its id before a rename.
  std::string stale;        ///< Set if the baseline's own commit is as slow today.
  std::string versus;       ///< The id of the sibling that `relative_time` is over.
  std::string fingerprint;  ///< Of all that decides its time; empty if that is not all known.
  bool not_timed = false;   ///< The old side has the same fingerprint, so it has no `timing`.
  std::optional<Telemetry> telemetry;
  std::optional<Code> code;
  std::vector<Product> products;
  std::optional<Timing> timing;
  Metrics metrics;
  /// The value in each round, of the noisy metrics that the rounds' times do not give.
  std::map<std::string, std::vector<double>> metric_rounds;
  Metrics
      evidence;   ///< Further counters, which the diagnosis reads and which explain a regression.
  Metrics units;  ///< How busy each unit of the chip is, as a percentage of its peak.
  std::optional<KernelListing> suspect;  ///< After a regression, the kernel that lost most time.
  std::optional<Diagnosis> diagnosis;
  std::optional<Profile> profile;
  std::vector<CounterProblem> counter_problems;
  Strings notes;
  std::optional<Gates> gates;
  std::optional<Verdict> verdict;
  std::optional<Provenance> environment;  ///< In a baseline, whose cases differ in age.
  std::optional<OwnRun> own_run;
  std::optional<ToolCase> of_tool;  ///< Set by an import; not stored.
  std::string unknown;

  /// Whether the entry only reports that the old side has a case which this run lacks.
  bool is_missing() const { return verdict && verdict->result == Outcome::missing; }
};

/// A file in which a run looked for its old side.
struct OldSide {
  std::string source;
  bool found = false;
  bool paired = false;  ///< It is a revision or folder that ran too.
  bool edited = false;  ///< The change under test edits the file.
  std::string unknown;
};

/// A results file or a baseline.
struct Results {
  DeviceInfo device;
  std::optional<Provenance> environment;
  std::vector<OldSide> compared_with;
  std::optional<Selection> selection;
  std::optional<Policy> policy;
  std::optional<std::int64_t> exit_code;
  Strings other_users;           ///< Processes that held the GPU too.
  bool unmeasured = false;       ///< From `check`, so the cases have no times.
  std::string imported;          ///< The other tool that measured it.
  std::optional<Engine> engine;  ///< Set in a profile, whose cases have no verdicts.
  std::vector<GpuSample> telemetry;
  /// In a baseline, by suite, the specs in submodules that were stored along with it.
  std::map<std::string, std::string> submodule_specs;
  std::vector<CaseResult> cases;
  std::string unknown;

  /// The circumstances in which one of the cases was measured.
  Provenance provenance_of(const CaseResult& result) const {
    return result.environment.value_or(environment.value_or(Provenance{}));
  }
  /// The key of the device that measured one of the cases.
  const std::string& device_key_of(const CaseResult& result) const {
    return result.environment && !result.environment->device.empty() ? result.environment->device
                                                                     : device.key;
  }
  /// How one of the cases counts towards the exit code.
  Policy policy_of(const CaseResult& result) const {
    return result.own_run ? result.own_run->policy : policy.value_or(Policy{});
  }
  /// Whether other processes held the GPU in the run of one of the cases.
  bool was_shared(const CaseResult& result) const {
    return result.own_run ? result.own_run->other_users : !other_users.empty();
  }
};

/// A commit's hash as reports show it.
inline std::string short_commit(const std::string& hash) { return hash.substr(0, 12); }

}  // namespace gpubench
