#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "kernels/builtin/host.hpp"
#include "util/files.hpp"
#include "util/quantities.hpp"
#include "worker/device.hpp"
#include "worker/process_state.hpp"

namespace gpubench::worker {
namespace {

/// The value on the first line of a /proc file that starts with `key`.
std::string proc_field(const char* file, std::string_view key) {
  for (const auto& line : split(read_if_present(file), '\n')) {
    if (line.starts_with(key)) return trim(line.substr(line.find(':') + 1));
  }
  return {};
}

DeviceInfo identify_cpu() {
  auto name = proc_field("/proc/cpuinfo", "model name");
  if (name.empty())
    name = trim("CPU " + proc_field("/proc/cpuinfo", "CPU implementer") + " " +
                proc_field("/proc/cpuinfo", "CPU part"));
  return {.kind = DeviceKind::host,
          .name = name,
          .key = device_key("host " + name),
          .sm_count = ::sysconf(_SC_NPROCESSORS_ONLN),
          .l2_bytes = std::max(0L, ::sysconf(_SC_LEVEL2_CACHE_SIZE)),
          .memory_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE),
          .abilities = host_abilities};
}

/// The L3 that one core can fill. On AMD's CPUs `sysconf` gives that of all chiplets together.
long l3_bytes() {
  const auto size = read_if_present("/sys/devices/system/cpu/cpu0/cache/index3/size");
  const auto kib = parse_double(split(size, 'K').front());
  return kib ? static_cast<long>(*kib) * 1024 : ::sysconf(_SC_LEVEL3_CACHE_SIZE);
}

double other_threads_ns() {
  const auto read = [](clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) * second + static_cast<double>(time.tv_nsec);
  };
  return read(CLOCK_PROCESS_CPUTIME_ID) - read(CLOCK_THREAD_CPUTIME_ID);
}

class HostTimer final : public Timer {
 public:
  explicit HostTimer(Operation work) : work_(std::move(work)) {}

  std::optional<Reading> time() override {
    const double waited = waited_ns();
    const double helpers = other_threads_ns();
    const double start = now_ns();
    work_();
    const double ns = now_ns() - start;
    const double lost = waited_ns() - waited;
    // Work with threads of its own may be waiting for those.
    return Reading{.ns = ns,
                   .interrupted = lost > ns / 20 && other_threads_ns() - helpers < ns / 20,
                   .waited_ns = std::min(lost, ns)};
  }

 private:
  Operation work_;
};

class HostDevice final : public Device {
 public:
  const DeviceInfo& info() const override { return info_; }

  void open() override {}

  double longest_absence_ns(double /*watch_ns*/) override { return 0; }

  Allocation allocate(std::size_t bytes, Memory /*memory*/) override {
    // Linux would grant more than it has, and kill some process when the pages are touched.
    if (bytes > free_bytes()) return nullptr;
    void* data = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) return nullptr;
    ::madvise(data, bytes, MADV_HUGEPAGE);
    return {data, [bytes](void* address) { ::munmap(address, bytes); }};
  }

  std::size_t free_bytes() override {
    const auto kib = parse_double(split(proc_field("/proc/meminfo", "MemAvailable"), ' ').front());
    return kib ? static_cast<std::size_t>(*kib) * 1024
               : static_cast<std::size_t>(info_.memory_bytes);
  }

  void fill(void* data, std::size_t count, const Pattern& pattern) override {
    if (const auto byte = repeated_byte(pattern)) {
      std::memset(data, *byte, count * size_of(pattern.type));
      return;
    }
    for (std::size_t i = 0; i < count; ++i) write_element(data, i, pattern);
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  std::uint64_t digest(const void* data, std::size_t bytes) override {
    std::uint64_t sum = 0;
    for (std::size_t word = 0; 8 * word < bytes; ++word) sum += digest_term(data, bytes, word);
    return sum;
  }

  void evict_cache() override { read_through(2 * ::sysconf(_SC_LEVEL3_CACHE_SIZE)); }

  void level_cache() override { read_through(2 * l3_bytes()); }

  void forget_case() override {}

  std::string state() override { return {}; }

  void synchronize() override {}

  Operation builtin(const Builtin& builtin, const std::vector<void*>& buffers) override {
    return [builtin, buffers] { builtin::run_on_host(builtin, buffers); };
  }

  Kernels load(const BuiltProgram& /*program*/, const std::vector<void*>& /*buffers*/) override {
    throw Error("the host device cannot launch kernels");
  }

  std::unique_ptr<Timer> timer(const Operation& work, Method /*method*/) override {
    return std::make_unique<HostTimer>(work);
  }

  Operation fuse(const Operation& operation) override { return operation; }

  counters::Profiler& profiler() override {
    throw counters::CounterError(CounterFault::profiler, "the host device has no counters");
  }

  std::vector<GpuWork> trace(const Operation& /*work*/) override {
    throw counters::CounterError(CounterFault::profiler, "the host device has no tracer");
  }

  void mark_timed_streams() override {}

 private:
  void read_through(long wanted_bytes) {
    constexpr std::size_t line_bytes = 64;
    const auto bytes = static_cast<std::size_t>(std::clamp(wanted_bytes, 32L << 20, 512L << 20));
    if (flush_buffer_.size() < bytes) flush_buffer_.assign(bytes, 1);
    for (std::size_t i = 0; i < bytes; i += line_bytes)
      static_cast<void>(*static_cast<volatile char*>(&flush_buffer_[i]));
  }

  DeviceInfo info_ = identify_cpu();
  std::vector<char> flush_buffer_;
};

}  // namespace

std::unique_ptr<Device> open_host_device() { return std::make_unique<HostDevice>(); }

}  // namespace gpubench::worker
