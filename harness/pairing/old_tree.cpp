#include "pairing/old_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compile/digest.hpp"
#include "model/results.hpp"
#include "process/git.hpp"
#include "spec/search.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "workload/workload.hpp"

namespace gpubench::pairing {
namespace {

/// In another folder, a spec stands as it does below the work tree, the current folder or its own.
Relocation relocation_to(const fs::path& folder, const fs::path& spec) {
  const auto tree = work_tree_of(spec.parent_path());
  for (const auto& base : {tree, resolved("."), spec.parent_path()}) {
    if (!base.empty() && is_below(spec, base) && fs::exists(folder / spec.lexically_relative(base)))
      return {base, resolved(folder)};
  }
  return {tree.empty() ? spec.parent_path() : tree, resolved(folder)};
}

fs::path place_in(const Relocation& relocation, const fs::path& path) {
  return (relocation.other / path.lexically_relative(relocation.today)).lexically_normal();
}

fs::path real_place(const Suite& suite) {
  return resolved(suite.file.parent_path()) / suite.file.filename();
}

/// Whether a folder has today's very specs, and not copies.
bool holds_todays_specs(const fs::path& folder, const spec::Specs& specs) {
  return std::ranges::any_of(specs.suites, [&](const Suite& suite) {
    const auto file = real_place(suite);
    return is_same_file(place_in(relocation_to(folder, file), file).parent_path(),
                        file.parent_path());
  });
}

bool has_commit(const fs::path& tree, const std::string& revision) {
  return !tree.empty() && !process::find_commit(tree, revision).empty();
}

/// The repository whose revision is meant for a file. A submodule's is the one that its project
/// pins, if the run is started in that project or has specs of it.
fs::path repository_of(const fs::path& file, const std::string& against,
                       const std::set<fs::path>& in_use) {
  auto chosen = work_tree_of(file.parent_path());
  for (auto at = chosen; !at.empty() && !work_tree_of(at.parent_path()).empty();) {
    at = trim(process::git(at, {"rev-parse", "--show-superproject-working-tree"}).output);
    if (in_use.contains(at) && has_commit(at, against)) chosen = at;
  }
  return chosen;
}

/// Whether `against` is to be taken as a folder. A branch may be named like a folder of the
/// project.
bool is_other_folder(const std::string& against, const spec::Specs& specs, bool sides_differ) {
  if (!fs::is_directory(against)) return false;
  if (!holds_todays_specs(against, specs)) return true;
  if (has_commit(work_tree_of(specs.suites.at(0).file.parent_path()), against)) return false;
  if (sides_differ) return true;
  throw InputError(fmt::format(
      "--against: the folder {} is the current tree, so both revisions would be the same code; "
      "name a copy of the other revision, or the revision",
      against));
}

/// Points the paths by which a case reaches into today's tree, as through `{env.NAME}`, at its own.
void relocate(Case& bench, const Relocation& relocation) {
  bench.relocation = relocation;
  for (auto& word : bench.build) word = relocation.moved_within(word);
  if (auto moved = bench.workload ? bench.workload->moved(relocation) : nullptr)
    bench.workload = std::move(moved);
}

/// The other side's specs. Those that it answers for have all their cases, and the others only
/// those that today's have too.
struct OtherSpecs {
  std::vector<fs::path> files;
  std::map<fs::path, Relocation> relocations;
  std::set<fs::path> whole;
  std::set<fs::path> searched;

  void add(const fs::path& file, const Relocation& relocation, bool is_whole) {
    if (!fs::exists(file)) return;
    if (relocations.try_emplace(file, relocation).second) files.push_back(file);
    if (is_whole) whole.insert(file);
  }

  /// A spec that has moved or was renamed has a file's name, in a place where today has no file.
  /// If a folder is run and the spec's own folder is gone, all that was in that is expected.
  void add_namesakes(const std::set<std::string>& names, const Relocation& relocation,
                     bool in_a_folder) {
    // A link may stand in the former place.
    const auto is_gone = [&](const fs::path& path) {
      const auto today = relocation.origin_of(path);
      return !fs::exists(today) || !is_below(resolved(today), today);
    };
    for (const auto& file : spec::specs_below(relocation.other)) {
      if (!names.contains(file.stem()) || !is_gone(file) || !spec::looks_like_a_spec(file))
        continue;
      add(file, relocation, false);
      for (auto at = file.parent_path(); in_a_folder && at != relocation.other && is_gone(at);
           at = at.parent_path())
        add_folder(at, relocation);
    }
  }

  void add_folder(const fs::path& folder, const Relocation& relocation) {
    if (!fs::is_directory(folder) || !searched.insert(folder).second) return;
    for (const auto& file : spec::specs_below(folder)) {
      if (spec::looks_like_a_spec(file)) add(file, relocation, true);
    }
  }
};

}  // namespace

Relocation OldTree::relocation_of(const fs::path& path, const std::string& against,
                                  bool is_folder) {
  if (is_folder) return relocation_to(against, path);
  const auto root = repository_of(path, against, repositories_);
  if (root.empty())
    throw InputError(fmt::format("--against: '{}' is no folder, and {} is not in a git work tree",
                                 against, display_path(path)));
  if (!trees_.contains(root)) {
    commit_ = process::resolve_commit(root, against);
    description_ = against == commit_ ? short_commit(commit_)
                                      : fmt::format("{} ({})", against, short_commit(commit_));
    if (!options_.sets.empty()) description_ += " with " + join(options_.sets, ", ");
    const auto home = cache_folder() / "trees" / compile::digest(root.string()).substr(0, 16);
    trees_[root] = resolved(
        checkouts_.emplace_back(std::make_unique<process::Checkout>(root, commit_, home))->path());
  }
  return {root, trees_[root]};
}

OldTree::OldTree(const std::string& against, const spec::Options& options,
                 const spec::Specs& new_side, const DeviceInfo& device, const Announce& announce,
                 bool sides_differ)
    : options_(options), device_(device), description_(against) {
  if (!options.sets.empty())
    description_ += (against.empty() ? "" : " with ") + join(options.sets, ", ");
  if (against.empty()) {
    options_.paths.clear();
    for (const auto& suite : new_side.suites)
      whole_.insert(options_.paths.emplace_back(suite.file));
    commit_ = process::revision_of(options_.paths.at(0).parent_path()).commit;
    load();
    return;
  }
  const bool is_folder = is_other_folder(against, new_side, sides_differ);
  if (is_folder) commit_ = process::revision_of(against).commit;
  repositories_ = {work_tree_of(resolved("."))};
  for (const auto& suite : new_side.suites)
    repositories_.insert(work_tree_of(real_place(suite).parent_path()));
  OtherSpecs other;
  for (const auto& suite : new_side.suites) {
    const auto spec = real_place(suite);
    const auto relocation = relocation_of(spec, against, is_folder);
    other.add(place_in(relocation, spec), relocation, true);
    std::set<std::string> sought;
    if (!fs::exists(place_in(relocation, spec))) sought = {spec.stem(), suite.name};
    for (const auto& bench : suite.cases) {
      former_ids_[bench.id] = bench.was;
      if (bench.versus) former_ids_[bench.versus->id] = bench.versus->was;
      if (!bench.was.empty() && suite_of(bench.was) != suite.name)
        sought.insert(suite_of(bench.was));
    }
    for (const auto& name : sought)
      other.add(place_in(relocation, spec.parent_path() / (name + ".toml")), relocation, false);
    if (!sought.empty()) other.add_namesakes(sought, relocation, !new_side.folders.empty());
    // What a folder held then and lacks now is missing.
    for (const auto& folder : new_side.folders) {
      if (is_below(spec, folder) && is_below(folder, relocation.today))
        other.add_folder(place_in(relocation, folder), relocation);
    }
  }
  if (is_folder && other.files.empty())
    throw InputError(fmt::format("--against: the folder {} holds none of the specs", against));
  options_.paths = other.files;
  whole_ = other.whole;
  for (const auto& [file, relocation] : other.relocations) {
    const bool is_today =
        relocation.today == relocation.other ||
        is_same_file(file.parent_path(), relocation.origin_of(file).parent_path());
    if (!is_today || !sides_differ) relocations_[file] = relocation;
  }
  make_build(new_side, is_folder, announce);
  load();
}

void OldTree::make_build(const spec::Specs& new_side, bool is_folder, const Announce& announce) {
  const auto today = options_.build;
  if (today.path.empty() || relocations_.empty()) return;
  // The other side reads all its cases, whichever of today's are selected.
  spec::Options all{.kinds = options_.kinds, .build = today};
  for (const auto& suite : new_side.suites) all.paths.push_back(suite.file);
  const auto use = spec::load(all, nullptr).build_use;
  const auto first = relocations_.begin()->second;
  options_.build = {first.other / ".gpubench-build"};
  if (use == spec::BuildUse::none) return;
  options_.build = build_.emplace(today, use, first, is_folder ? "" : commit_, announce).folder();
  // A build within the sources has no folder of its own to redirect.
  if (is_below(first.today, today.path)) return;
  for (auto& [file, relocation] : relocations_) {
    relocation.todays_build = today.path;
    relocation.other_build = options_.build.path;
  }
}

void OldTree::load() {
  try {
    specs_ = spec::load(options_, &device_);
  } catch (const InputError& error) {
    throw InputError(fmt::format("in the baseline revision, {}: {}", description_, error.what()));
  }
  std::set<std::string> ids;
  for (const auto& [id, was] : former_ids_) {
    ids.insert(id);
    // If this revision has the rename too, a case of the former id is some other bench's.
    const auto [first, last] = specs_.names.renames.equal_range(bench_of(was));
    if (std::none_of(first, last,
                     [now = bench_of(id)](const auto& each) { return each.second.now == now; }))
      ids.insert(was);
  }
  for (auto& suite : specs_.suites) {
    const auto is_wanted = [&](const Case& bench) {
      const auto next = ids.lower_bound(bench.id + "/");
      return ids.contains(bench.id) ||
             (bench.undiscovered && next != ids.end() && is_within(*next, bench.id)) ||
             std::ranges::any_of(options_.discovered, [&](const auto& whole) {
               return is_within(bench.id, whole.first);
             });
    };
    if (!whole_.contains(suite.file)) std::erase_if(suite.cases, std::not_fn(is_wanted));
    for (auto& bench : suite.cases) {
      if (relocations_.contains(suite.file)) relocate(bench, relocations_[suite.file]);
    }
  }
}

std::vector<Case*> OldTree::to_discover(const std::vector<Case*>& counterparts, bool old_side) {
  auto wholes = specs_.cases();
  std::erase_if(wholes, [&](const Case* whole) {
    return !whole->undiscovered || std::ranges::none_of(counterparts, [&](const Case* bench) {
      return is_within(bench->id, whole->id) || is_within(bench->was, whole->id) ||
             (bench->versus && is_within(bench->versus->id, whole->id));
    });
  });
  for (auto* whole : wholes) whole->old_side = old_side;
  return wholes;
}

void OldTree::add_parts(Discovered parts) {
  if (parts.empty()) return;
  options_.discovered.merge(parts);
  load();
}

}  // namespace gpubench::pairing
