#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "util/text.hpp"

namespace gpubench {

/// Text as it stands in a case id: `%`, `/`, `=` and controls are percent-encoded.
std::string encode_id_part(std::string_view text);
/// A model's name as the name of a folder: "NVIDIA H200" gives "nvidia-h200".
std::string device_key(const std::string& name);
/// The first part of an id, which names its suite.
std::string suite_of(std::string_view id);
/// The first two parts of an id, which name its bench.
std::string bench_of(std::string_view id);

/// The id that a case has in another bench.
std::string moved_to(const std::string& bench, std::string_view id);

/// Whether an id is another, or continues it after a slash.
bool is_within(std::string_view id, std::string_view whole);

/// The names of an id's axes. The parts that have no name of their own, such as a script's
/// function, are `name`, `name2` and so on.
Strings axes_in(const std::string& id);

/// The id with another value of an axis; none if it lacks the axis.
std::optional<std::string> id_with(const std::string& id, const std::string& axis,
                                   const std::string& value);

/// An id without some axes, and what was taken out of it.
std::pair<std::string, std::string> take_axes(const std::string& id, const Strings& wanted);

/// Whether a glob could match an id that continues this one.
bool may_match_within(std::string_view glob, const std::string& whole);

/// One of the parts into which a run was split.
struct Shard {
  std::int64_t index = 1;
  std::int64_t count = 1;
  std::string split;  ///< A hash of which case went to which shard.
  Strings
      others;  ///< Sorted. The first shard reports the missing cases, and so knows the others' ids.
  std::string unknown;
};

/// Which cases a run asked for.
struct Selection {
  Strings filters;   ///< From `--filter`; none selects all.
  Strings set_axes;  ///< "suite/bench/axis" for each axis whose list `--set` replaced.
  std::string only_case;
  bool only_missing = false;  ///< It has none of the cases that are still there.
  std::optional<Shard> shard;
  std::int64_t family = 0;  ///< If the run is part of a larger one, the cases of that.
  /// The former id of each case that has one, selected or not.
  std::map<std::string, std::string> former_ids;
  /// The present name of each bench that has given up its former one, by that.
  std::map<std::string, std::string> renamed;
  std::string unknown;

  /// Whether the filters let a case through.
  bool selects(std::string_view id) const;
  /// Whether they could let through a case whose id continues this one.
  bool may_select_within(const std::string& whole) const;

  /// Whether a stored case should have been part of such a run, under the name that it has now.
  bool expects(std::string_view id) const;
};

}  // namespace gpubench
