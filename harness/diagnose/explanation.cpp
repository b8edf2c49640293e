// Puts the causes, the places and the notes of a regression into its verdict.

#include <fmt/core.h>

#include <cmath>

#include "diagnose/diagnosis.hpp"
#include "diagnose/readings.hpp"

namespace gpubench::diagnose {

void explain(const CaseResult& old, const CaseResult& now, const DeviceInfo& device,
             Verdict& verdict) {
  if (!old.timing || !now.timing) return;
  const Readings before(old, device);
  const Readings after(now, device);
  verdict.causes = counter_causes(before, after);
  add_makeup_causes(old, now, verdict.causes);
  verdict.places = places_of(before, after, verdict.causes);
  verdict.moved = largest_moves(before, after);
  if (old.code && now.code && !old.code->hash.empty() && !now.code->hash.empty() &&
      old.code->hash != now.code->hash) {
    verdict.notes.push_back(
        fmt::format("the code's hash was {:.8}, now {:.8}", old.code->hash, now.code->hash));
  }
  if (std::abs(after.mhz / before.mhz - 1) > 0.005)
    verdict.notes.push_back(
        fmt::format("the SM clock was {:.0f} MHz, now {:.0f}", before.mhz, after.mhz));
  if (verdict.causes.empty() && !old.evidence.empty() && !now.evidence.empty() &&
      1 - before.time_ns / after.time_ns > large_share)
    verdict.notes.emplace_back(
        "no count, unit or stall grew to match, so the cause may lie outside the kernels: in the "
        "launches, the clocks or the card");
  if (old.evidence.empty() && !now.evidence.empty())
    verdict.notes.emplace_back(
        "the baseline has no counters to explain this; `baseline update --all` stores them");
}

}  // namespace gpubench::diagnose
