#include "diagnose/advice.hpp"

#include <algorithm>

#include "model/chip_units.hpp"

namespace gpubench::diagnose::advice {
namespace {

constexpr const char* global_traffic =
    "strided_loads strided_stores more_loads more_stores narrow_loads narrow_stores cache_misses "
    "spills atomics host_memory busy_dram busy_l2 busy_l1 busy_texture";
constexpr const char* shared_traffic =
    "bank_conflicts more_shared shared_atomics special_functions fp64 busy_l1 busy_load_store "
    "busy_constant_cache busy_address";
constexpr const char* arithmetic =
    "fp64 special_functions tensor_cores_lost divergence more_instructions busy_fma busy_alu "
    "busy_integer_multiply busy_fp16 busy_tensor";
constexpr const char* branching = "divergence more_instructions busy_branch";

constexpr const char* one_address = "read __constant__ memory at one address for the whole warp";
constexpr const char* fewer_instructions = "look for extra arithmetic or checks in the inner loop";
constexpr const char* fewer_accesses = "use fewer and wider accesses, and keep values in registers";

constexpr auto stalls = std::to_array<Symptom>({
    {"barrier", "stall_barrier", "use fewer __syncthreads(), or even out the work between them"},
    {"membar", "stall_membar", "use fewer fences, or fences of a narrower scope"},
    {"sleeping", "stall_sleeping", "look for a __nanosleep() or a wait on another block"},
    {"imc_miss", "stall_imc_miss", one_address},
    {"no_instruction", "stall_no_instruction",
     "unroll less, so that the loop fits the instruction cache", "divergence"},
    {"long_scoreboard", "stall_long_scoreboard",
     "keep more independent loads in flight, or load wider", global_traffic},
    {"wait", "stall_wait", "break the chain of dependent instructions into independent ones"},
    {"short_scoreboard", "stall_short_scoreboard",
     "put other work between a shared load, shuffle or special function and its use",
     shared_traffic},
    {"mio_throttle", "stall_mio_throttle",
     "use fewer and wider shared accesses, and fewer shuffles", shared_traffic},
    {"lg_throttle", "stall_lg_throttle", fewer_accesses, global_traffic},
    {"tex_throttle", "stall_tex_throttle", "use fewer and wider texture fetches", global_traffic},
    {"drain", "stall_drain", "write less at the kernel's end, or coalesce those stores",
     global_traffic},
    {"math_pipe_throttle", "stall_math_pipe_throttle",
     "spread the arithmetic over several pipes, or do less of it", arithmetic},
    {"not_selected", "stall_not_selected", fewer_instructions, arithmetic},
    {"dispatch_stall", "stall_dispatch_stall",
     "look for a denser run of instructions that share a pipe or a register bank", arithmetic},
    {"branch_resolving", "stall_branch_resolving", "unroll the loop, or branch less often",
     branching},
    {"gmma", "stall_gmma", "keep more wgmma operations in flight, and wait for them later",
     "busy_tensor"},
    {"misc", "stall_misc", "see which lines wait, with `gpubench profile --engine pc`"},
});

constexpr auto units = std::to_array<Symptom>({
    {unit::dram, "busy_dram", "move fewer bytes, or touch them in longer runs", global_traffic},
    {unit::l2, "busy_l2", reuse_in_l1, global_traffic},
    {unit::l1, "busy_l1", fewer_accesses,
     "bank_conflicts more_shared shared_atomics strided_loads strided_stores more_loads "
     "more_stores "
     "narrow_loads narrow_stores spills atomics"},
    {unit::constant_cache, "busy_constant_cache", one_address},
    {unit::address, "busy_address",
     "look for indexed constants or kernel parameters, and for indirect branches",
     "busy_constant_cache"},
    {unit::load_store, "busy_load_store", "use fewer and wider accesses, and fewer shuffles",
     "busy_l1 bank_conflicts more_shared shared_atomics more_loads more_stores narrow_loads "
     "narrow_stores spills"},
    {unit::texture, "busy_texture", "use fewer texture fetches, or a cheaper filter"},
    {unit::tma, "busy_tma", "use fewer and larger bulk copies"},
    {unit::tensor, "busy_tensor", "look for padded tiles, or a wider type"},
    {unit::fp64, "fp64", fp64, "fp64"},
    {unit::special, "special_functions", special, "fp64 special_functions"},
    {unit::fp16, "busy_fp16", "work on pairs of halves", arithmetic},
    {unit::fma_heavy, "busy_integer_multiply",
     "hoist integer multiplications, and use 32-bit indices", arithmetic},
    {unit::fma, "busy_fma", "look for products that are no longer fused or reused", arithmetic},
    {unit::alu, "busy_alu", "hoist index arithmetic and comparisons out of the loop", arithmetic},
    {unit::uniform, "busy_uniform", fewer_instructions, arithmetic},
    {unit::branch, "busy_branch", "unroll the loop, or branch less often", branching},
    {unit::issue, "busy_issue", fewer_instructions,
     "more_instructions divergence spills narrow_loads narrow_stores tensor_cores_lost fp64 "
     "special_functions more_shared more_loads more_stores"},
});

}  // namespace

std::string raise(const Occupancy& occupancy) {
  if (occupancy.limiter == "shared memory") return "use less shared memory for each block";
  if (occupancy.limiter == "registers") return "use fewer registers, as with __launch_bounds__";
  if (occupancy.limiter == "blocks") return "use larger blocks, such as 256 threads";
  return occupancy.theoretical_pct < 100
             ? "use a block size that divides the SM's threads, such as 256"
             : more_blocks;
}

const Symptom* of_stall(const std::string& reason) {
  // The sampler has "no_instructions", and some chips "mio_throttle_pipe_mio".
  const auto name = reason == "warpgroup_arrive" ? "gmma" : reason;
  const auto* found = std::ranges::find_if(
      stalls, [&](const Symptom& each) { return name.starts_with(each.name); });
  return found == stalls.end() ? nullptr : found;
}

std::span<const Symptom> of_units() { return units; }

}  // namespace gpubench::diagnose::advice
