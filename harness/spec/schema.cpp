#include "spec/schema.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpubench::spec {
namespace {

using Kind = Node::Kind;

struct Type;

struct Key {
  std::string name;
  const Type* type;
};

/// The values that a key takes.
struct Type {
  const char* words;
  std::vector<Kind> kinds;
  const Type* items = nullptr;  ///< Of a list, or of a table whose keys the user chooses.
  std::vector<Key> keys = {};   ///< Of a table with fixed keys.
};

Type table_of(const Type& items) { return {"a table", {Kind::table}, &items}; }
Type table_with(std::vector<Key> keys) {
  return {"a table", {Kind::table}, nullptr, std::move(keys)};
}

std::vector<Key> operator+(std::vector<Key> keys, const std::vector<Key>& more) {
  append(keys, more);
  return keys;
}

/// Every key of a spec, from the values up to the whole file.
namespace types {

const Type text{"a string", {Kind::text}};
const Type texts{"a string or a list of strings", {Kind::text, Kind::list}, &text};
const Type number{"a number or an expression in quotes", {Kind::number, Kind::text}};
const Type numbers{
    "a number, an expression or a list", {Kind::number, Kind::text, Kind::list}, &number};
const Type condition{"a condition in quotes", {Kind::text, Kind::flag}};
const Type scalar{"a number, a string, true or false", {Kind::number, Kind::text, Kind::flag}};
const Type words{"a list of strings", {Kind::list, Kind::text}, &scalar};
const Type scalars = table_of(scalar);
const Type axis_value{
    "a number, a string or a table", {Kind::number, Kind::text, Kind::flag, Kind::table}, &scalar};
const Type axis{
    "a list of values", {Kind::number, Kind::text, Kind::flag, Kind::list}, &axis_value};
const Type axes = table_of(axis);
const Type work = table_with({{"bytes", &number}, {"flops", &number}, {"items", &number}});
const Type formulas = table_of(number);
const Type gate{R"(a percentage such as "2%", false, or a table)",
                {Kind::text, Kind::number, Kind::flag, Kind::table},
                nullptr,
                {{"min", &number}, {"max", &number}, {"worse", &text}, {"better", &text}}};
const Type gates = table_of(gate);
const Type counter_sets = table_of(numbers);
const Type flag{"true or false", {Kind::flag}};
const Type argument{"a buffer's name, a number or an expression",
                    {Kind::number, Kind::text, Kind::flag, Kind::table},
                    &scalar};
const Type arguments{"a list", {Kind::list, Kind::text, Kind::number}, &argument};
const Type defines{"a table or a list", {Kind::table, Kind::list, Kind::text}, &scalar};
const std::vector<Key> launch_keys{{"grid", &numbers},     {"block", &numbers},
                                   {"cluster", &numbers},  {"shared_bytes", &number},
                                   {"cooperative", &flag}, {"args", &arguments}};
const Type launch = table_with(launch_keys + std::vector<Key>{{"kernel", &text}});
const Type launches{"written [[bench.launch]], in double brackets", {Kind::list}, &launch};
const auto program_keys = launch_keys + std::vector<Key>{{"launch", &launches},
                                                         {"source", &texts},
                                                         {"include", &texts},
                                                         {"defines", &defines},
                                                         {"flags", &texts},
                                                         {"arch", &text},
                                                         {"compile_commands", &text},
                                                         {"link", &texts},
                                                         {"setup", &text},
                                                         {"call", &text},
                                                         {"returns", &scalar}};
const Type buffer = table_with({{"type", &text},
                                {"count", &number},
                                {"role", &text},
                                {"fill", &scalar},
                                {"range", &numbers},
                                {"file", &text},
                                {"memory", &text},
                                {"symbol", &text},
                                {"rtol", &number},
                                {"atol", &number}});
const Type buffers = table_of(buffer);
const Type files = table_of(text);
const Type tolerance{
    "a number, or a table of them by buffer", {Kind::number, Kind::text, Kind::table}, &number};
const Type verify = table_with(program_keys + std::vector<Key>{{"kernel", &text},
                                                               {"expect", &files},
                                                               {"check", &text},
                                                               {"rtol", &tolerance},
                                                               {"atol", &tolerance},
                                                               {"norm", &text},
                                                               {"nan", &text}});
const Type bench = table_with(program_keys + std::vector<Key>{
                                                 {"command", &words},
                                                 {"env", &scalars},
                                                 {"cwd", &text},
                                                 {"range", &text},
                                                 {"launch_skip", &number},
                                                 {"operations", &number},
                                                 {"replay", &text},
                                                 {"buffers", &buffers},
                                                 {"verify", &verify},
                                                 {"prepare", &text},
                                                 {"build", &texts},
                                                 {"kernels", &text},
                                                 {"isolate", &flag},
                                                 {"cache", &text},
                                                 {"pace", &text},
                                                 {"was", &text},
                                                 {"restore", &text},
                                                 {"name", &text},
                                                 {"kernel", &texts},
                                                 {"axes", &axes},
                                                 {"params", &scalars},
                                                 {"where", &condition},
                                                 {"requires", &condition},
                                                 {"chunk", &numbers},
                                                 {"work", &work},
                                                 {"method", &text},
                                                 {"samples", &number},
                                                 {"warmup", &number},
                                                 {"rounds", &number},
                                                 {"budget", &number},
                                                 {"timeout", &number},
                                                 {"seed", &number},
                                                 {"counters", &numbers},
                                                 {"max_passes", &number},
                                                 {"diagnostic_samples", &number},
                                                 {"metrics", &formulas},
                                                 {"gate", &gates},
                                             });
const Type benches{"written [[bench]], in double brackets", {Kind::list}, &bench};
const Type exception = table_with({{"cases", &texts},
                                   {"device", &texts},
                                   {"reason", &text},
                                   {"accept", &number},
                                   {"gate", &gates},
                                   {"mode", &text}});
const Type exceptions{"written [[override]], in double brackets", {Kind::list}, &exception};
const Type suite = table_with({{"name", &text}, {"baselines", &text}});
const Type spec = table_with({{"suite", &suite},
                              {"defaults", &bench},
                              {"bench", &benches},
                              {"override", &exceptions},
                              {"counter_sets", &counter_sets}});

}  // namespace types

void check(Node& node, const Type& type, Diagnostics& diagnostics) {
  if (!contains(type.kinds, node.kind)) {
    constexpr std::array found{"a string", "a number", "true or false", "a list", "a table",
                               "a date",   ""};
    diagnostics.add(node.at, fmt::format("'{}' must be {}, not {}", node.key, type.words,
                                         found.at(static_cast<std::size_t>(node.kind))));
    node.kind = Kind::invalid;
    node.items.clear();
  }
  for (auto& item : node.items) {
    const auto key = std::ranges::find(type.keys, item.key, &Key::name);
    if (node.is(Kind::list) || type.keys.empty()) {
      check(item, *type.items, diagnostics);
    } else if (key != type.keys.end()) {
      check(item, *key->type, diagnostics);
    } else {
      Strings names;
      for (const auto& known : type.keys) names.push_back(known.name);
      const auto hint =
          names.size() > 12 ? did_you_mean(item.key, names) : suggest_or_list(item.key, names);
      diagnostics.add(item.key_at, fmt::format("unknown key '{}'{}", item.key, hint));
      // Under its likely name it keeps a second error, for the missing key, from following.
      const auto meant = closest(item.key, names);
      if (!meant.empty() && node.find(meant) == nullptr) item.key = meant;
      item.kind = Kind::invalid;
      item.items.clear();
    }
  }
}

/// A key is a plain word, so it needs no escape.
std::string describe(const Type& type) {
  constexpr std::array words{"\"string\"", "\"number\"", "\"boolean\"", "\"array\"", "\"object\""};
  Strings kinds;
  for (const auto kind : type.kinds) kinds.emplace_back(words.at(static_cast<std::size_t>(kind)));
  auto text = fmt::format(R"("type": [{}])", join(kinds, ", "));
  if (contains(type.kinds, Kind::list))
    text += fmt::format(R"(, "items": {{{}}})", describe(*type.items));
  if (!contains(type.kinds, Kind::table)) return text;
  if (type.keys.empty())
    return text + fmt::format(R"(, "additionalProperties": {{{}}})", describe(*type.items));
  Strings keys;
  for (const auto& key : type.keys)
    keys.push_back(fmt::format("\n\"{}\": {{{}}}", key.name, describe(*key.type)));
  return text +
         fmt::format(R"(, "additionalProperties": false, "properties": {{{}}})", join(keys, ","));
}

void merge(Node& table, const Node& defaults, bool deeper) {
  for (const auto& item : defaults.items) {
    auto* own = table.find(item.key);
    if (own == nullptr) {
      auto& copy = table.items.emplace_back(item);
      copy.inherited = true;
      for (auto& inner : copy.items) inner.inherited = true;
    } else if (deeper && own->is(Kind::table) && item.is(Kind::table)) {
      merge(*own, item, item.key == "buffers");
    }
  }
}

}  // namespace

void check_schema(Node& document, Diagnostics& diagnostics) {
  check(document, types::spec, diagnostics);
}

std::string spec_schema() {
  return fmt::format(
      R"({{"$schema": "http://json-schema.org/draft-07/schema#", "title": "gpubench spec", "required": ["bench"], {}}})"
      "\n",
      describe(types::spec));
}

Node with_defaults(Node bench, const Node& defaults) {
  // A bench may make an axis of a default param, and the reverse.
  Node inherited = defaults;
  for (const auto& [theirs, ours] : {std::pair{"params", "axes"}, {"axes", "params"}}) {
    auto* table = inherited.find(theirs);
    const auto* own = bench.find(ours);
    if (table == nullptr || own == nullptr) continue;
    std::erase_if(table->items, [&](const Node& item) { return own->find(item.key) != nullptr; });
  }
  merge(bench, inherited, true);
  return bench;
}

}  // namespace gpubench::spec
