#include <cmath>

#include "kinds/code/reading.hpp"
#include "model/array_file.hpp"
#include "util/error.hpp"

namespace gpubench::kinds {
namespace {

constexpr std::int64_t max_elements = std::int64_t{1} << 50;

Element read_type(const Node& node, Scope& scope) {
  const auto word = scope.text(node);
  if (const auto type = parse_element(word)) return *type;
  node.fail(fmt::format("unknown type '{}'{}", word, suggest_or_list(word, names_of<Element>())));
}

double read_element(const Node& node, Element type, Scope& scope) {
  const double value = node.is(Node::Kind::flag) ? static_cast<double>(scope.condition(node))
                                                 : scope.number(node).to_double();
  const auto [least, greatest] = limits_of(type);
  if (value < least || value > greatest || (!is_real(type) && value != std::floor(value))) {
    node.fail(fmt::format("{} is not a value of {}", value, name_of(type)));
  }
  return value;
}

void read_fill(const Node& node, Scope& scope, Buffer& buffer) {
  const Strings words{"random", "normal", "zeros", "iota"};
  const auto word = lower(trim(scope.text(node)));
  const auto* named = scope.definition(trim(node.text));
  // A param may have its own name for a value.
  if (named == &node) named = nullptr;
  if (named != nullptr && std::holds_alternative<std::string>(scope.variable(trim(node.text))))
    return read_fill(*named, scope, buffer);
  if (named == nullptr && spec::is_name(word)) {
    buffer.fill = scope.choice<Fill>(node, words);
    if (buffer.fill == Fill::normal && !is_real(buffer.type))
      node.fail("a normal fill needs a floating-point type");
    return;
  }
  buffer.fill = Fill::constant;
  buffer.low = read_element(node, buffer.type, scope);
}

void read_range(const Node& node, Scope& scope, Buffer& buffer) {
  if (buffer.fill != Fill::random) throw SpecError(node.key_at, "'range' belongs to a random fill");
  if (node.as_list().size() != 2) node.fail("'range' is [low, high]");
  buffer.low = read_element(node.items[0], buffer.type, scope);
  buffer.high = read_element(node.items[1], buffer.type, scope);
  if (buffer.low > buffer.high) node.fail("'range' is [low, high], but the first is higher");
}

/// A file gives the type and the count where the spec does not, and must agree where it does.
void read_file(const Node& node, const Node& table, Scope& scope, bool may_be_built,
               Buffer& buffer) {
  refuse_keys(table, {"fill", "range"}, "'file'", scope);
  buffer.fill = Fill::file;
  buffer.file = scope.path(node);
  const bool typed = table.find("type") != nullptr;
  if (may_be_built && typed && table.find("count") != nullptr) return;
  try {
    const auto layout =
        inspect_array(buffer.file, typed ? std::optional(buffer.type) : std::nullopt);
    const auto count = static_cast<std::int64_t>(layout.count);
    if ((typed && layout.type != buffer.type) || (buffer.count != 0 && count != buffer.count) ||
        count == 0) {
      node.fail(fmt::format("the file holds {} of {}, but the buffer is {} of {}", count,
                            name_of(layout.type), buffer.count, name_of(buffer.type)));
    }
    buffer.type = layout.type;
    buffer.count = count;
  } catch (const InputError& error) {
    node.fail(error.what());
  }
}

void read_buffer(const Node& table, Scope& scope, bool may_be_built, Buffer& buffer) {
  if (!spec::is_name(buffer.name) || buffer.name == "stream" || scope.knows(buffer.name)) {
    throw SpecError(
        table.key_at,
        fmt::format("'{}' cannot name a buffer: it is taken, or is no C identifier", buffer.name));
  }
  if (table.is(Node::Kind::invalid)) throw Unavailable();
  if (table.find("file") == nullptr &&
      (table.find("type") == nullptr || table.find("count") == nullptr)) {
    table.fail("a buffer needs a 'type' and a 'count', or a 'file'");
  }
  scope.read(table, "type", [&](const Node& node) { buffer.type = read_type(node, scope); });
  scope.read(table, "count",
             [&](const Node& node) { buffer.count = scope.integer(node, 1, max_elements); });
  scope.read(table, "role", [&](const Node& node) { buffer.role = scope.choice<Role>(node); });
  scope.read(table, "memory",
             [&](const Node& node) { buffer.memory = scope.choice<Memory>(node); });
  scope.read(table, "symbol", [&](const Node& node) {
    buffer.symbol = trim(scope.text(node));
    if (buffer.role == Role::out)
      node.fail("a symbol is filled, not read back, so its role cannot be 'out'");
  });
  const auto usual = default_buffer(buffer.type, buffer.role);
  buffer.low = usual.low;
  buffer.high = usual.high;
  if (table.find("range") == nullptr) buffer.fill = usual.fill;
  scope.read(table, "fill", [&](const Node& node) { read_fill(node, scope, buffer); });
  scope.read(table, "range", [&](const Node& node) { read_range(node, scope, buffer); });
  scope.read(table, "file",
             [&](const Node& node) { read_file(node, table, scope, may_be_built, buffer); });
}

}  // namespace

void read_buffers(const Node& bench, Scope& scope, UserCode& code) {
  scope.read(bench, "buffers", [&](const Node& table) {
    for (const auto& item : table.items) {
      auto& buffer = code.buffers.emplace_back(Buffer{item.key});
      scope.attempt([&] { read_buffer(item, scope, code.is_made_by_build, buffer); });
    }
  });
}

}  // namespace gpubench::kinds
