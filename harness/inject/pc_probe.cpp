#include <cupti_pcsampling.h>

#include "cupti/library.hpp"
#include "inject/probe.hpp"

namespace gpubench::inject {
namespace {

/// Room for the samples of many instructions.
class SampleBuffer {
 public:
  explicit SampleBuffer(std::size_t reasons) : reasons_(capacity * reasons), pcs_(capacity) {
    for (std::size_t i = 0; i < capacity; ++i)
      pcs_[i] = {.size = sizeof(CUpti_PCSamplingPCData), .stallReason = &reasons_[i * reasons]};
    data = {.size = sizeof data, .collectNumPcs = capacity, .pPcData = pcs_.data()};
  }

  CUpti_PCSamplingData data{};

 private:
  static constexpr std::size_t capacity = 4096;
  std::vector<CUpti_PCSamplingStallReason> reasons_;
  std::vector<CUpti_PCSamplingPCData> pcs_;
};

class PcProbe final : public Probe {
 public:
  explicit PcProbe(const Target& target)
      : target_(target), indices_(enable()), configured_(indices_.size()), read_(indices_.size()) {
    std::array<CUpti_PCSamplingConfigurationInfo, 5> settings{{
        {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD,
         .attributeData = {.samplingPeriodData = {period_exponent}}},
        {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE,
         .attributeData = {.collectionModeData = {CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS}}},
        {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL,
         .attributeData = {.enableStartStopControlData = {1}}},
        {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON,
         .attributeData = {.stallReasonData = {indices_.size(), indices_.data()}}},
        {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER,
         .attributeData = {.samplingDataBufferData = {&configured_.data}}},
    }};
    CUpti_PCSamplingConfigurationInfoParams configuration{
        CUpti_PCSamplingConfigurationInfoParamsSize, nullptr, target_.context, settings.size(),
        settings.data()};
    GPUBENCH_CUPTI(cuptiPCSamplingSetConfigurationAttribute)(CounterFault::profiler,
                                                             &configuration);
  }

  void before(std::size_t /*pick*/) override {
    CUpti_PCSamplingStartParams start{CUpti_PCSamplingStartParamsSize, nullptr, target_.context};
    GPUBENCH_CUPTI(cuptiPCSamplingStart)(CounterFault::profiler, &start);
  }

  ProbeResult after(std::size_t pick) override {
    CUpti_PCSamplingStopParams stop{CUpti_PCSamplingStopParamsSize, nullptr, target_.context};
    GPUBENCH_CUPTI(cuptiPCSamplingStop)(CounterFault::collection, &stop);
    const auto& symbol = target_.session.request.picks[pick].symbol;
    ProbeResult probed;
    std::uint64_t checksum = 0;
    do {
      CUpti_PCSamplingGetDataParams get{CUpti_PCSamplingGetDataParamsSize, nullptr, target_.context,
                                        &read_.data};
      GPUBENCH_CUPTI(cuptiPCSamplingGetData)(CounterFault::collection, &get);
      for (std::size_t i = 0; i < read_.data.totalNumPcs; ++i) {
        const auto& pc = read_.data.pPcData[i];
        if (pc.functionName == nullptr) continue;
        auto& instruction = probed.instructions.emplace_back(instruction_of(pc));
        instruction.callee = callee_of(pc.functionName, symbol);
        // A kernel that does little but call may get no sample of its own.
        if (instruction.callee.empty() || checksum == 0) checksum = pc.cubinCrc;
      }
    } while (read_.data.remainingNumPcs > 0 && read_.data.totalNumPcs > 0);
    target_.cubins.annotate(static_cast<std::uint32_t>(checksum), symbol, target_.session, probed);
    return probed;
  }

 private:
  /// A sample every 2^11 cycles; far more often, most are dropped.
  static constexpr std::uint32_t period_exponent = 11;

  /// Returns the indices of the stall reasons.
  std::vector<std::uint32_t> enable() {
    CUpti_PCSamplingEnableParams enable{CUpti_PCSamplingEnableParamsSize, nullptr, target_.context};
    GPUBENCH_CUPTI(cuptiPCSamplingEnable)(CounterFault::profiler, &enable);
    std::size_t count = 0;
    CUpti_PCSamplingGetNumStallReasonsParams size{CUpti_PCSamplingGetNumStallReasonsParamsSize,
                                                  nullptr, target_.context, &count};
    GPUBENCH_CUPTI(cuptiPCSamplingGetNumStallReasons)(CounterFault::profiler, &size);
    std::vector<std::uint32_t> indices(count);
    std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> names(count);
    std::vector<char*> places;
    for (auto& name : names) places.push_back(name.data());
    CUpti_PCSamplingGetStallReasonsParams list{CUpti_PCSamplingGetStallReasonsParamsSize,
                                               nullptr,
                                               target_.context,
                                               count,
                                               indices.data(),
                                               places.data()};
    GPUBENCH_CUPTI(cuptiPCSamplingGetStallReasons)(CounterFault::profiler, &list);
    // The other entries are bookkeeping, or count the same samples again.
    constexpr std::string_view prefix = "smsp__pcsamp_warps_issue_stalled_";
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view name = places[i];
      if (name.starts_with(prefix) && !name.ends_with("_not_issued"))
        reasons_[indices[i]] = name.substr(prefix.size());
    }
    return indices;
  }

  Instruction instruction_of(const CUpti_PCSamplingPCData& pc) const {
    Instruction instruction{static_cast<std::int64_t>(pc.pcOffset)};
    for (std::size_t i = 0; i < pc.stallReasonCount; ++i) {
      const auto reason =
          reasons_.find(std::uint32_t{pc.stallReason[i].pcSamplingStallReasonIndex});
      if (reason != reasons_.end() && pc.stallReason[i].samples > 0)
        instruction.stalls[reason->second] += pc.stallReason[i].samples;
    }
    return instruction;
  }

  Target target_;
  std::map<std::uint32_t, std::string> reasons_;
  std::vector<std::uint32_t> indices_;
  SampleBuffer configured_;
  SampleBuffer read_;
};

}  // namespace

std::unique_ptr<Probe> make_pc_probe(const Target& target) {
  return std::make_unique<PcProbe>(target);
}

}  // namespace gpubench::inject
