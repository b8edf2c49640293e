#include "diagnose/occupancy.hpp"
#include "model/architecture.hpp"

namespace gpubench::diagnose {

Metrics launch_metrics(const KernelLaunch& launch, const DeviceInfo& device) {
  Metrics metrics;
  const auto set = [&](const std::string& name, auto value) {
    metrics["launch__" + name] = static_cast<double>(value);
  };
  const auto blocks = static_cast<double>(volume_of(launch.grid));
  set("grid_size", blocks);
  set("block_size", volume_of(launch.block));
  set("thread_count", blocks * static_cast<double>(volume_of(launch.block)));
  for (std::size_t side = 0; side < 3; ++side) {
    const std::string axis(1, "xyz"[side]);
    set("grid_dim_" + axis, launch.grid.at(side));
    set("block_dim_" + axis, launch.block.at(side));
  }
  set("registers_per_thread", launch.registers);
  set("registers_per_thread_allocated", (launch.registers + 7) / 8 * 8);
  set("shared_mem_per_block_static", launch.static_shared_bytes);
  set("shared_mem_per_block_dynamic", launch.dynamic_shared_bytes);
  if (device.sm_count > 0) set("sm_count", device.sm_count);

  const auto occupancy = occupancy_of(launch, device.cc);
  if (!occupancy) return metrics;
  const auto& sm = *architecture_of(device.cc);
  set("shared_mem_per_block_driver", sm.reserved_shared_bytes());
  set("shared_mem_per_block",
      launch.static_shared_bytes + launch.dynamic_shared_bytes + sm.reserved_shared_bytes());
  set("occupancy_limit_warps", occupancy->by_warps);
  set("occupancy_limit_blocks", occupancy->by_blocks);
  set("occupancy_limit_registers", occupancy->by_registers);
  set("occupancy_limit_shared_mem", occupancy->by_shared);
  if (const auto wave = resident_blocks(*occupancy) * device.sm_count; wave > 0)
    set("waves_per_multiprocessor", blocks / static_cast<double>(wave));
  metrics["sm__maximum_warps_per_active_cycle_pct"] = occupancy->theoretical_pct;
  metrics["sm__maximum_warps_avg_per_active_cycle"] =
      occupancy->theoretical_pct / 100 * static_cast<double>(sm.warps);
  return metrics;
}

Strings launch_metric_names() {
  Strings names;
  for (const auto& [name, value] :
       launch_metrics({.grid = {1, 1, 1}, .block = {1, 1, 1}}, {.cc = 90, .sm_count = 1}))
    names.push_back(name);
  return names;
}

}  // namespace gpubench::diagnose
