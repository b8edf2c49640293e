#include "cupti/range_profiler.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include "cupti/cupti.hpp"
#include "cupti/library.hpp"

namespace gpubench::cupti {
namespace {

constexpr auto at_start = CounterFault::profiler;
constexpr auto in_pass = CounterFault::collection;

}  // namespace

std::string start_profiling(int device_index) {
  // Without this call, asking for the chip's name crashes.
  auto start = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Initialize_Params);
  GPUBENCH_CUPTI(cuptiProfilerInitialize)(at_start, &start);
  auto name = GPUBENCH_CUPTI_PARAMS(CUpti_Device_GetChipName_Params);
  name.deviceIndex = static_cast<std::size_t>(device_index);
  GPUBENCH_CUPTI(cuptiDeviceGetChipName)(at_start, &name);
  return name.pChipName;
}

void RangeProfiler::resume(const Strings& metrics, std::size_t pass, Image earlier) {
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
  if (earlier.size() == data_.size()) data_ = std::move(earlier);
  configure(pass);
}

void RangeProfiler::start() {
  auto start = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params));
  GPUBENCH_CUPTI(cuptiRangeProfilerStart)(at_start, &start);
}

bool RangeProfiler::stop() {
  auto stop = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params));
  GPUBENCH_CUPTI(cuptiRangeProfilerStop)(in_pass, &stop);
  return stop.isAllPassSubmitted != 0;
}

bool RangeProfiler::pass(const std::vector<counters::Range>& ranges) {
  ranges_ = ranges.size();
  start();
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const auto name = std::to_string(i);
    auto push = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_PushRange_Params));
    push.pRangeName = name.c_str();
    auto pop = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_PopRange_Params));
    ranges[i].before();
    // Pushing waits for earlier work and popping for the range's, so nothing here synchronises.
    GPUBENCH_CUPTI(cuptiRangeProfilerPushRange)(in_pass, &push);
    ranges[i].work();
    GPUBENCH_CUPTI(cuptiRangeProfilerPopRange)(in_pass, &pop);
  }
  return stop();
}

const Image& RangeProfiler::collect() {
  auto decoding = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_DecodeData_Params));
  GPUBENCH_CUPTI(cuptiRangeProfilerDecodeData)(in_pass, &decoding);
  return data_;
}

std::vector<std::vector<double>> RangeProfiler::decode() {
  collect();
  std::vector<std::vector<double>> values(ranges_);
  for (std::size_t i = 0; i < ranges_; ++i) values[i] = catalog_.evaluate(data_, metrics_, i);
  return values;
}

void RangeProfiler::abandon() {
  if (profiler_ == nullptr) return;
  auto disable = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_Disable_Params));
  GPUBENCH_CUPTI(cuptiRangeProfilerDisable).attempt(&disable);
  profiler_ = nullptr;
}

void RangeProfiler::make_data_image() {
  auto names = c_strings(metrics_);
  auto size = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params));
  size.pMetricNames = names.data();
  size.numMetrics = names.size();
  size.maxNumOfRanges = room();
  size.maxNumRangeTreeNodes = static_cast<std::uint32_t>(room());
  GPUBENCH_CUPTI(cuptiRangeProfilerGetCounterDataSize)(at_start, &size);
  data_.assign(size.counterDataSize, 0);
  auto image = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params));
  image.counterDataSize = data_.size();
  image.pCounterData = data_.data();
  GPUBENCH_CUPTI(cuptiRangeProfilerCounterDataImageInitialize)(at_start, &image);
}

void RangeProfiler::configure(std::size_t pass) {
  const auto& schedule = catalog_.configuration(metrics_);
  auto config = own(GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_SetConfig_Params));
  config.configSize = schedule.size();
  config.pConfig = schedule.data();
  config.counterDataImageSize = data_.size();
  config.pCounterDataImage = data_.data();
  config.range = mode_ == Mode::our_work ? CUPTI_UserRange : CUPTI_AutoRange;
  config.replayMode = mode_ == Mode::kernel_replay ? CUPTI_KernelReplay : CUPTI_UserReplay;
  config.maxRangesPerPass = room();
  config.numNestingLevels = 1;
  config.minNestingLevel = 1;
  config.passIndex = pass;
  config.targetNestingLevel = 1;
  GPUBENCH_CUPTI(cuptiRangeProfilerSetConfig)(at_start, &config);
}

std::unique_ptr<counters::Profiler> open_range_profiler(int device_index, CUctx_st* context) {
  return std::make_unique<RangeProfiler>(device_index, context, RangeProfiler::Mode::our_work);
}

}  // namespace gpubench::cupti
