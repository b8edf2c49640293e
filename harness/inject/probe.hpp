#pragma once

#include <cuda.h>

#include <map>
#include <mutex>

#include "inject/tool.hpp"

namespace gpubench::inject {

/// The modules that the process has loaded.
class Cubins {
 public:
  void add(std::string_view cubin);
  /// Saves a module for the program, and gives its instructions their source lines. Some of CUPTI's
  /// records have only the low half of the checksum.
  void annotate(std::uint32_t checksum, const std::string& kernel, const Session& session,
                ProbeResult& probed);

 private:
  struct Module {
    std::string bytes;
    std::string file;
    std::map<std::pair<std::string, std::int64_t>, std::pair<std::string, std::int64_t>> lines;
  };

  std::mutex mutex_;
  std::map<std::uint32_t, Module> modules_;
};

/// What a probe is made for.
struct Target {
  const Session& session;
  Cubins& cubins;
  CUcontext context;
  int device;
};

/// Measures one launch at a time, with the GPU idle at both calls. Faults are `CounterError`s.
class Probe {
 public:
  virtual ~Probe() = default;
  virtual void before(std::size_t pick) = 0;
  virtual ProbeResult after(std::size_t pick) = 0;
};

/// The `callee` of an instruction that CUPTI places in this function.
inline std::string callee_of(const char* function, const std::string& kernel) {
  return function == kernel ? "" : function;
}

std::unique_ptr<Probe> make_counter_probe(const Target& target);
std::unique_ptr<Probe> make_pc_probe(const Target& target);
std::unique_ptr<Probe> make_sass_probe(const Target& target);

}  // namespace gpubench::inject
