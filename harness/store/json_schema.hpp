#pragma once

#include "model/trace.hpp"
#include "store/archive.hpp"

// Private to this folder: a third archive, which turns a struct's list of fields into a JSON
// Schema.

namespace gpubench::store {

class SchemaWriter {
 public:
  template <class T>
  void operator()(const char* key, const T& /*value*/, Presence presence = Presence::if_set) {
    schema_["properties"][key] = describe<T>();
    if (presence == Presence::required) schema_["required"].push_back(key);
  }

  template <class T>
  static Json describe() {
    if constexpr (Scalar<T>) {
      return {{"type", std::same_as<T, bool>    ? "boolean"
                       : std::integral<T>       ? "integer"
                       : std::floating_point<T> ? "number"
                                                : "string"}};
    } else if constexpr (NamedEnum<T>) {
      return {{"enum", names_of<T>()}};
    } else if constexpr (Optional<T>) {
      return describe<typename T::value_type>();
    } else if constexpr (List<T>) {
      return {{"type", "array"}, {"items", describe<typename T::value_type>()}};
    } else if constexpr (Mapping<T>) {
      return {{"type", "object"}, {"additionalProperties", describe<typename T::mapped_type>()}};
    } else {
      SchemaWriter writer;
      T value{};
      fields(writer, value);
      return writer.schema_;
    }
  }

 private:
  Json schema_{{"type", "object"}};
};

inline void fields(SchemaWriter& field, Trace& v) {
  field("names", v.names);
  field("activities", Strings{});
  field("omitted", v.omitted);
}

}  // namespace gpubench::store
