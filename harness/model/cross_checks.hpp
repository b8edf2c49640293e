#pragma once

#include <optional>
#include <string>

#include "model/makeup.hpp"

namespace gpubench {

/// Rough times that include what a timing method leaves out; 0 where one was not taken. They are
/// never gated, but an equal time proves nothing if one has grown manifold.
struct CrossChecks {
  // Of one operation, by the host's clock and with all streams.
  double loop_ns = 0;   ///< In plain calls back to back.
  double alone_ns = 0;  ///< On an idle GPU.
  double fresh_ns = 0;  ///< On inputs that it has not seen.
  double call_ns = 0;   ///< Until the call returns, without a wait.

  // The GPU's busy time in one operation, with all its kernels, copies and memsets.
  double first_ns = 0;       ///< In the very first.
  double busy_ns = 0;        ///< In a later one.
  double mean_busy_ns = 0;   ///< In the mean of many.
  double fresh_busy_ns = 0;  ///< On inputs that it has not seen.
  double unplanned_ns = 0;   ///< On those, without what earlier ones stored beside them.
  double legacy_ns = 0;      ///< Of a call, if its default stream made all others wait.

  // Of a command.
  double span_ns = 0;       ///< The time that passes in one operation, with the GPU's idle time.
  double stretch_ns = 0;    ///< From a tenth of its kernels' time to nine tenths, with every gap.
  double unskipped_ns = 0;  ///< The GPU's busy time in all of it, if launches are skipped.
  double instances_ns = 0;  ///< The GPU's busy time in all instances of a range together.
  double program_ns = 0;    ///< From its start to its exit.
  /// The runs of measured launches, between which it waits or launches other work.
  double bursts = 0;
  /// The unmeasured work that is launched next to the measured work. Its `busy_ns` is that of all
  /// unmeasured work.
  std::optional<Makeup> beside;
  std::string unknown;
};

/// Takes in further readings. A delay can only add to one, so the least is kept.
inline void keep_least(std::optional<CrossChecks>& so_far, const CrossChecks& more) {
  auto& all = so_far ? *so_far : so_far.emplace();
  for (const auto each :
       {&CrossChecks::loop_ns, &CrossChecks::alone_ns, &CrossChecks::fresh_ns,
        &CrossChecks::call_ns, &CrossChecks::first_ns, &CrossChecks::busy_ns,
        &CrossChecks::mean_busy_ns, &CrossChecks::fresh_busy_ns, &CrossChecks::unplanned_ns,
        &CrossChecks::legacy_ns, &CrossChecks::span_ns, &CrossChecks::stretch_ns,
        &CrossChecks::unskipped_ns, &CrossChecks::instances_ns, &CrossChecks::program_ns,
        &CrossChecks::bursts}) {
    if (more.*each > 0 && (all.*each == 0 || more.*each < all.*each)) all.*each = more.*each;
  }
  if (more.beside && (!all.beside || more.beside->busy_ns < all.beside->busy_ns))
    all.beside = more.beside;
}

}  // namespace gpubench
