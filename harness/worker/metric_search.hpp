#pragma once

#include "core/job.hpp"
#include "worker/profiler.hpp"

namespace gpubench::worker {

/// The chip's metrics whose name, or else description, holds every word; `*` stands for anything.
/// With no words, those of the built-in sets. Only the first hundred have their passes.
std::vector<MetricInfo> search_metrics(Catalog& catalog, const std::string& words);

}  // namespace gpubench::worker
