#pragma once

#include "model/profile.hpp"

namespace gpubench::report {

/// Telemetry as it comes, a line for each GPU and moment.
struct SampleLines {
  enum class Form { text, csv, json };
  Form form;
  Strings gpus;
  Strings columns;

  std::string heading() const;
  std::string lines(const std::vector<GpuSample>& samples) const;
};

/// A sensor's reading, for a person.
std::string format_reading(const std::string& name, double value);

}  // namespace gpubench::report
