#pragma once

#include "model/job.hpp"
#include "worker/device.hpp"
#include "worker/instance.hpp"

namespace gpubench::worker {

/// Opens the catalogue of a chip's counters.
using CatalogSource = std::unique_ptr<counters::Catalog> (*)(const std::string& chip);

/// Does one task; a fault of the case becomes its status.
TaskResult run_task(
    Device& device, CatalogSource open_catalog, const Task& task,
    const StepListener& on_step = [](double /*ns*/) {});

}  // namespace gpubench::worker
