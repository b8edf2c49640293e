#include <cupti_sass_metrics.h>

#include "cupti/library.hpp"
#include "cupti/range_profiler.hpp"
#include "inject/probe.hpp"

namespace gpubench::inject {
namespace {

constexpr auto instruction_counters = std::to_array<std::pair<const char*, const char*>>({
    {"executed", "smsp__sass_inst_executed"},
    {"threads", "smsp__sass_thread_inst_executed"},
    {"sectors", "smsp__sass_sectors_mem_global"},
    {"ideal_sectors", "smsp__sass_sectors_mem_global_ideal"},
    {"wavefronts", "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared"},
    {"ideal_wavefronts", "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal"},
});

/// CUPTI reports only the first kernel that it patches, so a process gets one pick.
class SassProbe final : public Probe {
 public:
  explicit SassProbe(const Target& target) : target_(target) {
    const auto chip = cupti::start_profiling(target.device);
    std::vector<CUpti_SassMetrics_Config> chosen;
    for (const auto& [word, metric] : instruction_counters) {
      auto properties = GPUBENCH_CUPTI_PARAMS(CUpti_SassMetrics_GetProperties_Params);
      properties.pChipName = chip.c_str();
      properties.pMetricName = metric;
      if (GPUBENCH_CUPTI(cuptiSassMetricsGetProperties).attempt(&properties) != CUPTI_SUCCESS)
        continue;
      chosen.push_back({properties.metric.metricId, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
      words_[properties.metric.metricId] = word;
    }
    auto config = GPUBENCH_CUPTI_PARAMS(CUpti_SassMetricsSetConfig_Params);
    config.numOfMetricConfig = chosen.size();
    config.pConfigs = chosen.data();
    config.deviceIndex = static_cast<std::uint32_t>(target.device);
    GPUBENCH_CUPTI(cuptiSassMetricsSetConfig)(CounterFault::profiler, &config);
  }

  void before(std::size_t /*pick*/) override {
    auto enable = GPUBENCH_CUPTI_PARAMS(CUpti_SassMetricsEnable_Params);
    enable.ctx = target_.context;
    enable.enableLazyPatching = 1;
    GPUBENCH_CUPTI(cuptiSassMetricsEnable)(CounterFault::profiler, &enable);
  }

  ProbeResult after(std::size_t pick) override {
    auto size = GPUBENCH_CUPTI_PARAMS(CUpti_SassMetricsGetDataProperties_Params);
    size.ctx = target_.context;
    GPUBENCH_CUPTI(cuptiSassMetricsGetDataProperties)(CounterFault::collection, &size);
    std::vector<CUpti_SassMetrics_Data> records(size.numOfPatchedInstructionRecords);
    std::vector<CUpti_SassMetrics_InstanceValue> values(records.size() * size.numOfInstances);
    for (std::size_t i = 0; i < records.size(); ++i)
      records[i] = {.structSize = sizeof(CUpti_SassMetrics_Data),
                    .pInstanceValues = &values[i * size.numOfInstances]};
    auto flush = GPUBENCH_CUPTI_PARAMS(CUpti_SassMetricsFlushData_Params);
    flush.ctx = target_.context;
    flush.numOfPatchedInstructionRecords = records.size();
    flush.numOfInstances = size.numOfInstances;
    flush.pMetricsData = records.data();
    if (!records.empty())
      GPUBENCH_CUPTI(cuptiSassMetricsFlushData)(CounterFault::collection, &flush);

    const auto& symbol = target_.session.request.picks[pick].symbol;
    std::map<CodeAddress, Metrics> counts;
    std::uint32_t checksum = 0;
    ProbeResult probed;
    for (const auto& record : records) {
      if (record.functionName == nullptr) continue;
      const CodeAddress address{callee_of(record.functionName, symbol), record.pcOffset};
      if (address.callee.empty()) checksum = record.cubinCrc;
      for (std::size_t i = 0; i < size.numOfInstances; ++i) {
        const auto& [id, value] = record.pInstanceValues[i];
        if (value > 0 && words_.contains(id))
          counts[address][words_[id]] += static_cast<double>(value);
      }
    }
    for (const auto& [address, counted] : counts)
      probed.instructions.push_back(
          {.offset = address.offset, .counts = counted, .callee = address.callee});
    target_.cubins.annotate(checksum, symbol, target_.session, probed);
    auto disable = GPUBENCH_CUPTI_PARAMS(CUpti_SassMetricsDisable_Params);
    disable.ctx = target_.context;
    GPUBENCH_CUPTI(cuptiSassMetricsDisable).attempt(&disable);
    return probed;
  }

 private:
  Target target_;
  std::map<std::uint64_t, std::string> words_;
};

}  // namespace

std::unique_ptr<Probe> make_sass_probe(const Target& target) {
  return std::make_unique<SassProbe>(target);
}

}  // namespace gpubench::inject
