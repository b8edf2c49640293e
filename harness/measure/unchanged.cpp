#include "measure/unchanged.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <set>

#include "compile/digest.hpp"
#include "judge/judge.hpp"

#include "util/environment.hpp"

namespace gpubench::measure {
namespace {

/// The variables by which the driver, NVIDIA's libraries and the host's runtimes can be told to
/// work otherwise.
Strings tuning_variables() {
  Strings found;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string entry = *each;
    const auto starts = [&](const char* start) { return entry.starts_with(start); };
    if (std::ranges::any_of(std::array{"CUDA_", "CUBLAS", "CUDNN", "CUFFT", "CUSOLVER", "CUSPARSE",
                                       "CUTENSOR", "NCCL_", "NVIDIA_TF32", "OMP_", "GOMP_",
                                       "MALLOC_", "GLIBC_", "LD_PRELOAD", "LD_LIBRARY_PATH"},
                            starts) &&
        !starts("CUDA_VISIBLE_DEVICES="))
      found.push_back(entry);
  }
  std::ranges::sort(found);
  return found;
}

bool is_as_measured(const CasePair& sides) {
  const auto& now = sides.now->result();
  return now.status == Status::ok && sides.old != nullptr && sides.old->status == Status::ok &&
         !now.fingerprint.empty() && now.fingerprint == sides.old->fingerprint;
}

}  // namespace

std::string fingerprint_of(const Case& bench, const Built& built, const DeviceInfo& device) {
  if (built.fingerprint.empty()) return {};
  const auto& timing = bench.timing;
  Strings parts{built.fingerprint, program_version(), device.key, device.driver, device.toolkit};
  parts.push_back(fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {} {}", name_of(timing.method), name_of(timing.cache),
      name_of(timing.pace), name_of(timing.restore), timing.restore_is_explicit,
      timing.chunk.value_or(0), timing.samples.value_or(0), timing.warmup_ns.value_or(-1),
      timing.timeout_ns, bench.data.seed, bench.work.bytes, bench.work.flops, bench.work.items));
  parts.push_back(fmt::format("{} {} {}", device.sm_count, device.l2_bytes, device.peak_gib_s));
  for (const auto& metric : bench.metrics) append(parts, {metric.name, metric.definition});
  append(parts, tuning_variables());
  return compile::digest_all(parts);
}

void leave_unchanged(const std::vector<CasePair>& pairs, const Results& run) {
  std::set<const CaseRun*> timed;
  for (const auto& sides : pairs) {
    if (sides.is_extra) continue;
    if (!is_as_measured(sides) ||
        !judge::can_judge_unchanged(sides.now->result(), *sides.old, run, sides.paired != nullptr))
      timed.insert({sides.now, sides.now->reference()});
  }
  for (const auto& sides : pairs) {
    if (timed.contains(sides.now)) continue;
    for (auto* side : {sides.now, sides.paired}) {
      if (side == nullptr || side->result().status != Status::ok) continue;
      side->result().not_timed = true;
      side->set_timed(true);
    }
  }
}

}  // namespace gpubench::measure
