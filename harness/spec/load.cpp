#include "spec/load.hpp"

#include <algorithm>
#include <set>

#include "spec/axes.hpp"
#include "spec/bench.hpp"
#include "spec/schema.hpp"
#include "spec/search.hpp"
#include "spec/versus.hpp"
#include "util/error.hpp"

namespace gpubench::spec {
namespace {

constexpr std::size_t max_combinations = 100'000;

/// A spec from the root of its work tree: by the name that it was reached by, links within the tree
/// included.
std::string place_of(const fs::path& file, const fs::path& root) {
  auto top = file.parent_path();
  for (auto at = top; at != at.root_path(); at = at.parent_path()) {
    if (is_below(resolved(at), resolved(root))) top = at;
  }
  return (resolved(top) / file.lexically_relative(top)).lexically_relative(resolved(root));
}

std::pair<std::string, std::string> parse_set(const std::string& set) {
  const auto equals = set.find('=');
  if (equals == std::string::npos || equals == 0 || trim(set.substr(equals + 1)).empty()) {
    throw InputError(fmt::format("--set takes NAME=VALUE, not '{}'", set));
  }
  return {trim(set.substr(0, equals)), trim(set.substr(equals + 1))};
}

class Loader {
 public:
  Loader(const Options& options, const DeviceInfo* device) : options_(options), device_(device) {
    specs_.selection.filters = options.filters;
    specs_.selection.only_case = options.only_case;
    specs_.selection.only_missing = options.only_missing;
    if (!options.build.path.empty())
      link_sets_ = link_sets_in(options.build.path, options.build.link_set);
  }

  Specs load() {
    const auto found = find_specs(options_.paths);
    specs_.folders = found.folders;
    specs_.notes = found.notes;
    for (const auto& file : found.files) diagnostics_.attempt([&] { load_file(file); });
    diagnostics_.throw_if_any();
    check_sets();
    if (ids_.empty() && !options_.sets.empty())
      throw InputError("with these --set values, 'where' leaves no cases");
    check_filters();
    finish_names();
    if (!options_.only_case.empty()) specs_.selection.family = std::ssize(ids_) + unlisted_;
    return std::move(specs_);
  }

 private:
  void load_file(const fs::path& file) {
    auto document = read_document(file);
    check_schema(document, options_.kinds, diagnostics_);
    const auto work_tree = work_tree_of(file.parent_path());
    Context context{diagnostics_,
                    file.parent_path(),
                    work_tree.empty() ? file.parent_path() : work_tree,
                    document.find("counter_sets"),
                    document.find("override"),
                    !options_.sets.empty()};
    context.build_dir = options_.build.path;
    context.targets = targets_for(file, link_sets_);
    if (!context.targets.link.empty() || !context.targets.includes.empty())
      note_build_use(BuildUse::configured);
    auto suite = read_suite(document, file, context);

    const auto* benches = document.find("bench");
    if (benches == nullptr || (benches->is(Node::Kind::list) && benches->items.empty()))
      document.fail("this spec has no [[bench]]");
    const auto* defaults = document.find("defaults");
    for (const auto& bench : benches->items) {
      if (bench.is(Node::Kind::invalid)) continue;
      diagnostics_.attempt([&] {
        load_bench(defaults != nullptr ? with_defaults(bench, *defaults) : bench, context, suite);
      });
    }
    for (auto& bench : suite.cases)
      bench.was_is_free =
          suite_of(bench.was) == suite.name && !benches_.contains(bench_of(bench.was));
    if (context.overrides != nullptr) check_overrides(*context.overrides, suite);
    specs_.suites.push_back(std::move(suite));
  }

  void finish_names() {
    auto& names = specs_.names;
    for (const auto& [id, at] : ids_) names.ids.insert(id);
    names.open = open_;
    for (auto& [was, rename] : names.renames) rename.is_free = !benches_.contains(was);
    for (auto* bench : specs_.cases()) bench->was_is_taken = names.ids.contains(bench->was);
    names.inform(specs_.selection);
  }

  void note_build_use(BuildUse use) { specs_.build_use = std::max(specs_.build_use, use); }

  void check_overrides(const Node& entries, const Suite& suite) {
    Strings ids;
    for (const auto& [id, at] : ids_) {
      // With an axis replaced, the case that an entry is for may not be made.
      if (suite_of(id) == suite.name && specs_.selection.set_axes.empty()) ids.push_back(id);
    }
    std::ranges::sort(ids);
    for (const auto& entry : entries.items) {
      const auto* cases = entry.find("cases");
      const bool is_open =
          cases != nullptr && std::ranges::any_of(cases->as_list(), [&](const Node& glob) {
            return may_match_later(glob.text);
          });
      diagnostics_.attempt([&] { check_override(entry, is_open ? Strings{} : ids); });
    }
  }

  Suite read_suite(const Node& document, const fs::path& file, Context& context) const {
    Suite suite{encode_id_part(file.stem().string()), file, context.root / "baselines",
                context.root};
    suite.place = place_of(file, context.root);
    Scope scope(context);
    scope.read(document, "suite", [&](const Node& table) {
      scope.read(table, "name", [&](const Node& node) { suite.name = read_name(node); });
      scope.read(table, "baselines", [&](const Node& node) { suite.baselines = scope.path(node); });
    });
    if (!options_.baselines.empty()) suite.baselines = fs::absolute(options_.baselines);
    return suite;
  }

  static std::string read_name(const Node& node) {
    if (node.is(Node::Kind::invalid)) return "?";
    if (trim(node.text).empty()) node.fail("a name cannot be empty");
    return encode_id_part(node.text);
  }

  void load_bench(Node bench, Context& context, Suite& suite) {
    std::string prefix;
    diagnostics_.attempt([&] {
      const auto* name = bench.find("name");
      if (name == nullptr) bench.fail("this bench has no 'name'");
      prefix = suite.name + "/" + read_name(*name);
    });
    benches_.insert(prefix);
    if (const auto* was = bench.find("was"))
      specs_.names.renames.insert({was->text, {prefix, specs_.suites.size()}});
    apply_sets(bench, prefix);
    const bool discovers = may_discover(bench, options_.kinds);
    const Location location{suite.place, static_cast<std::int64_t>(bench.at.line)};
    Versus versus(bench);
    // Any case may be the reference of one that is selected, so all are read.
    wanted_ = versus ? Selection{} : specs_.selection;
    const auto first = std::ssize(suite.cases);
    expand(bench, context, room_, [&](const std::optional<std::string>& suffix, Scope& scope) {
      const bool named = suffix && !prefix.empty();
      Case result{.id = named ? prefix + *suffix : "", .location = location};
      if (named) {
        claim_id(result.id, bench);
        if (!wanted_.selects(result.id) && !discovers) return;
      }
      scope.enter_case(result.id, device_);
      if (named) versus.read(result.id, scope);
      const auto* kind = read_case(bench, scope, options_, result);
      result.isolate = result.isolate || options_.isolate;
      if (scope.names_build()) note_build_use(BuildUse::configured);
      if ((scope.names_build() || scope.reaches_build()) && result.build.empty())
        note_build_use(BuildUse::whole);
      if (named && kind != nullptr && kind->discovers && result.skip_reason.empty())
        return add_parts(bench, scope, std::move(result), suite);
      if (discovers && named && wanted_.may_select_within(result.id) &&
          !result.skip_reason.empty()) {
        open_.push_back(result.id);
        return suite.cases.push_back(std::move(result));
      }
      if (!named || wanted_.selects(result.id)) suite.cases.push_back(std::move(result));
    });
    if (!versus) return;
    versus.link(std::span(suite.cases).subspan(static_cast<std::size_t>(first)), discovers);
    keep_selected(suite.cases, first);
  }

  /// Drops those of a bench's cases that were read only in case they are references. Which part of
  /// a program is one is not known before it has named them.
  void keep_selected(std::vector<Case>& cases, std::ptrdiff_t first) const {
    const auto& selection = specs_.selection;
    const auto is_selected = [&](const Case& bench) {
      return selection.selects(bench.id) ||
             (contains(open_, bench.id) && selection.may_select_within(bench.id)) ||
             (options_.discovered.contains(selection.only_case) &&
              is_within(bench.id, selection.only_case));
    };
    const bool any = std::any_of(cases.begin() + first, cases.end(), is_selected);
    const auto is_dropped = [&](const Case& bench) {
      return !is_selected(bench) && !(any && bench.undiscovered);
    };
    cases.erase(std::remove_if(cases.begin() + first, cases.end(), is_dropped), cases.end());
  }

  void add_parts(const Node& bench, Scope& scope, Case whole, Suite& suite) {
    const auto& selection = wanted_;
    const auto found = options_.discovered.find(whole.id);
    if (found == options_.discovered.end()) {
      open_.push_back(whole.id);
      whole.undiscovered = true;
      whole.selection = std::make_shared<Selection>(selection);
      if (selection.may_select_within(whole.id)) suite.cases.push_back(std::move(whole));
      return;
    }
    ids_.erase(whole.id);
    for (const auto& part : found->second) {
      if (part.unlisted) {
        open_.push_back(whole.id + "/" + part.name);
        // It is taken to have as many cases as those that were asked.
        unlisted_ += std::ranges::count(found->second, false, &Part::unlisted);
        continue;
      }
      Case result{.id = part.name.empty() ? whole.id : whole.id + "/" + part.name,
                  .location = whole.location};
      claim_id(result.id, bench);
      if (part.name.empty()) open_.push_back(whole.id);
      if (!part.name.empty() && !selection.selects(result.id) && selection.only_case != whole.id)
        continue;
      // Overrides are found by the id.
      scope.enter_case(result.id, device_);
      read_case(bench, scope, options_, result);
      result.isolate = whole.isolate;
      result.hides_parts = part.name.empty();
      result.data.twins = part.twins;
      if (part.cold && bench.find("cache") == nullptr) result.timing.cache = Cache::cold;
      if (part.alone) result.timing.restore = Restore::operation;
      if (part.workload) {
        result.workload = part.workload;
        result.build.clear();
      }
      suite.cases.push_back(std::move(result));
    }
  }

  /// Whether a glob could match one of the parts that are not known.
  bool may_match_later(const std::string& glob) const {
    return std::ranges::any_of(open_,
                               [&](const auto& whole) { return may_match_within(glob, whole); });
  }

  void apply_sets(Node& bench, const std::string& prefix) {
    if (options_.sets.empty()) return;
    for (const auto& name : settable_names(bench)) settable_.insert(name);
    for (const auto& set : options_.sets) {
      const auto [name, value] = parse_set(set);
      if (apply_set(bench, name, value)) add_unique(specs_.selection.set_axes, prefix + "/" + name);
    }
  }

  void claim_id(const std::string& id, const Node& bench) {
    const auto [earlier, added] = ids_.try_emplace(id, bench.at);
    if (added) return;
    const auto& first = earlier->second;
    const bool same_bench = first.source == bench.at.source && first.line == bench.at.line;
    diagnostics_.add(
        bench.at, fmt::format("two cases have the id {}: {}", id,
                              same_bench ? "an axis has the same value twice"
                                         : fmt::format("the other is at {}:{}", first.source->name,
                                                       first.line)));
  }

  void check_sets() const {
    for (const auto& set : options_.sets) {
      const auto name = parse_set(set).first;
      if (settable_.contains(name)) continue;
      throw InputError(fmt::format("--set: no bench has a param or axis named '{}'{}", name,
                                   suggest_or_list(name, {settable_.begin(), settable_.end()})));
    }
  }

  void check_filters() const {
    for (const auto& filter : options_.filters) {
      const auto matches = [&](const std::string& glob) {
        return std::ranges::any_of(ids_,
                                   [&](const auto& id) { return glob_match(glob, id.first); });
      };
      const bool is_a_whole = contains(open_, filter) || options_.discovered.contains(filter);
      if (may_match_later(filter) || (matches(filter) && !is_a_whole)) continue;
      if (is_a_whole)
        throw InputError(
            fmt::format("--filter '{0}' names a bench; for its cases write '{0}/*'", filter));
      throw InputError(
          fmt::format("--filter '{}' matches no case; {}", filter,
                      matches("*" + filter + "*")
                          ? fmt::format("it must match a whole id, so try '*{}*'", filter)
                          : "`gpubench list` shows the ids"));
    }
  }

  const Options& options_;
  const DeviceInfo* device_;
  Diagnostics diagnostics_;
  Specs specs_;
  Selection wanted_;  ///< Which cases of the present bench are read.
  std::vector<LinkSet> link_sets_;
  std::unordered_map<std::string, Position> ids_;
  std::set<std::string> benches_;  ///< Selected or not.
  std::set<std::string> settable_;
  Strings open_;  ///< The benches that may have more parts than are known.
  std::int64_t unlisted_ = 0;
  std::size_t room_ = max_combinations;
};

}  // namespace

bool Specs::searched(const fs::path& file) const {
  return std::ranges::any_of(folders, [&](const auto& folder) { return is_below(file, folder); });
}

std::vector<Case*> Specs::cases() {
  std::vector<Case*> all;
  for (auto& suite : suites) {
    for (auto& bench : suite.cases) all.push_back(&bench);
  }
  return all;
}

Discovered parts_named(const Specs& specs, const std::set<std::string>& ids) {
  Discovered found;
  for (const auto& suite : specs.suites) {
    for (const auto& bench : suite.cases) {
      const auto start = bench.id + "/";
      for (auto id = ids.lower_bound(start);
           bench.undiscovered && id != ids.end() && id->starts_with(start); ++id)
        found[bench.id].push_back({id->substr(start.size())});
    }
  }
  return found;
}

double parse_duration(const std::string& flag, const std::string& text, double least_ns) {
  Diagnostics diagnostics;
  Context context{diagnostics};
  try {
    return Scope(context).duration(flag_node(text, flag, text), least_ns);
  } catch (const SpecError& error) {
    throw InputError(flag + ": " + error.what());
  }
}

Specs load(const Options& options, const DeviceInfo* device) {
  return Loader(options, device).load();
}

Specs specs_of_case(Case only, const Options& options) {
  Diagnostics diagnostics;
  Context context{diagnostics, fs::current_path(), fs::current_path()};
  Scope scope(context);
  read_counters({.kind = Node::Kind::table, .at = flag_node("", "", "").at}, scope, options, only);
  diagnostics.throw_if_any();
  return {{Suite{.name = suite_of(only.id), .root = context.root, .cases = {only}}}};
}

}  // namespace gpubench::spec
