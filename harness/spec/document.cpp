#include "spec/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "spec/toml.hpp"
#include "util/quantities.hpp"

namespace gpubench::spec {
namespace {

constexpr std::size_t max_spec_bytes = std::size_t{4} << 20;
constexpr int max_depth = 16;

class Converter {
 public:
  explicit Converter(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  Position position(const toml::source_region& region) const {
    return {source_, std::max<std::size_t>(region.begin.line, 1),
            std::max<std::size_t>(region.begin.column, 1)};
  }

  Node convert(const toml::node& value, const std::string& key, const Position& key_at,
               int depth) const {
    Node node{
        .kind = Node::Kind::date, .key = key, .at = position(value.source()), .key_at = key_at};
    if (depth > max_depth)
      node.fail(fmt::format("values may be nested {} deep at most", max_depth));
    if (const auto* table = value.as_table()) {
      node.kind = Node::Kind::table;
      for (const auto& [name, item] : *table) {
        node.items.push_back(
            convert(item, std::string(name.str()), position(name.source()), depth + 1));
      }
      std::ranges::sort(node.items, {},
                        [](const Node& n) { return std::pair(n.key_at.line, n.key_at.column); });
    } else if (const auto* list = value.as_array()) {
      node.kind = Node::Kind::list;
      for (const auto& item : *list) node.items.push_back(convert(item, key, key_at, depth + 1));
    } else {
      convert_scalar(value, node);
    }
    return node;
  }

 private:
  static void convert_scalar(const toml::node& value, Node& node) {
    if (const auto* text = value.as_string()) {
      node.kind = Node::Kind::text;
      node.text = replace_all(text->get(), "\r\n", "\n");
    } else if (const auto* flag = value.as_boolean()) {
      node.kind = Node::Kind::flag;
      node.text = flag->get() ? "true" : "false";
    } else if (const auto* whole = value.as_integer()) {
      node.kind = Node::Kind::number;
      node.text = std::to_string(whole->get());
    } else if (const auto* real = value.as_floating_point()) {
      if (!std::isfinite(real->get())) node.fail("a number must be finite");
      // The shortest digits that give this double are those that were typed, so 0.1 is exact.
      node.kind = Node::Kind::number;
      node.text = fmt::format("{}", real->get());
      if (node.text.find_first_of(".e") == std::string::npos) node.text += ".0";
    }
  }

  std::shared_ptr<const Source> source_;
};

/// How many parts of a dotted key follow from this dot on, counted up to `most`.
int parts_after(std::string_view line, std::size_t dot, int most) {
  constexpr std::string_view bare =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  int parts = 0;
  for (auto at = dot; parts < most && at < line.size() && line[at] == '.'; ++parts) {
    at = line.find_first_not_of(" \t", at + 1);
    if (at >= line.size()) break;
    if (const char quote = line[at]; quote == '"' || quote == '\'') {
      for (++at; at < line.size() && line[at] != quote; ++at)
        at += quote == '"' && line[at] == '\\' ? 1 : 0;
      ++at;
    } else if (bare.find(quote) != std::string_view::npos) {
      at = line.find_first_not_of(bare, at);
    } else {
      break;
    }
    at = line.find_first_not_of(" \t", at);
  }
  return parts;
}

/// toml++ sets no limit on a key's parts, and takes stack for each.
void refuse_endless_keys(const std::shared_ptr<const Source>& source) {
  constexpr int most = 4 * max_depth;
  for (std::size_t i = 0; i < source->lines.size(); ++i) {
    const std::string_view line = source->lines[i];
    for (auto dot = line.find('.'); dot != std::string_view::npos; dot = line.find('.', dot + 1)) {
      if (parts_after(line, dot, most) == most)
        throw SpecError({source, i + 1, 1 + display_width(line.substr(0, dot))},
                        fmt::format("values may be nested {} deep at most", max_depth));
    }
  }
}

/// A likely cause of a syntax error, from the look of its line.
std::string syntax_hint(const Position& at) {
  if (at.line > at.source->lines.size()) return {};
  const std::string_view line = at.source->lines[at.line - 1];
  for (const char* quote : {"\u201C", "\u201D", "\u2018", "\u2019"}) {
    if (mentions(line, quote)) return "; the line has curly quotes, where TOML needs straight ones";
  }
  if (mentions(line, "\u00A0")) return "; the line has a no-break space";
  if (trim(line) == "[bench]") return "; each bench starts with [[bench]], in double brackets";
  if (mentions(line, "=") && !mentions(line, "\""))
    return R"(; words, units and expressions go in quotes, as in "64MiB")";
  return {};
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  if (!is(Kind::table)) return nullptr;
  const auto found = std::ranges::find(items, name, &Node::key);
  return found == items.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view name) {
  return const_cast<Node*>(std::as_const(*this).find(name));
}

bool Node::is_typed_real() const { return mentions(text, ".") && parse_double(text).has_value(); }

std::span<const Node> Node::as_list() const {
  return is(Kind::list) ? std::span<const Node>(items) : std::span(this, 1);
}

Position Node::position_in_text(std::size_t offset) const {
  if (at.line > at.source->lines.size()) return at;
  const std::string_view line = at.source->lines[at.line - 1];
  const auto start = offset_of_column(line, at.column);
  const auto found = line.find(text, start);
  if (found == std::string_view::npos || found > start + 1) return at;
  return {at.source, at.line, 1 + display_width(line.substr(0, found + offset))};
}

void Node::fail(const std::string& message) const { throw SpecError(at, message); }

Node read_document(const fs::path& path) {
  const auto text = read_text(path, max_spec_bytes);
  const auto source = std::make_shared<const Source>(Source{display_path(path), split(text, '\n')});
  refuse_endless_keys(source);
  const Converter converter(source);
  try {
    const auto table = toml::parse(text);
    return converter.convert(table, {}, converter.position(table.source()), 0);
  } catch (const toml::parse_error& error) {
    const auto at = converter.position(error.source());
    throw SpecError(at, std::string(error.description()) + syntax_hint(at));
  }
}

Node flag_node(const std::string& flag, const std::string& key, const std::string& text) {
  const auto before = flag.substr(0, flag.rfind(text));
  const Position at{
      std::make_shared<Source>(Source{flag.substr(0, flag.find_first_of(" =")), {flag}}), 1,
      1 + display_width(before)};
  return {.kind = Node::Kind::text, .key = key, .text = text, .at = at, .key_at = at};
}

}  // namespace gpubench::spec
