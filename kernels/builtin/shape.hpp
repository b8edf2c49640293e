#pragma once

// The launch shapes of the built-in kernels, which their FLOP counts depend on.

namespace gpubench::builtin {

inline constexpr int block_threads = 256;
inline constexpr int blocks_per_sm = 8;
/// Fused multiply-adds of one thread in one iteration of `fma`.
inline constexpr int fmas_per_iteration = 32;
/// Matrix products of one warp in one iteration of `mma`, and the side of their square tiles.
inline constexpr int mmas_per_iteration = 4;
inline constexpr int mma_tile = 16;
/// What `memset` writes; not zero, which some memory systems treat specially.
inline constexpr int memset_byte = 0x5A;
/// The `a` of `saxpy`.
inline constexpr float saxpy_scale = 0.5F;

}  // namespace gpubench::builtin
