#include "diagnose/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "diagnose/readings.hpp"
#include "model/chip_units.hpp"

namespace gpubench::diagnose {
namespace {

/// Below this, no unit is what a case waits for.
constexpr double busy_pct = 60;

std::string kind_of_latency(const Readings& read) {
  if (read.blocks() < static_cast<double>(read.device.sm_count) ||
      read[counter::busy_sms_pct] < busy_pct)
    return " (launch shape)";
  auto stalls = read.stalls();
  if (stalls["barrier"] + stalls["membar"] + stalls["sleeping"] > 30) return " (synchronisation)";
  if (read[counter::occupancy_pct] < 50) return " (occupancy)";
  return stalls["long_scoreboard"] > 50 ? " (waiting for memory)" : "";
}

/// The busiest unit of the kind that bounds a case, if one accounts for the throughput.
std::string unit_of(const Readings& read, Bound bound, double throughput_pct) {
  if (bound == Bound::latency) return {};
  std::string busiest;
  double most = 0.8 * throughput_pct;
  auto units = read.units();
  // All that DRAM delivers passes through the L2, which that alone keeps up to a fifth busier.
  if (units.contains(unit::l2) && units[unit::dram] > 0.8 * units[unit::l2])
    units[unit::dram] = std::max(units[unit::dram], std::exchange(units[unit::l2], 0));
  for (auto [name, pct] : units) {
    // Any busy pipe needs about as many issue slots.
    if (name == unit::issue) pct *= 0.9;
    if (unit::is_memory(name) == (bound == Bound::memory) && pct > most)
      std::tie(busiest, most) = std::tie(name, pct);
  }
  return busiest;
}

Strings facts_of(const Readings& read) {
  Strings facts;
  for (const auto& access : accesses) {
    if (!(read[access.requests] > 0) || std::isnan(read[access.sectors])) continue;
    auto& fact = facts.emplace_back(fmt::format("{}s: {:.1f} sectors for each request", access.word,
                                                read.sectors_per_request(access)));
    if (read[access.used_pct] > 0)
      fact += fmt::format(", {:.0f}% of their bytes used", read[access.used_pct]);
  }
  if (read.dram_bytes() >= 0) {
    facts.push_back(fmt::format("DRAM: {} read, {} written", format_bytes(read[counter::dram_read]),
                                format_bytes(read[counter::dram_written])));
  }
  if (read[counter::l1_hit_pct] + read[counter::l2_hit_pct] >= 0) {
    // The L2 rate spans two passes, and so can come out above 100.
    facts.push_back(fmt::format("cache hits: L1 {:.0f}%, L2 {:.0f}%", read[counter::l1_hit_pct],
                                std::min(read[counter::l2_hit_pct], 100.0)));
  }
  if (read.uses_shared_memory() && read[counter::shared_wavefronts] > 0 &&
      read[counter::bank_conflicts] >= 0) {
    facts.push_back(fmt::format("shared: {} bank conflicts in {} wavefronts",
                                format_count(read[counter::bank_conflicts]),
                                format_count(read[counter::shared_wavefronts])));
  }
  if (read.threads_per_warp() > 0) {
    facts.push_back(fmt::format("warps: {} instructions, with {:.1f} of 32 threads active",
                                format_count(read[counter::instructions]),
                                read.threads_per_warp()));
  }
  if (read.local_sectors() >= 0) {
    facts.push_back(read.local_sectors() == 0 ? "spills: no local memory traffic"
                                              : fmt::format("spills: {} sectors of local memory",
                                                            format_count(read.local_sectors())));
  }
  return facts;
}

std::vector<Share> main_stalls(const Readings& read) {
  std::vector<Share> stalls;
  for (const auto& [reason, pct] : read.stalls()) {
    if (pct >= 5 && reason != "selected") stalls.push_back({reason, round_digits(pct, 3)});
  }
  std::ranges::stable_sort(stalls, std::greater{}, &Share::pct);
  return stalls;
}

}  // namespace

std::optional<Diagnosis> diagnosis_of(const CaseResult& result, const DeviceInfo& device) {
  if (!result.timing || !result.metrics.contains(counter::sm_pct) ||
      !result.metrics.contains(counter::memory_pct))
    return std::nullopt;
  const Readings read(result, device);
  const double memory = std::fmax(read[counter::memory_pct], read[counter::l2_pct]);
  const double compute = std::fmax(read[counter::sm_pct],
                                   read[counter::tensor_pct] * read[counter::busy_sms_pct] / 100);
  // The SM's figure includes its load and store pipe, so a near tie is the memory's.
  const auto bound = std::max(memory, compute) < busy_pct ? Bound::latency
                     : compute > memory + 2               ? Bound::compute
                                                          : Bound::memory;

  Strings peaks;
  for (const auto& [metric, unit] : peak_units) {
    if (read[metric] >= 0) peaks.push_back(fmt::format("{} {:.0f}%", unit, read[metric]));
  }
  auto reason =
      fmt::format("{}-bound{}: {} of peak", name_of(bound),
                  bound == Bound::latency ? kind_of_latency(read) : "", join(peaks, ", "));
  auto unit = unit_of(read, bound, bound == Bound::memory ? memory : compute);
  if (!unit.empty()) reason += "; the busiest unit is " + unit;
  return Diagnosis{bound,          std::move(reason), roofline_of(read),      read.occupancy,
                   facts_of(read), main_stalls(read), fixes_for(read, bound), std::move(unit)};
}

}  // namespace gpubench::diagnose
