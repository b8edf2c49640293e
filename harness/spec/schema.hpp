#pragma once

#include "spec/kinds.hpp"

namespace gpubench::spec {

/// Reports unknown keys and values of the wrong type, and marks the latter invalid.
void check_schema(Node& document, const Kinds& kinds, Diagnostics& diagnostics);
/// The keys that a bench of any kind takes.
const std::vector<Key>& common_keys();

/// The JSON Schema of a spec, for editors.
std::string spec_schema(const Kinds& kinds);
/// A bench with the defaults that it does not set itself; tables merge key by key.
Node with_defaults(Node bench, const Node& defaults);

}  // namespace gpubench::spec
