#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include "cupti/chip_catalog.hpp"
#include "cupti/cupti.hpp"
#include "cupti/library.hpp"

namespace gpubench::cupti {
namespace {

constexpr auto at_start = CounterFault::profiler;
constexpr auto in_pass = CounterFault::collection;

std::string start_cupti(int device_index) {
  // Without this call, asking for the chip's name crashes.
  auto start = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Initialize_Params);
  GPUBENCH_CUPTI(cuptiProfilerInitialize)(at_start, &start);
  auto name = GPUBENCH_CUPTI_PARAMS(CUpti_Device_GetChipName_Params);
  name.deviceIndex = static_cast<std::size_t>(device_index);
  GPUBENCH_CUPTI(cuptiDeviceGetChipName)(at_start, &name);
  return name.pChipName;
}

/// One user range, replayed by the caller.
class RangeProfiler final : public worker::Profiler {
 public:
  RangeProfiler(int device_index, CUcontext context)
      : catalog_(start_cupti(device_index)), context_(context) {}

  worker::Catalog& catalog() override { return catalog_; }

  void begin(const Strings& metrics) override {
    // An enabled profiler silently keeps its first schedule. Enabling costs 200 ms, though, so
    // cases with the same metrics share it.
    if (metrics != metrics_) abandon();
    metrics_ = metrics;
    if (profiler_ == nullptr) {
      auto enable = GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_Enable_Params);
      enable.ctx = context_;
      GPUBENCH_CUPTI(cuptiRangeProfilerEnable)(at_start, &enable);
      profiler_ = enable.pRangeProfilerObject;
    }
    make_data_image();
    configure();
  }

  bool pass(const std::function<void()>& work) override {
    auto start = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params));
    GPUBENCH_CUPTI(cuptiRangeProfilerStart)(at_start, &start);
    auto push = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_PushRange_Params));
    push.pRangeName = "case";
    auto pop = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_PopRange_Params));
    // Pushing waits for earlier work and popping for the range's, so nothing here synchronises.
    GPUBENCH_CUPTI(cuptiRangeProfilerPushRange)(in_pass, &push);
    work();
    GPUBENCH_CUPTI(cuptiRangeProfilerPopRange)(in_pass, &pop);
    auto stop = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params));
    GPUBENCH_CUPTI(cuptiRangeProfilerStop)(in_pass, &stop);
    return stop.isAllPassSubmitted != 0;
  }

  std::vector<double> decode() override {
    auto decoding = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_DecodeData_Params));
    GPUBENCH_CUPTI(cuptiRangeProfilerDecodeData)(in_pass, &decoding);
    auto info = GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params);
    info.pCounterDataImage = data_.data();
    info.counterDataImageSize = data_.size();
    GPUBENCH_CUPTI(cuptiRangeProfilerGetCounterDataInfo)(in_pass, &info);
    // Evaluating a range that is not there crashes.
    if (info.numTotalRanges == 0) {
      throw worker::CounterError(
          in_pass, "the profiler recorded no range; stop any other profiler of this GPU");
    }
    return catalog_.evaluate(data_, metrics_);
  }

  void abandon() override {
    if (profiler_ == nullptr) return;
    auto disable = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_Disable_Params));
    GPUBENCH_CUPTI(cuptiRangeProfilerDisable).attempt(&disable);
    profiler_ = nullptr;
  }

 private:
  template <class Params>
  Params own(Params params) const {
    params.pRangeProfilerObject = profiler_;
    return params;
  }

  void make_data_image() {
    auto names = c_strings(metrics_);
    auto size = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params));
    size.pMetricNames = names.data();
    size.numMetrics = names.size();
    size.maxNumOfRanges = 1;
    size.maxNumRangeTreeNodes = 1;
    GPUBENCH_CUPTI(cuptiRangeProfilerGetCounterDataSize)(at_start, &size);
    data_.assign(size.counterDataSize, 0);
    auto image = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params));
    image.counterDataSize = data_.size();
    image.pCounterData = data_.data();
    GPUBENCH_CUPTI(cuptiRangeProfilerCounterDataImageInitialize)(at_start, &image);
  }

  void configure() {
    const auto& schedule = catalog_.configuration(metrics_);
    auto config = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_SetConfig_Params));
    config.configSize = schedule.size();
    config.pConfig = schedule.data();
    config.counterDataImageSize = data_.size();
    config.pCounterDataImage = data_.data();
    config.range = CUPTI_UserRange;
    config.replayMode = CUPTI_UserReplay;
    config.maxRangesPerPass = 1;
    config.numNestingLevels = 1;
    config.minNestingLevel = 1;
    config.targetNestingLevel = 1;
    GPUBENCH_CUPTI(cuptiRangeProfilerSetConfig)(at_start, &config);
  }

  ChipCatalog catalog_;
  CUcontext context_;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  Strings metrics_;
  Image data_;
};

}  // namespace

std::unique_ptr<worker::Profiler> open_range_profiler(int device_index, CUctx_st* context) {
  return std::make_unique<RangeProfiler>(device_index, context);
}

}  // namespace gpubench::cupti
