#include <algorithm>
#include <regex>

#include "core/cpp_text.hpp"
#include "spec/bench.hpp"

namespace gpubench::spec {
namespace {

Variable variable_of(const std::string& name, const Value& value, bool real) {
  const auto* number = std::get_if<Number>(&value);
  if (number == nullptr)
    return {name, std::holds_alternative<bool>(value) ? "bool" : "const char*", to_string(value)};
  const auto whole = number->to_integer();
  // Most C++ that takes a size takes an int, and would not resolve or deduce with anything wider.
  return {name,
          !whole || real               ? "double"
          : std::in_range<int>(*whole) ? "int"
                                       : "long long",
          number->to_string()};
}

/// A value typed with a point is a real, and so are all values of an axis that has one.
bool is_real_name(const std::string& name, const Node& bench, const Scope& scope) {
  const auto* axes = bench.find("axes");
  const auto* axis = axes != nullptr ? axes->find(name) : nullptr;
  return std::ranges::any_of((axis != nullptr ? axis : scope.definition(name))->as_list(),
                             &Node::is_typed_real);
}

/// The axes and params that the spec's C++ names.
void read_variables(const Node& bench, Scope& scope, Workload& workload) {
  const auto tokens = cpp_tokens(spec_code(workload));
  for (const auto& name : scope.names()) {
    if (!contains(tokens, name)) continue;
    scope.attempt([&] {
      workload.variables.push_back(
          variable_of(name, scope.variable(name), is_real_name(name, bench, scope)));
    });
  }
}

void read_kernels_pattern(const Node& node, Scope& scope, Workload& workload) {
  workload.kernels = scope.text(node);
  workload.kernels_at = node.at;
  try {
    [[maybe_unused]] const std::regex checked(workload.kernels);
  } catch (const std::regex_error& error) {
    node.fail(fmt::format("'kernels' is not a regular expression: {}", error.what()));
  }
}

void read_users_workload(const Node& key, const Node& bench, Scope& scope, Case& result) {
  auto& workload = result.workload;
  scope.read(bench, "build", [&](const Node& node) {
    workload.build =
        node.is(Node::Kind::list) ? scope.texts(node) : Strings{"sh", "-c", scope.text(node)};
  });
  workload.build_folder = scope.context().folder;
  if (key.key == "command") {
    scope.read(bench, "kernels",
               [&](const Node& node) { read_kernels_pattern(node, scope, workload); });
    return read_command(key, bench, scope, result);
  }
  read_buffers(bench, scope, workload);
  workload.program = read_program(key, bench, bench, scope, workload);
  scope.read(bench, "prepare", [&](const Node& node) { workload.prepare = scope.text(node); });
  if (key.key == "call") {
    scope.read(bench, "kernels",
               [&](const Node& node) { read_kernels_pattern(node, scope, workload); });
  } else {
    refuse_keys(bench, {"kernels"}, "a named kernel", scope);
  }
  read_verify(bench, scope, workload);
  read_variables(bench, scope, workload);
  if (scope.device() != nullptr && scope.device()->kind == DeviceKind::host &&
      !has_host_form(workload)) {
    result.skip_reason = "CUDA code needs a GPU";
  }
}

}  // namespace

void refuse_keys(const Node& table, const Strings& keys, const std::string& what, Scope& scope) {
  for (const auto& item : table.items) {
    if (item.inherited || !contains(keys, item.key)) continue;
    scope.attempt([&] {
      throw SpecError(item.key_at, fmt::format("'{}' has no use with {}", item.key, what));
    });
  }
}

const Node* workload_key(const Node& table, Scope& scope) {
  const Strings keys{"kernel", "launch", "call", "command"};
  const Node* chosen = nullptr;
  // The table's own keys come before the inherited ones.
  for (const auto& item : table.items) {
    if (!contains(keys, item.key)) continue;
    if (chosen == nullptr) {
      chosen = &item;
    } else {
      refuse_keys(table, {item.key},
                  fmt::format("'{}': a workload is one or the other", chosen->key), scope);
    }
  }
  return chosen;
}

void read_workload(const Node& bench, Scope& scope, Case& result) {
  scope.attempt([&] {
    const auto* key = workload_key(bench, scope);
    if (key == nullptr) bench.fail("this bench has no 'kernel', 'launch', 'call' or 'command'");
    if (key->key != "command")
      refuse_keys(bench, {"env", "cwd", "range", "launch_skip", "operations", "replay"},
                  "'" + key->key + "'; it belongs to 'command'", scope);
    if (key->key == "kernel" && key->is(Node::Kind::list)) key = scope.definition("kernel");
    const bool builtin = key->key == "kernel" && (scope.text(*key).starts_with("builtin:") ||
                                                  bench.find("source") == nullptr);
    if (!builtin) return read_users_workload(*key, bench, scope, result);
    read_builtin(*key, scope, result);
    // In a list of kernels, a built-in one may stand beside the user's.
    if (bench.find("kernel")->is(Node::Kind::list)) return;
    refuse_keys(
        bench,
        {"source", "include", "defines", "flags",   "arch",    "compile_commands", "link",
         "setup",  "returns", "grid",    "block",   "cluster", "shared_bytes",     "cooperative",
         "args",   "buffers", "verify",  "prepare", "build",   "kernels"},
        "a built-in kernel", scope);
  });
}

}  // namespace gpubench::spec
