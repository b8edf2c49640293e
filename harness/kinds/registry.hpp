#pragma once

#include "spec/kinds.hpp"

namespace gpubench::kinds {

/// The kinds of workload that CMakeLists.txt lists.
spec::Kinds all_kinds();

}  // namespace gpubench::kinds
