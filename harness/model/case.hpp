#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/case_id.hpp"
#include "model/gate.hpp"
#include "model/metrics.hpp"
#include "model/settings.hpp"
#include "model/work.hpp"
#include "util/relocation.hpp"

namespace gpubench {

/// Where a bench stands in its spec.
struct Location {
  std::string file;
  std::int64_t line = 0;
  /// In a baseline, the spec from the folder of baselines, which holds outside a git work tree too.
  std::string from_baselines;
  std::string unknown;
};

/// A metric of the user's own; it has no value if one that it uses is absent.
struct UserMetric {
  std::string name;
  std::function<std::optional<double>(const Metrics&)> compute;
  bool noisy = false;      ///< It uses a noisy metric, and so has a value for each round.
  bool relative = false;   ///< It uses `relative_time`.
  std::string definition;  ///< Its formula and the values in it, to tell whether it has changed.
};

/// How many rounds a case may take.
struct RoundSettings {
  std::optional<std::int64_t> rounds;  ///< Until decided if absent.
  double budget_ns = 10 * second;
};

/// The data that an operation works on. It changes the time, so it is part of a case's identity.
struct CaseData {
  std::int64_t seed = 0;
  std::string fill;  ///< The buffers whose fill is not the default.
  double bytes = 0;  ///< 0 if it is not known.
  std::int64_t twins = 0;
};

class Workload;

/// One of the cases that only a benchmark program itself can name.
struct Part {
  /// What follows the bench's own id and a slash. If it is empty, the part stands for a fault of
  /// the program, which may have hidden other parts.
  std::string name;
  std::shared_ptr<const Workload> workload;  ///< The bench's own if it is null.
  bool cold = false;                         ///< Its cache, unless the bench says.
  bool alone = false;                        ///< Each operation needs its data made anew.
  std::int64_t twins = 0;
  bool unlisted = false;  ///< It stands for parts that were not asked for, as none is selected.
};

/// The parts of each bench, by its id.
using Discovered = std::map<std::string, std::vector<Part>>;

/// One combination of a bench's axes, with every number resolved.
struct Case {
  std::string id;
  Location location;
  std::map<std::string, std::string> params;
  std::string skip_reason;    ///< Set if the case does not run on this device.
  bool skip_passes = false;   ///< The spec asked for the skip, with `requires`.
  std::string was;            ///< Its id before a rename.
  bool was_is_free = false;   ///< That id is of its own suite, in which no bench has the name now.
  bool was_is_taken = false;  ///< Another case has that id now.
  bool old_side = false;      ///< It is the other revision's, in a paired run.
  Relocation relocation;      ///< Set if its spec is not today's.
  std::shared_ptr<Case> versus;  ///< The sibling that it is held against, selected or not.
  bool gates_own_ratio = false;  ///< It has a gate on that ratio which is not from `[defaults]`.
  bool fails_alone = false;      ///< A launch that does not fit its kernel fails only this case.
  bool isolate = false;
  bool undiscovered = false;  ///< It stands for the parts that its program has yet to name.
  std::shared_ptr<const Selection> selection;  ///< Which of those are wanted.
  bool hides_parts = false;  ///< It stands for a fault of the program that names the parts.
  Strings notes;
  std::shared_ptr<const Workload> workload;  ///< Null if the case is skipped.
  Strings build;                             ///< The command that runs before it is built.
  std::string build_folder;
  bool has_resources =
      true;  ///< Its kernels are the user's, so their registers and the like can be gated.
  CaseData data;
  Work work;

  TimingSettings timing;
  RoundSettings rounds;
  CounterSettings counters;
  std::vector<UserMetric> metrics;
  bool has_tool_metrics = false;  ///< Its program reports metrics, whose names only that knows.
  Strings tool_metrics;           ///< Those that its gates and formulas name.
  Gates gates;
};

/// The id under which another revision or a baseline has a case. An entry of the case's own id
/// gives way to that of its former one if it `is_anothers`, as when the rename came later.
std::string id_among(const auto& others, const std::string& id, const std::string& was,
                     const auto& is_anothers) {
  const auto own = others.find(id);
  return others.contains(was) && (own == others.end() || is_anothers(own->second)) ? was : id;
}

/// The present and the former name of a bench. Once the old side has that rename, a case that the
/// bench gains is new, even if a bench of the former name has one like it.
using BenchRename = std::pair<std::string, std::string>;
inline BenchRename bench_rename(const std::string& id, const std::string& was) {
  return {bench_of(id), bench_of(was)};
}

/// Takes a case's counterpart out of another revision's cases; null if there is none.
inline Case* take_counterpart(std::map<std::string, Case*>& others, const Case& bench) {
  const auto found = others.extract(id_among(
      others, bench.id, bench.was, [&](const Case* own) { return own->was != bench.was; }));
  return found ? found.mapped() : nullptr;
}

/// How the cases of two revisions go together.
struct Counterparts {
  Counterparts(const std::vector<Case*>& today, const std::vector<Case*>& old) {
    std::set<BenchRename> renames;
    for (auto* bench : old) {
      missing[bench->id] = bench;
      if (!bench->was.empty()) renames.insert(bench_rename(bench->id, bench->was));
    }
    for (const auto* bench : today) {
      const bool is_new = bench->was_is_taken && !missing.contains(bench->id) &&
                          renames.contains(bench_rename(bench->id, bench->was));
      if (is_new) gained.insert(bench->id);
      // One that is skipped now stays unpaired, so that it is missing if the old side runs it.
      of_today.push_back(bench->skip_reason.empty() && !is_new ? take_counterpart(missing, *bench)
                                                               : nullptr);
    }
    std::erase_if(missing, [](const auto& each) { return !each.second->skip_reason.empty(); });
  }

  std::vector<Case*> of_today;           ///< For each of today's, the old one or null.
  std::map<std::string, Case*> missing;  ///< By id, the other old ones that would run.
  std::set<std::string> gained;  ///< Today's that are new to a bench which was renamed before.
};

/// The cases of one spec file.
struct Suite {
  std::string name;  ///< As it stands in ids.
  std::filesystem::path file;
  std::filesystem::path baselines;
  std::filesystem::path root;  ///< What the locations of its cases are relative to.
  std::vector<Case> cases;
  std::string place;  ///< The file, from the root.
};

}  // namespace gpubench
