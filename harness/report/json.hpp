#pragma once

#include <nlohmann/json.hpp>

#include "util/text.hpp"

// Private to this folder.

namespace gpubench::report {

using Json = nlohmann::json;

/// Indented JSON; bytes that are not UTF-8 are replaced.
inline std::string dump(const Json& json) {
  return with_direction_marks_escaped(json.dump(2, ' ', false, Json::error_handler_t::replace)) +
         "\n";
}

}  // namespace gpubench::report
