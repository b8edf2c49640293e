#pragma once

#include "model/results.hpp"

namespace gpubench::judge {

/// What shows that a case does less work than it did, so that a time which is no longer proves
/// nothing; empty if nothing does.
std::string less_work(const CaseResult& old, const CaseResult& now, const DeviceInfo& device,
                      double accepted_pct);

}  // namespace gpubench::judge
