#pragma once

#include "counters/profiler.hpp"
#include "model/job.hpp"

namespace gpubench::counters {

/// The chip's metrics whose name, or else description, holds every word; `*` stands for anything.
/// With no words, those of the built-in sets. Only the first hundred have their passes.
std::vector<MetricInfo> search_metrics(Catalog& catalog, const std::string& words);

}  // namespace gpubench::counters
