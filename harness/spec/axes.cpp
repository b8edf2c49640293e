#include "spec/axes.hpp"

#include <algorithm>

#include "model/case_id.hpp"
#include "spec/units.hpp"

namespace gpubench::spec {
namespace {

using Kind = Node::Kind;

/// Keys of a bench that become an axis when they hold a list.
constexpr std::array list_axes{"chunk", "kernel"};

/// The bench's axes in the order written, which is the order in which they vary.
std::vector<const Node*> axes_of(const Node& bench) {
  std::vector<const Node*> axes;
  for (const auto& item : bench.items) {
    if (item.key == "axes") {
      for (const auto& axis : item.items) axes.push_back(&axis);
    } else if (item.is(Kind::list) && contains(list_axes, item.key)) {
      axes.push_back(&item);
    }
  }
  return axes;
}

/// Splits at the commas that no bracket encloses.
Strings split_values(const std::string& text) {
  Strings values{""};
  int depth = 0;
  for (const char c : text) {
    if (c == '(' || c == '<') ++depth;
    if (c == ')' || c == '>') --depth;
    if (c == ',' && depth <= 0) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  for (auto& value : values) value = trim(value);
  return values;
}

/// The value that `--set` means by a word: on an axis of shapes, the shape of that name.
Node axis_value(const Node& axis, const Node& typed) {
  if (typed.text.empty()) typed.fail("a value is missing");
  Strings shapes;
  for (const auto& item : axis.as_list()) {
    const auto* name = item.find("name");
    if (name == nullptr) continue;
    if (name->text == typed.text) return item;
    shapes.push_back(name->text);
  }
  if (shapes.empty()) return typed;
  typed.fail(fmt::format("'{}' has no shape named '{}'{}", axis.key, typed.text,
                         suggest_or_list(typed.text, shapes)));
}

void define(Scope& scope, const Node& node, bool verbatim = false) {
  if (!is_name(node.key)) {
    scope.context().diagnostics.add(
        node.key_at,
        fmt::format("'{}' cannot be a name: use letters, digits and '_', not starting with a digit",
                    node.key));
  }
  scope.define(node.key, node, verbatim);
}

void define_axis(Scope& scope, const Node& value) {
  if (!value.is(Kind::table)) return define(scope, value, value.key == "kernel");
  static const Node unnamed;
  const auto* name = value.find("name");
  if (name == nullptr)
    scope.context().diagnostics.add(value.at, "a shape needs a 'name', which goes in the case id");
  scope.define(value.key, name == nullptr ? unnamed : *name, true);
  for (const auto& field : value.items) {
    if (&field != name) define(scope, field);
  }
}

/// Evaluates something that decides which ids exist, and so must not need a device.
template <class Step>
bool without_device(Scope& scope, const Node& node, const Step& step) {
  return scope.attempt([&] {
    try {
      step();
    } catch (const Unavailable& unavailable) {
      if (!unavailable.needs_device) throw;
      node.fail(
          "axes and 'where' cannot use device.*, so that case ids are the same on every "
          "device; use a param or 'requires'");
    }
  });
}

std::optional<std::string> id_suffix(Scope& scope, std::vector<const Node*> values) {
  std::ranges::sort(values, {}, &Node::key);
  std::string suffix;
  for (const auto* node : values) {
    without_device(scope, *node, [&] {
      const auto value = scope.variable(node->key);
      const auto* number = std::get_if<Number>(&value);
      suffix += "/" + node->key + "=" +
                (number != nullptr ? id_text(*number) : encode_id_part(to_string(value)));
    });
  }
  return scope.complete() ? std::optional(suffix) : std::nullopt;
}

std::size_t count_combinations(const std::vector<const Node*>& axes, std::size_t room) {
  std::size_t count = 1;
  for (const auto* axis : axes) {
    if (axis->as_list().empty()) axis->fail(fmt::format("the axis '{}' has no values", axis->key));
    count *= axis->as_list().size();
    if (count > room) axis->fail("the axes make more than 100000 combinations");
  }
  return count;
}

}  // namespace

bool apply_set(Node& bench, const std::string& name, const std::string& value) {
  const auto flag = fmt::format("--set {}={}", name, value);
  if (auto* params = bench.find("params"); params != nullptr && params->find(name) != nullptr) {
    *params->find(name) = flag_node(flag, name, value);
    return false;
  }
  for (const auto* axis : axes_of(bench)) {
    if (axis->key != name) continue;
    Node list{.kind = Kind::list, .key = name, .at = axis->at, .key_at = axis->key_at};
    for (const auto& word : split_values(value)) {
      const auto typed = flag_node(flag, name, word);
      if (word.size() == 3 && word[0] == '0' &&
          word.find_first_not_of("0123456789") == std::string::npos)
        typed.fail("commas separate an axis's values, so numbers take no thousands separator");
      list.items.push_back(axis_value(*axis, typed));
    }
    *const_cast<Node*>(axis) = std::move(list);
    return true;
  }
  return false;
}

Strings settable_names(const Node& bench) {
  Strings names;
  for (const auto* axis : axes_of(bench)) names.push_back(axis->key);
  if (const auto* params = bench.find("params")) {
    for (const auto& param : params->items) names.push_back(param.key);
  }
  return names;
}

void expand(const Node& bench, Context& context, std::size_t& room,
            const std::function<void(const std::optional<std::string>&, Scope&)>& visit) {
  for (const char* key : {"axes", "params"}) {
    // Without these every use of a name would be reported too.
    if (const auto* table = bench.find(key); table != nullptr && table->is(Kind::invalid))
      throw Unavailable();
  }
  const auto axes = axes_of(bench);
  const auto count = count_combinations(axes, room);
  room -= std::min(room, count);
  const auto* where = bench.find("where");
  bool any_kept = false;
  for (std::size_t index = 0; index < count; ++index) {
    Scope scope(context);
    std::vector<const Node*> values;
    for (std::size_t stride = count; const auto* axis : axes) {
      stride /= axis->as_list().size();
      values.push_back(&axis->as_list()[index / stride % axis->as_list().size()]);
      define_axis(scope, *values.back());
    }
    if (const auto* params = bench.find("params")) {
      for (const auto& param : params->items) define(scope, param);
    }
    bool kept = true;
    if (where != nullptr) without_device(scope, *where, [&] { kept = scope.condition(*where); });
    if (kept) visit(id_suffix(scope, values), scope);
    any_kept = any_kept || kept;
  }
  // With `--set`, one bench of several may well be left with none.
  if (!any_kept && where != nullptr && !context.has_sets)
    where->fail("'where' leaves this bench with no cases");
}

}  // namespace gpubench::spec
