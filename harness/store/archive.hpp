#pragma once

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "store/unknown.hpp"
#include "util/enums.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

// Private to this folder. A struct lists its fields once, in an overload of `fields`, and the
// two archives here turn that list into JSON and back.

namespace gpubench::store {

using Json = nlohmann::json;

/// When a field appears in a file.
enum class Presence {
  if_set,    ///< Written unless empty or zero; may be absent.
  always,    ///< Always written; may be absent.
  required,  ///< Always written; must be present.
};

template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept Mapping = requires { typename T::mapped_type; };
template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::same_as<T, std::string>;

/// Turns values into JSON.
class Writer {
 public:
  template <class T>
  void operator()(const char* key, const T& value, Presence presence = Presence::if_set) {
    if (presence == Presence::if_set && is_unset(value)) return;
    object_[key] = write(value, unknown_);
  }

  template <class T>
  static Json write(const T& value, Unknown unknown = Unknown::kept) {
    if constexpr (Scalar<T>) {
      return value;
    } else if constexpr (NamedEnum<T>) {
      return name_of(value);
    } else if constexpr (Optional<T>) {
      return value ? write(*value, unknown) : Json();
    } else if constexpr (List<T>) {
      auto list = Json::array();
      for (const auto& item : value) list.push_back(write(item, unknown));
      return list;
    } else if constexpr (Mapping<T>) {
      auto object = Json::object();
      for (const auto& [key, item] : value) object[key] = write(item, unknown);
      return object;
    } else {
      Writer writer;
      writer.unknown_ = unknown;
      if constexpr (requires { value.unknown; }) {
        if (!value.unknown.empty() && unknown == Unknown::kept)
          writer.object_ = Json::parse(value.unknown);
      }
      fields(writer, const_cast<T&>(value));
      return std::move(writer.object_);
    }
  }

 private:
  template <class T>
  static bool is_unset(const T& value) {
    if constexpr (Optional<T>) {
      return !value.has_value();
    } else if constexpr (std::is_arithmetic_v<T>) {
      return value == T{};
    } else if constexpr (requires { value.empty(); }) {
      return value.empty();
    } else {
      return false;
    }
  }

  Json object_ = Json::object();
  Unknown unknown_ = Unknown::kept;
};

/// A field of the wrong kind, with the path that leads to it.
struct FieldError : std::exception {
  explicit FieldError(std::string what) : problem(std::move(what)) {}
  std::string path;
  std::string problem;
};

/// Turns JSON into values, consuming it.
class Reader {
 public:
  template <class T>
  void operator()(const char* key, T& value, Presence presence = Presence::if_set) {
    const auto found = object_.find(key);
    const bool absent = found == object_.end() || found->is_null();
    if (absent && presence == Presence::required)
      throw FieldError(fmt::format("has no \"{}\"", key));
    if (!absent) read_member(key, *found, value);
    if (found != object_.end()) object_.erase(found);
  }

  template <class T>
  static void read(Json& json, T& value) {
    if constexpr (Scalar<T>) {
      read_scalar(json, value);
    } else if constexpr (NamedEnum<T>) {
      std::string word;
      read_scalar(json, word);
      const auto parsed = parse_enum<T>(word);
      if (!parsed)
        throw FieldError(fmt::format("is \"{}\"{}", word, suggest_or_list(word, names_of<T>())));
      value = *parsed;
    } else if constexpr (Optional<T>) {
      read(json, value.emplace());
    } else if constexpr (List<T>) {
      expect(json.is_array(), "a list");
      value.clear();
      for (std::size_t i = 0; i < json.size(); ++i) {
        try {
          read(json[i], value.emplace_back());
        } catch (FieldError& error) {
          error.path.insert(0, fmt::format("[{}]", i));
          throw;
        }
      }
    } else if constexpr (Mapping<T>) {
      expect(json.is_object(), "an object");
      for (const auto& item : json.items()) {
        if (!item.value().is_null()) read_member(item.key(), item.value(), value[item.key()]);
      }
    } else {
      expect(json.is_object(), "an object");
      Reader reader(json);
      fields(reader, value);
      if constexpr (requires { value.unknown; }) {
        if (!json.empty()) value.unknown = json.dump();
      }
    }
  }

 private:
  explicit Reader(Json& object) : object_(object) {}

  static void expect(bool holds, const char* kind) {
    if (!holds) throw FieldError(std::string("must be ") + kind);
  }

  template <class T>
  static void read_member(std::string_view key, Json& json, T& value) {
    try {
      read(json, value);
    } catch (FieldError& error) {
      error.path.insert(0, fmt::format(".{}", key));
      throw;
    }
  }

  template <class T>
  static void read_scalar(const Json& json, T& value) {
    if constexpr (std::same_as<T, bool>) {
      expect(json.is_boolean(), "true or false");
    } else if constexpr (std::integral<T>) {
      const double number = json.is_number() ? json.get<double>() : 0.5;
      expect(number == std::floor(number) && std::abs(number) <= 9.2e18, "a whole number");
    } else if constexpr (std::floating_point<T>) {
      expect(json.is_number(), "a number");
    } else {
      expect(json.is_string(), "a string");
    }
    json.get_to(value);
  }

  Json& object_;
};

/// JSON as text; bytes that are not UTF-8 are replaced. An indent of -1 gives one line.
inline std::string dump(const Json& json, int indent) {
  return with_direction_marks_escaped(
             json.dump(indent, ' ', false, Json::error_handler_t::replace)) +
         "\n";
}

/// Parses text, or throws an `InputError` that names `origin`.
inline Json parse_json(std::string_view text, const std::string& origin) {
  // Copying and printing JSON recurse, so the depth must be bounded.
  constexpr int max_depth = 64;
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (!quoted && (text[i] == ']' || text[i] == '}')) {
      --depth;
    } else if (!quoted && (text[i] == '[' || text[i] == '{') && ++depth > max_depth) {
      throw InputError(fmt::format("{} is nested more than {} deep", origin, max_depth));
    }
  }
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos)
    throw InputError(origin + " is empty");
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    const bool truncated = depth > 0 && (quoted || mentions(what, "end of input"));
    throw InputError(fmt::format("{} is {}: {}", origin, truncated ? "truncated" : "not valid JSON",
                                 what.substr(what.find("] ") + 2, 200)));
  }
}

/// Reads a value from JSON, or throws an `InputError` that names `origin` and the field.
template <class T>
T read_value(Json json, const std::string& origin, const std::string& within = "") {
  T value;
  try {
    Reader::read(json, value);
  } catch (const FieldError& error) {
    const auto path = within + error.path;
    const auto where = path.empty() ? "it" : path.substr(1);
    throw InputError(fmt::format("{}: {} {}", origin, where, error.problem));
  }
  return value;
}

}  // namespace gpubench::store
