#include "diagnose/occupancy.hpp"

#include <algorithm>

#include "model/architecture.hpp"

namespace gpubench::diagnose {
namespace {

std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace

std::optional<Occupancy> occupancy_of(const KernelLaunch& launch, std::int64_t cc) {
  const auto* sm = architecture_of(cc);
  const auto threads = volume_of(launch.block);
  const auto is_sane = [](std::int64_t amount) { return amount >= 0 && amount <= 1 << 20; };
  if (sm == nullptr || threads < 1 || !is_sane(threads) || !is_sane(launch.registers) ||
      !is_sane(launch.static_shared_bytes) || !is_sane(launch.dynamic_shared_bytes))
    return std::nullopt;
  const auto warps = round_up(threads, warp_threads) / warp_threads;

  const auto shared = round_up(
      launch.static_shared_bytes + launch.dynamic_shared_bytes + sm->reserved_shared_bytes(),
      cc >= 80 ? 128 : 256);
  Occupancy occupancy{sm->warps / warps, sm->blocks, warps_by_registers(launch.registers) / warps,
                      shared == 0 ? sm->blocks : sm->shared_kib * 1024 / shared};
  const auto blocks = resident_blocks(occupancy);
  // Of limits that tie, easing one gains nothing, so the one that the code has least say in is
  // named.
  occupancy.limiter = blocks == occupancy.by_warps       ? "warps"
                      : blocks == occupancy.by_blocks    ? "blocks"
                      : blocks == occupancy.by_registers ? "registers"
                                                         : "shared memory";
  occupancy.theoretical_pct =
      100 * static_cast<double>(blocks * warps) / static_cast<double>(sm->warps);
  return occupancy;
}

std::optional<Occupancy> occupancy_of(const CaseResult& result, std::int64_t cc) {
  return result.code && result.code->main ? occupancy_of(*result.code->main, cc) : std::nullopt;
}

std::int64_t resident_blocks(const Occupancy& occupancy) {
  return std::min(
      {occupancy.by_warps, occupancy.by_blocks, occupancy.by_registers, occupancy.by_shared});
}

}  // namespace gpubench::diagnose
