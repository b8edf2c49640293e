#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "model/case.hpp"
#include "model/case_id.hpp"
#include "model/device_info.hpp"
#include "spec/case_names.hpp"
#include "spec/kinds.hpp"
#include "util/files.hpp"

namespace gpubench::spec {

/// Counter sets that replace the spec's.
struct CounterOverride {
  std::string flag;  ///< How they were given, for messages: "--counters ".
  Strings words;
};

/// The project's build folder.
struct BuildFolder {
  fs::path path;               ///< With links resolved; empty if none was given.
  std::string link_set = "*";  ///< A glob for those that apply.
};

/// How much of that folder some specs need. With `configured` they build the rest themselves, or
/// name nothing but the targets that they link.
enum class BuildUse { none, configured, whole };

/// What the command line says about specs.
struct Options {
  std::vector<fs::path> paths;  ///< Files, or folders of them.
  Strings filters;
  Strings sets;  ///< Each `NAME=VALUE`.
  fs::path baselines;
  std::optional<double> threshold_pct;
  std::optional<CounterOverride> counters;
  bool no_counters = false;
  std::string only_case;  ///< An exact id.
  bool only_missing = false;
  bool isolate = false;
  std::optional<Shard> shard;  ///< For `keep_shard`.
  Kinds kinds;
  Discovered discovered;  ///< A bench of a kind that discovers, and that is not here, stays
                          ///< `undiscovered`.
  BuildFolder build;
};

/// The selected cases of some specs.
struct Specs {
  std::vector<Suite> suites;
  Selection selection;
  std::vector<fs::path> folders;  ///< Those that were searched, with links resolved.
  Strings notes;                  ///< Of what the search left out.

  CaseNames names;
  BuildUse build_use = BuildUse::none;

  /// The cases of all suites.
  std::vector<Case*> cases();
  /// Whether a place lies in one of the folders.
  bool searched(const fs::path& file) const;
};

/// Hears of the specs before anything of theirs is built or run.
using BeforeWork = std::function<void(const Specs&)>;

/// Reads specs, or throws an `InputError` with all their faults. With no device, the values that
/// depend on one are left unresolved, and the ids are still right.
Specs load(const Options& options, const DeviceInfo* device);

/// For the cases that are `undiscovered`, the parts that some ids name, where any do.
Discovered parts_named(const Specs& specs, const std::set<std::string>& ids);

/// The nanoseconds in the value of a flag, such as "100ms"; throws `InputError`.
double parse_duration(const std::string& flag, const std::string& text, double least_ns);

/// The specs that hold just this case, with the counters that the options name.
Specs specs_of_case(Case only, const Options& options);

}  // namespace gpubench::spec
