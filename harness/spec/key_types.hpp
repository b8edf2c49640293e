#pragma once

#include "spec/document.hpp"

// What the keys of a spec take.

namespace gpubench::spec {

struct Type;

struct Key {
  std::string name;
  const Type* type;
};

/// The values that a key takes.
struct Type {
  const char* words;
  std::vector<Node::Kind> kinds;
  const Type* items = nullptr;  ///< Of a list, or of a table whose keys the user chooses.
  std::vector<Key> keys = {};   ///< Of a table with fixed keys.
};

inline Type table_of(const Type& items) { return {"a table", {Node::Kind::table}, &items}; }
inline Type table_with(std::vector<Key> keys) {
  return {"a table", {Node::Kind::table}, nullptr, std::move(keys)};
}

inline std::vector<Key> operator+(std::vector<Key> keys, const std::vector<Key>& more) {
  append(keys, more);
  return keys;
}

namespace types {

inline const Type text{"a string", {Node::Kind::text}};
inline const Type texts{
    "a string or a list of strings", {Node::Kind::text, Node::Kind::list}, &text};
inline const Type number{"a number or an expression in quotes",
                         {Node::Kind::number, Node::Kind::text}};
inline const Type numbers{"a number, an expression or a list",
                          {Node::Kind::number, Node::Kind::text, Node::Kind::list},
                          &number};
inline const Type condition{"a condition in quotes", {Node::Kind::text, Node::Kind::flag}};
inline const Type scalar{"a number, a string, true or false",
                         {Node::Kind::number, Node::Kind::text, Node::Kind::flag}};
inline const Type words{"a list of strings", {Node::Kind::list, Node::Kind::text}, &scalar};
inline const Type scalars = table_of(scalar);
inline const Type flag{"true or false", {Node::Kind::flag}};

}  // namespace types
}  // namespace gpubench::spec
