#include <algorithm>
#include <cmath>

#include "model/counter_sets.hpp"
#include "spec/bench.hpp"

namespace gpubench::spec {
namespace {

using Kind = Node::Kind;

Strings known_metrics(const Case& result) {
  Strings names = timing_metrics();
  append(names, stable_counter_names());
  append(names, resource_metrics());
  names.emplace_back(replay_passes_metric);
  for (const auto& name : yielding_metrics()) add_unique(names, name);
  for (const auto& metric : result.metrics) names.push_back(metric.name);
  return names;
}

/// Reads the user's metrics and the gates, which may name them.
class GateReader {
 public:
  GateReader(Scope& scope, Case& result, bool has_versus)
      : scope_(scope), result_(result), has_versus_(has_versus) {}

  void read_metric(const Node& node) {
    const bool is_taken =
        contains(known_metrics(result_), node.key) && !contains(yielding_metrics(), node.key);
    if (!is_name(node.key) || is_taken || node.key == "time" || is_counter(node.key)) {
      throw SpecError(node.key_at, fmt::format("'{}' cannot name a metric of your own", node.key));
    }
    // It is listed first, so that a gate on it is not reported too if the formula has a fault.
    auto& metric = result_.metrics.emplace_back(UserMetric{node.key});
    const auto& formula = scope_.expression(node);
    std::map<std::string, Value> constants;
    Strings inputs;
    formula.walk([&](const Expression& part) {
      if (part.kind != Expression::Kind::name) return;
      if (scope_.knows(part.word)) {
        constants[part.word] = scope_.variable(part.word);
      } else if (part.word == node.key) {
        node.fail(fmt::format("'{}' is defined in terms of itself", node.key));
      } else {
        check_known(part.word, node.position_in_text(part.offset), scope_.names());
        append(inputs, inputs_of(part.word));
      }
    });
    inputs_[node.key] = inputs;
    metric.noisy = varies(node.key);
    metric.relative = contains(inputs, relative_time_metric);
    metric.definition = node.text;
    for (const auto& [name, value] : constants) metric.definition += " " + to_string(value);
    metric.compute = [formula, constants](const Metrics& metrics) {
      return compute(formula, constants, metrics);
    };
  }

  void read_gate(const Node& node) {
    if (node.is(Kind::invalid)) return;
    if (node.key == "time") return read_time_gate(node);
    check_known(node.key, node.key_at, {"time"});
    // An override's gate replaces the bench's.
    std::erase_if(result_.gates.metrics,
                  [&](const Gate& earlier) { return earlier.metric == node.key; });
    if (node.is(Kind::flag) && node.text == "false") return;
    if (is_resource(node.key) && !result_.has_resources) {
      if (node.inherited) return;
      throw SpecError(node.key_at, fmt::format("a built-in kernel has no '{}' to gate", node.key));
    }
    const bool is_relative = contains(inputs_of(node.key), relative_time_metric);
    result_.gates_own_ratio = result_.gates_own_ratio || (is_relative && !node.inherited);
    if (is_relative && !has_versus_) {
      if (node.inherited) return;
      throw SpecError(
          node.key_at,
          fmt::format(R"('{}' needs a sibling; name one, as in versus = {{ impl = "cublas" }})",
                      node.key));
    }
    Gate gate{.metric = node.key, .higher_is_better = rises_with_speed(node.key)};
    gate.follows_time = varies(node.key);
    gate.is_guessed =
        is_the_tools(node.key) && !inputs_.contains(node.key) && node.find("better") == nullptr;
    if (node.is(Kind::table)) {
      read_limits(node, gate);
    } else {
      gate.worse_pct = percentage(node);
    }
    request(node.key);
    result_.gates.metrics.push_back(gate);
  }

  void read_gates_of(const Node& owner) {
    scope_.read(owner, "gate", [&](const Node& table) {
      for (const auto& item : table.items) scope_.attempt([&] { read_gate(item); });
    });
  }

  void read_override(const Node& entry) {
    Override exception{.warn = entry.find("mode") != nullptr};
    scope_.read(entry, "reason", [&](const Node& node) { exception.reason = node.text; });
    scope_.read(entry, "accept",
                [&](const Node& node) { exception.accept_pct = percentage(node); });
    if (const auto* device = entry.find("device")) {
      for (const auto& glob : device->as_list()) exception.devices.push_back(glob.text);
    }
    read_gates_of(entry);
    result_.gates.overrides.push_back(exception);
  }

  /// Asks for the counters that a metric needs.
  void request(const std::string& metric) {
    for (const auto& input : inputs_of(metric)) {
      if (is_counter(input)) add_unique(result_.counters.metrics, input);
      if (is_the_tools(input)) add_unique(result_.tool_metrics, input);
      if (input == "peak_memory_bytes") result_.counters.peak_memory = true;
    }
  }

 private:
  static std::optional<double> compute(const Expression& formula,
                                       const std::map<std::string, Value>& constants,
                                       const Metrics& metrics) {
    try {
      const auto value = evaluate(formula, [&](const Expression& name) -> Value {
        if (constants.contains(name.word)) return constants.at(name.word);
        const auto found = metrics.find(name.word);
        if (found == metrics.end()) throw ExpressionError("not measured", 0);
        return Number::parse(fmt::format("{}", found->second));
      });
      if (const auto* number = std::get_if<Number>(&value)) return number->to_double();
    } catch (const ExpressionError&) {
      return std::nullopt;
    }
    return std::nullopt;
  }

  void check_known(const std::string& name, const Position& at, Strings others) const {
    if (is_launch_metric(name)) check_launch_metric(name, at);
    const auto known = known_metrics(result_);
    if (contains(known, name) || is_counter(name) || result_.has_tool_metrics) return;
    append(others, known);
    throw SpecError(at, fmt::format("unknown metric '{}'{}", name, suggest_or_list(name, others)));
  }

  bool is_the_tools(const std::string& input) const {
    return result_.has_tool_metrics && !is_counter(input) && !is_noisy(input) &&
           !is_resource(input);
  }

  /// Whether a metric has a value for each round.
  bool varies(const std::string& metric) const {
    return std::ranges::any_of(inputs_of(metric), [&](const std::string& input) {
      return is_noisy(input) || is_the_tools(input);
    });
  }

  bool is_better_higher(const std::string& input) const {
    return is_the_tools(input) ? is_named_like_a_rate(input) : traits_of(input).higher_is_better;
  }

  /// The measured metrics that a metric is made of.
  Strings inputs_of(const std::string& metric) const {
    const auto found = inputs_.find(metric);
    return found == inputs_.end() ? Strings{metric} : found->second;
  }

  /// A metric of the user's is better when higher if it rises as all its inputs get better.
  bool rises_with_speed(const std::string& name) const {
    if (!inputs_.contains(name)) return is_better_higher(name);
    const auto value_at = [&](double gain) {
      Metrics metrics;
      for (const auto& [metric, inputs] : inputs_) {
        for (const auto& input : inputs)
          metrics[input] = is_better_higher(input) ? 50 * gain : 50 / gain;
      }
      for (const auto& metric : result_.metrics) {
        if (const auto value = metric.compute ? metric.compute(metrics) : std::nullopt)
          metrics[metric.name] = *value;
      }
      return metrics[name];
    };
    return value_at(1.25) > value_at(1);
  }

  double percentage(const Node& node) {
    const auto text = scope_.text(node);
    const auto value = parse_percent(text);
    if (value && *value >= 0) return *value;
    if (node.is(Kind::number))
      node.fail(
          fmt::format(R"({0} is ambiguous; write a percentage in quotes, such as "{0}%")", text));
    node.fail(fmt::format(R"('{}' must be a percentage such as "2%" or "0.5%", not '{}')", node.key,
                          text));
  }

  void read_time_gate(const Node& node) {
    if (node.is(Kind::table))
      node.fail(
          R"('time' takes a percentage or false; for a limit write time_ns = { max = "20us" })");
    if (node.is(Kind::flag)) {
      result_.gates.time = node.text == "true";
      return;
    }
    result_.gates.time = true;
    result_.gates.time_pct = percentage(node);
    if (result_.gates.time_pct == 0)
      node.fail("'time' must be above 0%, since no measurement can show that two times are equal");
  }

  /// A unit would scale the number to bytes or nanoseconds, which some metrics are not in.
  double limit(const Node& node, const std::string& metric) {
    // A metric of the user's has the unit that the end of its name shares with one of ours.
    const bool is_scaled =
        !traits_of(metric).is_in_base_units() ||
        (inputs_.contains(metric) &&
         (metric.ends_with("_ms") || metric.ends_with("_gib_s") || metric.ends_with("flop_s")));
    if (is_scaled && scope_.expression(node).has_unit)
      node.fail(
          fmt::format("'{}' has a unit of its own; write its limit as a plain number", metric));
    return scope_.number(node).to_double();
  }

  void read_limits(const Node& table, Gate& gate) {
    if (table.items.empty()) table.fail("a gate needs 'min', 'max' or 'worse'");
    scope_.read(table, "min", [&](const Node& node) { gate.min = limit(node, gate.metric); });
    scope_.read(table, "max", [&](const Node& node) { gate.max = limit(node, gate.metric); });
    scope_.read(table, "worse", [&](const Node& node) { gate.worse_pct = percentage(node); });
    scope_.read(table, "better", [&](const Node& node) {
      if (node.text != "higher" && node.text != "lower")
        node.fail(R"('better' must be "higher" or "lower")");
      if (table.find("worse") == nullptr)
        node.fail(R"('better' needs a limit beside it, such as worse = "1%")");
      gate.higher_is_better = node.text == "higher";
    });
    if (gate.min && gate.max && *gate.min > *gate.max)
      table.fail("'min' is above 'max', so the gate can never pass");
  }

  Scope& scope_;
  Case& result_;
  bool has_versus_;
  std::map<std::string, Strings> inputs_;
};

}  // namespace

void read_gates(const Node& bench, Scope& scope, const Options& options, Case& result) {
  GateReader reader(scope, result, bench.find("versus") != nullptr);
  scope.read(bench, "metrics", [&](const Node& table) {
    for (const auto& item : table.items) scope.attempt([&] { reader.read_metric(item); });
  });
  reader.read_gates_of(bench);
  for (const auto* entry : overrides_for(scope, result.id)) reader.read_override(*entry);
  for (const auto& metric : result.metrics) reader.request(metric.name);
  result.gates.by_flag = options.threshold_pct.has_value();
  if (options.threshold_pct) result.gates.time_pct = options.threshold_pct;
}

}  // namespace gpubench::spec
