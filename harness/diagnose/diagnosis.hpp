#pragma once

#include "core/results.hpp"

namespace gpubench::diagnose {

/// What bounds a case, and what to do about it; none without the counters of the `default` set.
std::optional<Diagnosis> diagnosis_of(const CaseResult& result, const DeviceInfo& device);
/// Gives a regression's verdict its likely causes, and the counters that moved most.
void explain(const CaseResult& old, const CaseResult& now, const DeviceInfo& device,
             Verdict& verdict);

}  // namespace gpubench::diagnose
