#pragma once

#include <vector>

#include "worker/device.hpp"

namespace gpubench::worker {

/// The memory of one case. Addresses never change while it exists.
class Buffers {
 public:
  enum class Mode {
    bare,     ///< For built-in workloads.
    guarded,  ///< Each buffer lies between two guard zones.
    plain,    ///< For outside tools: no guards to hide a stray access, and no kernels of ours.
  };

  /// A stretch of memory that an operation must leave alone.
  struct Zone {
    enum class Place { before, inside, after };
    std::size_t buffer;
    Place place;
    std::byte* data;
    std::size_t bytes;
    std::uint64_t digest;
  };

  /// Allocates; running out of memory is an `Error` that names the sizes.
  Buffers(Device& device, std::vector<Buffer> specs, Mode mode);

  const std::vector<Buffer>& specs() const { return specs_; }
  /// In the order of the specs.
  const std::vector<void*>& addresses() const { return addresses_; }

  /// Gives the buffers their contents. Scratch buffers get them only the first time.
  void fill(std::uint64_t seed);
  /// Makes the present contents the fill of each buffer that has changed since `remember`.
  void keep_changed();
  /// Takes the present contents as those to restore, and to hold inputs and guards to.
  void remember();
  /// The digest of an `in` or `inout` buffer as it was remembered.
  std::uint64_t original_digest(std::size_t index) const { return slots_[index].digest; }
  /// Puts the `inout` buffers back.
  void restore();
  /// Sets every byte of a buffer.
  void poison(std::size_t index, std::uint8_t byte);
  /// A guard zone or read-only input that is not as remembered; null if all are.
  const Zone* damaged_zone();
  /// A copy in the host's memory, which reuses that of `room`.
  std::string download(const void* data, std::size_t bytes, std::string room = {});
  /// The addresses, with a new copy in place of each plain input for which there is ample room.
  std::vector<void*> with_inputs_elsewhere();
  /// A copy of a buffer that both the host and the device can read.
  Allocation shared_copy(std::size_t index);

 private:
  struct Slot {
    Allocation whole;
    Allocation original;    ///< Of an `inout` buffer.
    Allocation from_setup;  ///< What `setup` wrote, which stands in for the fill.
    std::uint64_t digest = 0;
    bool kept = false;
  };

  Allocation allocate(const Buffer& spec, std::size_t bytes, Memory where);
  void write(void* data, std::size_t count, const Pattern& pattern);
  void load_file(const Buffer& spec, void* data);

  Device& device_;
  std::vector<Buffer> specs_;
  Mode mode_;
  std::size_t guard_bytes_;
  std::vector<Slot> slots_;
  std::vector<void*> addresses_;
  std::vector<Zone> zones_;
  std::vector<Allocation> elsewhere_;  ///< They are kept, so that no address comes again.
};

}  // namespace gpubench::worker
