// A histogram of bytes on the CPU. A .cpp source runs on the host device, with no GPU.

#include <array>
#include <cstddef>
#include <cstdint>

// Four tables keep a run of equal bytes from waiting on one counter.
void histogram(std::uint32_t* counts, const std::uint8_t* bytes, std::size_t n) {
  std::array<std::array<std::uint32_t, 256>, 4> tables{};
  for (std::size_t i = 0; i < n; ++i) ++tables[i % 4][bytes[i]];
  for (std::size_t value = 0; value < 256; ++value) {
    counts[value] = tables[0][value] + tables[1][value] + tables[2][value] + tables[3][value];
  }
}
