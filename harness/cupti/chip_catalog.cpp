#include "cupti/chip_catalog.hpp"

#include <cupti_profiler_host.h>
#include <fmt/core.h>

#include <cupti_range_profiler.h>
#include <utility>

#include "cupti/cupti.hpp"
#include "cupti/library.hpp"

namespace gpubench::cupti {
namespace {

constexpr auto fault = CounterFault::profiler;

/// For a counter, a ratio and a throughput.
constexpr std::array usual_suffixes{".sum", ".ratio", ".avg.pct_of_peak_sustained_elapsed"};

Strings supported_chips() {
  auto chips = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetSupportedChips_Params);
  GPUBENCH_CUPTI(cuptiProfilerHostGetSupportedChips)(fault, &chips);
  return {chips.ppChipNames, chips.ppChipNames + chips.numChips};
}

}  // namespace

std::vector<const char*> c_strings(const Strings& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const auto& name : names) pointers.push_back(name.c_str());
  return pointers;
}

ChipCatalog::ChipCatalog(std::string chip) : chip_(std::move(chip)), host_(make_host()) {}

ChipCatalog::Host ChipCatalog::make_host() const {
  auto host = GPUBENCH_CUPTI_PARAMS_UP_TO(CUpti_Profiler_Host_Initialize_Params, pHostObject);
  host.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  host.pChipName = chip_.c_str();
  const auto result = GPUBENCH_CUPTI(cuptiProfilerHostInitialize).attempt(&host);
  if (result != CUPTI_SUCCESS && !contains(supported_chips(), chip_)) {
    throw counters::CounterError(CounterFault::metric,
                                 fmt::format("this CUPTI does not know the chip '{}'{}", chip_,
                                             suggest_or_list(chip_, supported_chips())));
  }
  check(result, "cuptiProfilerHostInitialize", fault);
  return {host.pHostObject, [](CUpti_Profiler_Host_Object* object) {
            auto end = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params);
            end.pHostObject = object;
            GPUBENCH_CUPTI(cuptiProfilerHostDeinitialize).attempt(&end);
          }};
}

Image ChipCatalog::configure(const Strings& metrics) {
  // Metrics cannot be taken out of a host object, so each list needs a fresh one.
  if (std::exchange(host_is_configured_, true)) host_ = make_host();
  auto names = c_strings(metrics);
  auto add = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params);
  add.pHostObject = host_.get();
  add.ppMetricNames = names.data();
  add.numMetrics = names.size();
  if (GPUBENCH_CUPTI(cuptiProfilerHostConfigAddMetrics).attempt(&add) != CUPTI_SUCCESS) return {};

  auto size = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params);
  size.pHostObject = host_.get();
  GPUBENCH_CUPTI(cuptiProfilerHostGetConfigImageSize)(fault, &size);
  Image image(size.configImageSize);
  auto get = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params);
  get.pHostObject = host_.get();
  get.configImageSize = image.size();
  get.pConfigImage = image.data();
  GPUBENCH_CUPTI(cuptiProfilerHostGetConfigImage)(fault, &get);
  return image;
}

Image& ChipCatalog::configuration(const Strings& metrics) {
  const auto found = configurations_.find(metrics);
  return found != configurations_.end() ? found->second
                                        : configurations_[metrics] = configure(metrics);
}

std::optional<std::int64_t> ChipCatalog::passes(const Strings& metrics) {
  auto& image = configuration(metrics);
  if (image.empty()) return std::nullopt;
  auto count = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params);
  count.configImageSize = image.size();
  count.pConfigImage = image.data();
  GPUBENCH_CUPTI(cuptiProfilerHostGetNumOfPasses)(fault, &count);
  return count.numOfPasses;
}

const Strings& ChipCatalog::base_names() {
  if (!bases_.empty()) return bases_;
  for (const auto type :
       {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_RATIO, CUPTI_METRIC_TYPE_THROUGHPUT}) {
    auto list = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params);
    list.pHostObject = host_.get();
    list.metricType = type;
    GPUBENCH_CUPTI(cuptiProfilerHostGetBaseMetrics)(fault, &list);
    for (std::size_t i = 0; i < list.numMetrics; ++i)
      types_[bases_.emplace_back(list.ppMetricNames[i])] = type;
  }
  return bases_;
}

MetricInfo ChipCatalog::describe(const std::string& metric) {
  base_names();
  const auto name = mentions(metric, ".") ? metric : metric + usual_suffixes.at(types_.at(metric));
  auto properties =
      GPUBENCH_CUPTI_PARAMS_UP_TO(CUpti_Profiler_Host_GetMetricProperties_Params, metricType);
  properties.pHostObject = host_.get();
  properties.pMetricName = name.c_str();
  GPUBENCH_CUPTI(cuptiProfilerHostGetMetricProperties).attempt(&properties);
  const auto text = [](const char* words) { return words == nullptr ? "" : trim(words); };
  return {name, text(properties.pDescription),
          mentions(name, ".pct") ? "percent" : text(properties.pDimUnit)};
}

std::string ChipCatalog::suggest(const std::string& metric) {
  const auto typed_base = metric.substr(0, metric.find('.'));
  const auto base = closest(typed_base, base_names());
  if (base.empty()) return {};

  auto list = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetSubMetrics_Params);
  list.pHostObject = host_.get();
  list.metricType = static_cast<CUpti_MetricType>(types_[base]);
  list.pMetricName = base.c_str();
  auto suffix = metric.substr(typed_base.size());
  // The CUPTI of CUDA 12.8 refuses this call, and then a suffix can only be tried.
  if (GPUBENCH_CUPTI(cuptiProfilerHostGetSubMetrics).attempt(&list) == CUPTI_SUCCESS) {
    suffix = closest(suffix, {list.ppSubMetrics, list.ppSubMetrics + list.numOfSubmetrics});
  } else if (!passes({base + suffix})) {
    suffix.clear();
  }

  return base + (suffix.empty() ? usual_suffixes.at(types_[base]) : suffix);
}

std::vector<double> ChipCatalog::evaluate(const Image& data, const Strings& metrics,
                                          std::size_t range) {
  auto info = GPUBENCH_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params);
  info.pCounterDataImage = data.data();
  info.counterDataImageSize = data.size();
  GPUBENCH_CUPTI(cuptiRangeProfilerGetCounterDataInfo)(CounterFault::collection, &info);
  // Evaluating a range that is not there crashes.
  if (info.numTotalRanges <= range)
    throw counters::CounterError(
        CounterFault::collection,
        "the profiler recorded no range; stop any other profiler of this GPU");
  auto names = c_strings(metrics);
  std::vector<double> values(names.size());
  auto evaluation = GPUBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params);
  evaluation.pHostObject = host_.get();
  evaluation.pCounterDataImage = data.data();
  evaluation.counterDataImageSize = data.size();
  evaluation.rangeIndex = range;
  evaluation.ppMetricNames = names.data();
  evaluation.numMetrics = names.size();
  evaluation.pMetricValues = values.data();
  GPUBENCH_CUPTI(cuptiProfilerHostEvaluateToGpuValues)(CounterFault::collection, &evaluation);
  return values;
}

std::unique_ptr<counters::Catalog> open_catalog(const std::string& chip) {
  return std::make_unique<ChipCatalog>(chip);
}

}  // namespace gpubench::cupti
