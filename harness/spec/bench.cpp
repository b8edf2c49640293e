#include "spec/bench.hpp"

namespace gpubench::spec {
namespace {

constexpr std::int64_t max_chunk = std::int64_t{1} << 30;
constexpr std::int64_t max_samples = 100'000;
constexpr std::int64_t max_rounds = 1000;

/// Stores the names that are not in the id. One made from the environment is stored as typed.
void read_params(Scope& scope, Case& result) {
  for (const auto& name : scope.names()) {
    if (mentions(result.id, "/" + name + "=")) continue;
    scope.attempt([&] {
      const auto value = to_string(scope.variable(name));
      result.params[name] = scope.uses_environment(name) ? scope.definition(name)->text : value;
    });
  }
}

void read_timing(const Node& bench, Scope& scope, Case& result) {
  auto& timing = result.timing;
  scope.read(bench, "chunk", [&](const Node& node) {
    timing.chunk =
        scope.integer(node.is(Node::Kind::list) ? *scope.definition("chunk") : node, 1, max_chunk);
  });
  scope.read(bench, "method", [&](const Node& node) {
    timing.method = scope.choice<Method>(node, {"graph", "stream", "activity"});
  });
  scope.read(bench, "cache", [&](const Node& node) { timing.cache = scope.choice<Cache>(node); });
  scope.read(bench, "pace", [&](const Node& node) { timing.pace = scope.choice<Pace>(node); });
  scope.read(bench, "restore", [&](const Node& node) {
    timing.restore = scope.choice<Restore>(node);
    timing.restore_is_explicit = true;
  });
  scope.read(bench, "isolate", [&](const Node& node) { result.isolate = scope.condition(node); });
  scope.read(bench, "samples",
             [&](const Node& node) { timing.samples = scope.integer(node, 1, max_samples); });
  scope.read(bench, "warmup",
             [&](const Node& node) { timing.warmup_ns = scope.duration(node, 0); });
  scope.read(bench, "timeout",
             [&](const Node& node) { timing.timeout_ns = scope.duration(node, millisecond); });
  scope.read(bench, "rounds",
             [&](const Node& node) { result.rounds.rounds = scope.integer(node, 1, max_rounds); });
  scope.read(bench, "budget",
             [&](const Node& node) { result.rounds.budget_ns = scope.duration(node, 0); });
  scope.read(bench, "seed", [&](const Node& node) {
    result.data.seed = scope.integer(node, 0, std::int64_t{1} << 53);
  });
}

void read_work(const Node& table, Scope& scope, Work& work) {
  for (const auto& [key, amount] :
       {std::pair{"bytes", &work.bytes}, {"flops", &work.flops}, {"items", &work.items}}) {
    scope.read(table, key, [&, target = amount](const Node& node) {
      *target = scope.number(node).to_double();
      if (*target < 0) node.fail(fmt::format("'{}' cannot be negative", node.key));
    });
  }
}

}  // namespace

const WorkloadKind* read_case(const Node& bench, Scope& scope, const Options& options,
                              Case& result) {
  scope.read(bench, "was", [&](const Node& node) {
    const auto parts = split(node.text, '/');
    if (parts.size() != 2 || parts[0].empty() || parts[1].empty())
      node.fail(R"('was' is written "old-suite/old-bench")");
    result.was = moved_to(node.text, result.id);
  });
  scope.read(bench, "requires", [&](const Node& node) {
    if (scope.condition(node)) return;
    result.skip_reason = "requires " + node.text;
    result.skip_passes = true;
  });
  // The other values need not make sense on a device that the case is not for.
  if (result.skip_passes) return nullptr;
  read_params(scope, result);
  read_timing(bench, scope, result);
  const auto* kind = read_workload(bench, options.kinds, scope, result);
  scope.read(bench, "work", [&](const Node& node) { read_work(node, scope, result.work); });
  read_gates(bench, scope, options, result);
  read_counters(bench, scope, options, result);
  for (const auto& fact : scope.assumed_facts())
    result.notes.push_back("not checked for a real device: " + fact);
  return kind;
}

}  // namespace gpubench::spec
