#include "worker/arena.hpp"

#include <algorithm>

namespace gpubench::worker {

Allocation Arena::take(std::size_t bytes) {
  // These are the alignments that cudaMalloc gives.
  constexpr std::size_t page = 2 << 20;
  const std::size_t alignment = bytes > page / 2 ? page : 512;
  if (block_.use_count() == 1) used_ = 0;
  const auto start = (used_ + alignment - 1) / alignment * alignment;
  if (!block_ || start + bytes > bytes_) return nullptr;
  used_ = start + bytes;
  return {block_, static_cast<std::byte*>(block_.get()) + start};
}

std::size_t arena_bytes(const Task& task, const DeviceInfo& device) {
  // Tools find a stray access only between separate allocations, and a huge case needs the room.
  if (task.kind != TaskKind::time ||
      task.workload.buffer_bytes() > static_cast<double>(device.memory_bytes) / 4)
    return 0;
  return static_cast<std::size_t>(std::min<std::int64_t>(device.memory_bytes / 32, 1 << 30));
}

}  // namespace gpubench::worker
