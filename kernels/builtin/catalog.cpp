#include "kernels/builtin/catalog.hpp"

#include <limits>

#include "kernels/builtin/shape.hpp"

namespace gpubench::builtin {

const Entry& entry(BuiltinKind kind) {
  constexpr std::int64_t max_bytes = std::int64_t{1} << 50;
  constexpr std::int64_t max_int = std::numeric_limits<int>::max();
  constexpr std::int64_t hour_ns = 3'600'000'000'000;
  static const std::array<Entry, enum_names(BuiltinKind{}).size()> entries{{
      {"bytes", 1, max_bytes, true},
      {"bytes", 1, max_bytes, true},
      {"n", 1, max_int * block_threads, true},
      {"ns", 0, hour_ns, true},
      {"", 0, 0, true},
      {"iterations", 1, max_int, false},
      {"iterations", 1, max_int, false},
  }};
  return entries.at(static_cast<std::size_t>(kind));
}

std::string source_hash() { return GPUBENCH_BUILTIN_HASH; }

std::vector<Buffer> buffers(const Builtin& builtin) {
  const auto pinned_if = [&](Direction direction) {
    return builtin.direction == direction ? Memory::pinned : Memory::device;
  };
  switch (builtin.kind) {
    case BuiltinKind::memset:
      return {{"target", Element::u8, builtin.size, Role::scratch, Memory::device, Fill::zeros}};
    case BuiltinKind::memcpy:
      return {{"target", Element::u8, builtin.size, Role::scratch, pinned_if(Direction::d2h),
               Fill::zeros},
              {"source", Element::u8, builtin.size, Role::in, pinned_if(Direction::h2d),
               Fill::random, 0, 255}};
    case BuiltinKind::saxpy:
      // y only grows linearly, so it stays ordinary data without being restored.
      return {{"y", Element::f32, builtin.size, Role::scratch}, {"x", Element::f32, builtin.size}};
    case BuiltinKind::fma:
    case BuiltinKind::mma:
      return {{"sink", Element::f32, 1, Role::scratch}};
    default:
      return {};
  }
}

Work work(const Builtin& builtin, std::int64_t sm_count) {
  const auto size = static_cast<double>(builtin.size);
  const auto threads = static_cast<double>(sm_count * blocks_per_sm * block_threads);
  switch (builtin.kind) {
    case BuiltinKind::memset:
      return {.bytes = size};
    case BuiltinKind::memcpy:
      // Within the device each byte is read and written; over the bus it crosses once.
      return {.bytes = builtin.direction == Direction::d2d ? 2 * size : size};
    case BuiltinKind::saxpy:
      return {.bytes = 3 * sizeof(float) * size, .flops = 2 * size};
    case BuiltinKind::fma:
      return {.flops = threads * size * fmas_per_iteration * 2};
    case BuiltinKind::mma:
      return {.flops =
                  threads / 32 * size * mmas_per_iteration * 2 * mma_tile * mma_tile * mma_tile};
    default:
      return {};
  }
}

}  // namespace gpubench::builtin
