#pragma once

#include <string>
#include <string_view>

#include "core/text.hpp"

namespace gpubench {

/// Text as it stands in a case id: `%`, `/`, `=` and controls are percent-encoded.
std::string encode_id_part(std::string_view text);
/// The first part of an id, which names its suite.
std::string suite_of(std::string_view id);
/// The first two parts of an id, which name its bench.
std::string bench_of(std::string_view id);

/// Which cases a run asked for.
struct Selection {
  Strings filters;   ///< From `--filter`; none selects all.
  Strings set_axes;  ///< "suite/bench/axis" for each axis whose list `--set` replaced.
  std::string unknown;

  /// Whether the filters let a case through.
  bool selects(std::string_view id) const;
  /// Whether a stored case should have been part of such a run.
  bool expects(std::string_view id) const;
};

}  // namespace gpubench
