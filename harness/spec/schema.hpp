#pragma once

#include "spec/document.hpp"

namespace gpubench::spec {

/// Reports unknown keys and values of the wrong type, and marks the latter invalid.
void check_schema(Node& document, Diagnostics& diagnostics);
/// The JSON Schema of a spec, for editors.
std::string spec_schema();
/// A bench with the defaults that it does not set itself; tables merge key by key.
Node with_defaults(Node bench, const Node& defaults);

}  // namespace gpubench::spec
