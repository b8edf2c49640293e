#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "counters/profiler.hpp"
#include "model/case_id.hpp"
#include "model/device_info.hpp"
#include "model/job.hpp"
#include "model/pattern.hpp"
#include "util/error.hpp"
#include "worker/timer.hpp"

namespace gpubench::worker {

/// Enqueues work on a GPU, or does it on the host.
using Operation = std::function<void()>;

/// Memory that is freed with its last owner.
using Allocation = std::shared_ptr<void>;

/// A program's kernels, loaded.
struct Kernels {
  Operation launch;
  std::map<std::string, void*> variables;  ///< By the buffer that fills them.
};

/// What a framework does around the capture of a graph. `enter` makes the stream its current one,
/// and may start the capture; if it does, `leave` ends one.
struct CaptureHooks {
  std::function<void(void* stream)> enter;
  Operation leave;
};

/// The GPU that was asked for is not there.
struct NoDevice : Error {
  using Error::Error;
};

/// What the loops need from the hardware. Implementations hold no policy, and throw `Error`.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  /// Makes the context. Until then the device is only known, not used.
  virtual void open() = 0;
  /// The longest that the device was taken from us while it was watched for a while.
  virtual double longest_absence_ns(double watch_ns) = 0;
  /// The SM clock during the latest such watch.
  virtual double unloaded_mhz() { return 0; }
  /// Has `allocate` serve from an `Arena` of this size where it can. Returns whether that has
  /// freed an earlier one.
  virtual bool set_arena(std::size_t /*bytes*/) { return false; }
  /// Null if there is not enough memory.
  virtual Allocation allocate(std::size_t bytes, Memory memory) = 0;
  virtual std::size_t free_bytes() = 0;
  /// What copies of an operation's inputs may take, so that it still has room for its own needs.
  std::size_t room_for_copies() { return free_bytes() / 8; }
  virtual void fill(void* data, std::size_t count, const Pattern& pattern) = 0;
  /// Enqueues a copy between any two kinds of memory.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// A checksum of some memory, once the work before it is done.
  virtual std::uint64_t digest(const void* data, std::size_t bytes) = 0;
  /// Leaves none of a case's data in the last level of cache.
  virtual void evict_cache() = 0;
  /// Evicts enough for two readings to start alike. It may leave more warm, such as page tables.
  virtual void level_cache() { evict_cache(); }
  /// Drops what a case left in the caches for good, and frees what `evict_cache` took.
  virtual void forget_case() = 0;
  /// The settings that code can change and that outlive it, such as limits and stream attributes.
  /// The text serves only to be compared.
  virtual std::string state() = 0;
  /// Waits for all work, and throws its fault if it had one.
  virtual void synchronize() = 0;

  virtual Operation builtin(const Builtin& builtin, const std::vector<void*>& buffers) = 0;
  virtual Kernels load(const BuiltProgram& program, const std::vector<void*>& buffers) = 0;
  /// Throws `MethodUnavailable`.
  virtual std::unique_ptr<Timer> timer(const Operation& work, Method method) = 0;
  /// The same work with no host delay between its launches; throws `MethodUnavailable`.
  virtual Operation fuse(const Operation& operation) = 0;
  /// Throws `CounterError` if counters cannot be read.
  virtual counters::Profiler& profiler() = 0;
  /// Does the work and returns what the GPU ran for it; throws `CounterError` if that cannot be
  /// seen.
  virtual std::vector<GpuWork> trace(const Operation& work) = 0;
  /// The most device memory that some work holds at once; none if the device cannot tell.
  virtual std::optional<double> peak_memory(const Operation& /*work*/) { return std::nullopt; }
  /// Whether the process has allocated managed memory since it was first traced.
  virtual bool has_managed_memory() { return false; }
  /// Moves all work to the legacy stream, which frameworks use, and captures through the hooks.
  virtual void work_with_framework(const CaptureHooks& /*hooks*/) {}
  /// Tells a profiler that wraps us that the work to look at starts or stops.
  virtual void mark_for_profiler(bool /*start*/) {}
  /// Enqueues a trifle on each stream that the timers' events wait for.
  virtual void mark_timed_streams() = 0;
};

/// An operation that does another one `count` times.
inline Operation repeated(Operation operation, std::int64_t count) {
  return [operation = std::move(operation), count] {
    for (std::int64_t i = 0; i < count; ++i) operation();
  };
}

/// How much a GPU must read to push all else out of its L2.
inline std::size_t flush_bytes(const DeviceInfo& gpu) {
  return 2 * static_cast<std::size_t>(gpu.l2_bytes);
}

/// The one byte that a pattern consists of, if it does, which a memset writes faster.
std::optional<int> repeated_byte(const Pattern& pattern);

/// The CPU, through the calling thread.
std::unique_ptr<Device> open_host_device();
/// The GPU with this index or UUID; throws `NoDevice`.
std::unique_ptr<Device> open_cuda_device(const std::string& selector);
}  // namespace gpubench::worker
