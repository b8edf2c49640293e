#pragma once

#include <cupti_range_profiler.h>

#include "cupti/chip_catalog.hpp"

namespace gpubench::cupti {

/// Starts CUPTI's profiling, and returns the name of a GPU's chip.
std::string start_profiling(int device_index);

/// CUPTI's range profiler.
class RangeProfiler final : public counters::Profiler {
 public:
  /// What a range is, and who repeats it for each pass.
  enum class Mode {
    our_work,       ///< The work given to `pass`, repeated by the caller.
    kernel_replay,  ///< One launch, which CUPTI repeats, restoring its memory.
    one_pass,       ///< One launch, for a single pass.
  };

  RangeProfiler(int device_index, CUcontext context, Mode mode)
      : catalog_(start_profiling(device_index)), context_(context), mode_(mode) {}

  counters::Catalog& catalog() override { return catalog_; }
  void begin(const Strings& metrics) override { resume(metrics, 0, {}); }
  bool pass(const std::vector<counters::Range>& ranges) override;
  std::vector<std::vector<double>> decode() override;
  void abandon() override;

  /// Begins at a later pass, with what the earlier ones counted.
  void resume(const Strings& metrics, std::size_t pass, Image earlier);
  /// Brackets a launch; `stop` returns whether that was the last pass.
  void start();
  bool stop();
  /// What has been counted so far.
  const Image& collect();

 private:
  template <class Params>
  Params own(Params params) const {
    params.pRangeProfilerObject = profiler_;
    return params;
  }
  std::size_t room() const { return mode_ == Mode::our_work ? counters::max_ranges : 1; }
  void make_data_image();
  void configure(std::size_t pass);

  ChipCatalog catalog_;
  CUcontext context_;
  Mode mode_;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  Strings metrics_;
  std::size_t ranges_ = 1;
  Image data_;
};

}  // namespace gpubench::cupti
