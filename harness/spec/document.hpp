#pragma once

#include <span>
#include <string>
#include <vector>

#include "util/diagnostics.hpp"
#include "util/files.hpp"

namespace gpubench::spec {

/// A TOML value with its place in the file.
struct Node {
  /// `invalid` marks a value whose fault has been reported.
  enum class Kind { text, number, flag, list, table, date, invalid };

  Kind kind = Kind::invalid;
  std::string key;          ///< Its own, or that of the list that holds it.
  std::string text;         ///< Of a string, number or flag.
  std::vector<Node> items;  ///< Of a list, or of a table in the file's order.
  Position at;
  Position key_at;
  bool inherited = false;  ///< From `[defaults]`.

  bool is(Kind wanted) const { return kind == wanted; }
  /// Whether it is a plain number that was typed with a point.
  bool is_typed_real() const;
  /// A table's entry, or null.
  const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
  /// A list's items; any other value counts as a list of one.
  std::span<const Node> as_list() const;
  /// The place of a byte of a string's text, as near as its quoting allows.
  Position position_in_text(std::size_t offset) const;
  /// Throws a `SpecError` that points at the value.
  [[noreturn]] void fail(const std::string& message) const;
};

/// Parses a TOML file; throws a `SpecError` at its first syntax error.
Node read_document(const fs::path& path);
/// A string given on the command line, as a node whose faults point into the flag.
Node flag_node(const std::string& flag, const std::string& key, const std::string& text);

}  // namespace gpubench::spec
