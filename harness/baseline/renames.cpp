#include "baseline/renames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "baseline/stored_cases.hpp"
#include "judge/judge.hpp"
#include "store/baseline_store.hpp"
#include "util/error.hpp"

namespace gpubench::baseline {
namespace {

using Action = BaselineEdit::Action;

Results baseline_of(const Suite& suite, const std::string& name, const std::string& device_key) {
  return store::read_baseline(store::baseline_path(suite.baselines, device_key, name))
      .value_or(Results{});
}

/// The spec that a stored case is from, if that still exists and is not this suite's.
fs::path other_spec(const CaseResult& stored, const Suite& suite) {
  if (!stored.location) return {};
  const auto& [file, line, from_baselines, unknown] = *stored.location;
  const auto spec =
      from_baselines.empty() ? suite.root / file : resolved(suite.baselines) / from_baselines;
  return !is_same_file(spec, suite.file) && fs::is_regular_file(spec) ? spec.lexically_normal()
                                                                      : fs::path();
}

/// All entries are read before any is written, as one bench may take the name that another gives
/// up.
class Moves {
 public:
  explicit Moves(std::string device_key) : device_key_(std::move(device_key)) {}

  /// Finds the entries that the renamed cases of some specs have yet to take over. Returns the
  /// other specs that those come from.
  std::set<fs::path> plan(const spec::Specs& specs) {
    std::set<fs::path> others;
    for (const auto& [was, rename] : specs.names.renames) {
      const auto& suite = specs.suites.at(rename.suite);
      const auto& holder = holder_of(was, specs, rename.suite);
      const auto from = store::baseline_path(holder.baselines, device_key_, suite_of(was));
      const auto to = store::baseline_path(suite.baselines, device_key_, suite.name);
      const auto place = stored_location(suite);
      std::set<std::string> done;
      std::set<std::pair<std::string, std::string>> looked_up;
      for (const auto* own : read(to).benches[rename.now]) {
        if (is_within(own->was, was)) done.insert(own->id);
      }
      for (const auto* entry : read(from).benches[was]) {
        const auto id = moved_to(rename.now, entry->id);
        // Once the rename is stored, the bench gets no entry of a later namesake.
        const bool is_due = done.empty() ? specs.names.has(id)
                                         : !done.contains(id) && specs.names.ids.contains(id) &&
                                               !specs.names.ids.contains(entry->id);
        if (!is_due) continue;
        auto& move = arrivals_[to][id] = {*entry, from, rename.is_free && from == to};
        move.entry.environment = read(from).results.provenance_of(*entry);
        const auto former = entry->location.value_or(Location{});
        move.entry.location = {place.file, 0, place.from_baselines, former.unknown};
        if (from != to) donors_.insert(from);
        if (looked_up.emplace(former.file, former.from_baselines).second)
          others.insert(other_spec(*entry, holder));
      }
    }
    others.erase(fs::path());
    return others;
  }

  std::vector<BaselineEdit> apply(const std::vector<spec::CaseNames>& all) {
    for (const auto& each : arrivals_) {
      store::edit_baseline(each.first, [&](Results& baseline) {
        const bool arrived = arrive(baseline, each.first, each.second);
        return (!donors_.contains(each.first) && drop_taken(baseline, each.first, all)) || arrived;
      });
    }
    // Only now are their entries safe in the other files.
    for (const auto& path : donors_) {
      if (!taken_.contains(path)) continue;
      store::edit_baseline(path,
                           [&](Results& baseline) { return drop_taken(baseline, path, all); });
    }
    return edits_;
  }

 private:
  struct Move {
    CaseResult entry;  ///< Under its former id.
    fs::path from;
    bool was_is_free = false;
  };

  struct File {
    Results results;
    std::map<std::string, std::vector<const CaseResult*>> benches;
  };

  File& read(const fs::path& path) {
    const auto [known, added] = files_.try_emplace(path);
    auto& file = known->second;
    if (!added) return file;
    file.results = store::read_baseline(path).value_or(Results{});
    for (const auto& entry : file.results.cases) file.benches[bench_of(entry.id)].push_back(&entry);
    return file;
  }

  /// The suite whose folder of baselines has a former bench's entries. Suites may have their own.
  const Suite& holder_of(const std::string& was, const spec::Specs& specs,
                         std::size_t heirs_place) {
    const auto& heir = specs.suites.at(heirs_place);
    const auto holds = [&, name = suite_of(was)](const Suite& suite) {
      return (&suite == &heir || suite.name == name) &&
             !read(store::baseline_path(suite.baselines, device_key_, name)).benches[was].empty();
    };
    if (holds(heir)) return heir;
    const auto found = std::ranges::find_if(specs.suites, holds);
    return found == specs.suites.end() ? heir : *found;
  }

  bool arrive(Results& baseline, const fs::path& path, const std::map<std::string, Move>& moves) {
    std::map<std::string, std::size_t> places;
    for (const auto& entry : baseline.cases) places.emplace(entry.id, places.size());
    bool changed = false;
    for (const auto& [id, move] : moves) {
      const auto& was = move.entry.id;
      const auto& former = read(move.from).results;
      if (baseline.cases.empty()) baseline.device = former.device;
      const auto [place, is_new] = places.try_emplace(id, places.size());
      auto& own = is_new ? baseline.cases.emplace_back() : baseline.cases[place->second];
      if (own.was == was) continue;
      if (is_new || move.was_is_free || judge::is_from_before_rename(own, was)) {
        own = move.entry;
        own.id = id;
        if (const auto& key = former.device_key_of(move.entry); key != baseline.device.key)
          own.environment.value().device = key;
        edits_.push_back(
            {.path = display_path(path), .id = id, .action = Action::added, .why = "renamed"});
      }
      own.was = was;
      taken_[move.from][was] = id;
      changed = true;
    }
    return changed;
  }

  bool drop_taken(Results& baseline, const fs::path& path,
                  const std::vector<spec::CaseNames>& all) {
    const auto& heirs = taken_[path];
    return 0 < std::erase_if(baseline.cases, [&](const CaseResult& entry) {
             const auto needs_it = [&](const spec::CaseNames& names) {
               return names.has(entry.id);
             };
             const auto heir = heirs.find(entry.id);
             if (heir == heirs.end() || std::ranges::any_of(all, needs_it)) return false;
             if (suite_of(heir->second) != suite_of(entry.id))
               edits_.push_back({.path = display_path(path),
                                 .id = entry.id,
                                 .action = Action::dropped,
                                 .why = "moved to " + suite_of(heir->second)});
             return true;
           });
  }

  std::string device_key_;
  std::map<fs::path, File> files_;
  std::map<fs::path, std::map<std::string, Move>> arrivals_;      ///< By the new id.
  std::map<fs::path, std::map<std::string, std::string>> taken_;  ///< The new id, by the former.
  std::set<fs::path> donors_;  ///< The files that other files take entries from.
  std::vector<BaselineEdit> edits_;
};

/// The specs that the entries come from may still need them, or have taken these specs' in turn.
/// Returns the names of the cases of all.
std::vector<spec::CaseNames> plan_with_former_specs(Moves& moves, const spec::Specs& specs,
                                                    const spec::Options& options) {
  std::vector all{specs.names};
  for (const auto& file : moves.plan(specs)) {
    const auto is_it = [&](const Suite& suite) { return is_same_file(suite.file, file); };
    if (std::ranges::any_of(specs.suites, is_it)) continue;
    try {
      const auto other = spec::load({.paths = {file},
                                     .baselines = options.baselines,
                                     .kinds = options.kinds,
                                     .build = options.build},
                                    nullptr);
      moves.plan(other);
      all.push_back(other.names);
    } catch (const InputError& error) {
      throw InputError(fmt::format("a bench has moved from {}, which the update must read too: {}",
                                   display_path(file), error.what()));
    }
  }
  return all;
}

}  // namespace

std::string other_owner(const CaseResult& stored, const Suite& suite) {
  const auto spec = other_spec(stored, suite);
  const auto name = split(stored.id, '/').at(1);
  return !spec.empty() && mentions(replace_all(read_if_present(spec), "'", "\""), '"' + name + '"')
             ? display_path(spec)
             : "";
}

std::vector<CaseResult> from_other_suites(const Suite& suite, const std::string& device_key) {
  std::map<std::string, std::set<std::string>> wanted;
  for (const auto& bench : suite.cases) {
    if (!bench.was.empty() && suite_of(bench.was) != suite.name)
      wanted[suite_of(bench.was)].insert(bench.was);
  }
  if (wanted.empty()) return {};
  for (const auto& own : baseline_of(suite, suite.name, device_key).cases) {
    if (const auto ids = wanted.find(suite_of(own.was)); ids != wanted.end())
      ids->second.erase(own.was);
  }
  std::vector<CaseResult> found;
  for (const auto& [name, ids] : wanted) {
    const auto baseline = baseline_of(suite, name, device_key);
    for (auto result : baseline.cases) {
      result.environment = baseline.provenance_of(result);
      if (ids.contains(result.id)) found.push_back(std::move(result));
    }
  }
  return found;
}

void check_renames(const spec::Specs& specs, const spec::Options& options,
                   const std::string& device_key) {
  Moves moves(device_key);
  plan_with_former_specs(moves, specs, options);
}

std::vector<BaselineEdit> store_renames(const spec::Specs& specs, const spec::Options& options,
                                        const std::string& device_key) {
  Moves moves(device_key);
  return moves.apply(plan_with_former_specs(moves, specs, options));
}

}  // namespace gpubench::baseline
