#pragma once

#include <cstdint>

#include "model/metrics.hpp"
#include "smi/library.hpp"

namespace gpubench::smi {

/// What one library calls the functions of the XGMI counters, and its code for "not permitted".
struct XgmiNames {
  const char* supported;
  const char* available;
  const char* create;
  const char* control;
  const char* read;
  const char* destroy;
  int no_permission;
};

/// The readings that the counters give.
Strings xgmi_names();

/// The link counters of one AMD GPU. `Device` is ROCm SMI's index or AMD SMI's handle.
template <class Device>
class XgmiCounters {
 public:
  XgmiCounters(VendorLibrary library, const XgmiNames& names, Device device)
      : library_(library), names_(names), device_(device) {}
  XgmiCounters(const XgmiCounters&) = delete;
  XgmiCounters& operator=(const XgmiCounters&) = delete;
  ~XgmiCounters() { release(); }

  /// Adds the rates since the last call, and starts counting afresh.
  void read(Metrics& values, Strings& notes);

 private:
  struct Running {
    std::string reading;
    std::uintptr_t handle;
  };

  void start_group(int group, Strings& notes);
  void release();

  VendorLibrary library_;
  XgmiNames names_;
  Device device_;
  std::vector<Running> running_;
};

}  // namespace gpubench::smi
