#include "spec/load.hpp"

#include <algorithm>
#include <set>

#include "spec/axes.hpp"
#include "spec/bench.hpp"
#include "spec/schema.hpp"
#include "spec/search.hpp"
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
    if (!options_.only_case.empty()) specs_.selection.family = std::ssize(ids_);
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
    if (context.overrides != nullptr) check_overrides(*context.overrides, suite);
    specs_.suites.push_back(std::move(suite));
  }

  void check_overrides(const Node& entries, const Suite& suite) {
    Strings ids;
    for (const auto& [id, at] : ids_) {
      // With an axis replaced, the case that an entry is for may not be made.
      if (suite_of(id) == suite.name && specs_.selection.set_axes.empty()) ids.push_back(id);
    }
    std::ranges::sort(ids);
    for (const auto& entry : entries.items)
      diagnostics_.attempt([&] { check_override(entry, ids); });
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
    apply_sets(bench, prefix);
    const bool discovers = may_discover(bench, options_.kinds);
    const Location location{suite.place, static_cast<std::int64_t>(bench.at.line)};
    expand(bench, context, room_, [&](const std::optional<std::string>& suffix, Scope& scope) {
      const bool named = suffix && !prefix.empty();
      Case result{.id = named ? prefix + *suffix : "", .location = location};
      if (named) {
        claim_id(result.id, bench);
        if (!specs_.selection.selects(result.id) && !discovers) return;
      }
      scope.enter_case(result.id, device_);
      const auto* kind = read_case(bench, scope, options_, result);
      result.isolate = result.isolate || options_.isolate;
      if (kind != nullptr && kind->discover != nullptr && result.skip_reason.empty())
        return add_discovered(*kind, bench, result, suite);
      if (!named || specs_.selection.selects(result.id)) suite.cases.push_back(std::move(result));
    });
  }

  void add_discovered(const WorkloadKind& kind, const Node& bench, const Case& whole,
                      Suite& suite) {
    auto found = kind.discover(whole);
    if (found.empty()) bench.fail(whole.id + " gives no case");
    ids_.erase(whole.id);
    for (auto& [name, workload] : found) {
      auto part = whole;
      part.id += "/" + name;
      if (!part.was.empty()) part.was += "/" + name;
      part.workload = std::move(workload);
      claim_id(part.id, bench);
      if (specs_.selection.selects(part.id)) suite.cases.push_back(std::move(part));
    }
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
      if (matches(filter)) continue;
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
  std::unordered_map<std::string, Position> ids_;
  std::set<std::string> settable_;
  std::size_t room_ = max_combinations;
};

}  // namespace

std::vector<Case*> Specs::cases() {
  std::vector<Case*> all;
  for (auto& suite : suites) {
    for (auto& bench : suite.cases) all.push_back(&bench);
  }
  return all;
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
