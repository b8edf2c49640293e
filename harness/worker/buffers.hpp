#pragma once

#include <vector>

#include "worker/device.hpp"

namespace gpubench::worker {

/// The memory of one case. Addresses never change while it exists.
class Buffers {
 public:
  /// Allocates; running out of memory is an `Error` that names the sizes.
  Buffers(Device& device, std::vector<Buffer> specs);

  /// Gives every buffer its first contents.
  void fill(std::uint64_t seed);
  /// In the order of the specs.
  std::vector<void*> addresses() const;

 private:
  Device& device_;
  std::vector<Buffer> specs_;
  std::vector<Allocation> memory_;
};

}  // namespace gpubench::worker
