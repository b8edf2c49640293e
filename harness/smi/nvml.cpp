#include "smi/nvml.hpp"

#include <dlfcn.h>

#include <array>

// Some toolkits lack nvml.h, and these few calls have not changed since they were added.

namespace gpubench::smi {
namespace {

constexpr int sm_clock = 1;
constexpr int memory_clock = 2;
constexpr int die_sensor = 0;

struct ProcessInfo {
  unsigned pid;
  unsigned long long memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

/// Whether the function exists and succeeds.
template <class... Arguments>
bool call(void* library, const char* name, Arguments... arguments) {
  void* function = ::dlsym(library, name);
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

}  // namespace

std::unique_ptr<Nvml> Nvml::open(const std::string& uuid) {
  void* library = ::dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (library == nullptr || !call(library, "nvmlInit_v2")) return nullptr;
  for (const auto& name : {uuid, replace_all(uuid, "GPU-", "MIG-")}) {
    void* device = nullptr;
    if (call(library, "nvmlDeviceGetHandleByUUID", name.c_str(), &device))
      return std::unique_ptr<Nvml>(new Nvml(library, device));
  }
  return nullptr;
}

Telemetry Nvml::read() const {
  const auto number = [&](const char* name, auto... selector) -> double {
    unsigned value = 0;
    return call(library_, name, device_, selector..., &value) ? value : 0;
  };
  unsigned long long mask = 0;
  if (!call(library_, "nvmlDeviceGetCurrentClocksEventReasons", device_, &mask)) {
    call(library_, "nvmlDeviceGetCurrentClocksThrottleReasons", device_, &mask);
  }
  return {number("nvmlDeviceGetClockInfo", sm_clock),
          number("nvmlDeviceGetClockInfo", memory_clock), number("nvmlDeviceGetPowerUsage") / 1000,
          number("nvmlDeviceGetTemperature", die_sensor), throttle_reasons(mask)};
}

std::vector<unsigned> Nvml::processes() const {
  std::array<ProcessInfo, 256> listed{};
  auto count = static_cast<unsigned>(listed.size());
  if (!call(library_, "nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, listed.data()))
    return {};
  std::vector<unsigned> pids;
  for (unsigned i = 0; i < count; ++i) pids.push_back(listed.at(i).pid);
  return pids;
}

Strings throttle_reasons(unsigned long long mask) {
  Strings reasons;
  for (const auto& [bits, words] : {std::pair{0x4ULL, "the power cap"},
                                    {0x60ULL, "heat"},
                                    {0x80ULL, "the power brake"},
                                    {0x8ULL, "a hardware slowdown"}}) {
    if ((mask & bits) != 0) reasons.emplace_back(words);
  }
  return reasons;
}

}  // namespace gpubench::smi
