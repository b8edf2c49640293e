#pragma once

#include <vector>

#include "util/text.hpp"

namespace gpubench::compile {

/// A kernel as its source text declares it. The text shows what a cubin cannot: templates that
/// nothing instantiates, and the names of parameters.
struct Declaration {
  std::string name;  ///< With its namespaces.
  bool is_template = false;
  std::vector<Strings> template_parameters;  ///< The tokens of each.
  Strings parameter_names;

  /// "transpose<T, TILE>".
  std::string text() const;
};

/// The `__global__` functions that stand in some C++ text, macros aside.
std::vector<Declaration> declared_kernels(std::string_view code);

}  // namespace gpubench::compile
