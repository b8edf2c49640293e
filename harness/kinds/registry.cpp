#include "kinds/registry.hpp"

namespace gpubench::kinds {

#include "kinds.inc"

}  // namespace gpubench::kinds
