#include "report/samples.hpp"

#include <fmt/core.h>

#include "report/json.hpp"
#include "report/renderers.hpp"
#include "util/quantities.hpp"

namespace gpubench::report {
namespace {

struct Column {
  const char* reading;
  const char* heading;
  int width;
};
constexpr auto live_columns = std::to_array<Column>({{"gpu_util_pct", "GPU", 4},
                                                     {"memory_util_pct", "mem", 4},
                                                     {"memory_used_bytes", "used", 10},
                                                     {"temperature_c", "temp", 5},
                                                     {"power_w", "power", 6},
                                                     {"energy_j", "energy", 8},
                                                     {"graphics_mhz", "clock", 9},
                                                     {"memory_mhz", "mem clock", 9},
                                                     {"pcie_tx_bytes_s", "PCIe out", 12},
                                                     {"pcie_rx_bytes_s", "PCIe in", 12}});

std::string live_line(const GpuSample& sample) {
  auto line = fmt::format("{:>7.1f} {:>3}", sample.time_s, sample.gpu);
  for (const auto& [reading, heading, width] : live_columns)
    line += fmt::format(
        " {:>{}}",
        sample.values.contains(reading) ? format_reading(reading, sample.values.at(reading)) : "-",
        width);
  for (const auto& [name, value] : sample.values) {
    if (name.ends_with("_throttled") && value > 0) line += "  " + name;
    if ((name.starts_with("nvlink") || name.starts_with("xgmi")) && name.ends_with("bytes_s") &&
        value > 0)
      line += fmt::format("  {} {}", name.substr(0, name.size() - 8), format_reading(name, value));
  }
  return line;
}

}  // namespace

std::string format_reading(const std::string& name, double value) {
  if (name.ends_with("bytes_s")) return format_bytes(value) + "/s";
  if (name.ends_with("bytes")) return format_bytes(value);
  if (name.ends_with("_throttled")) return value > 0 ? "yes" : "no";
  for (const auto& [suffix, unit] :
       {std::pair{"_pct", "%"}, {"_c", " C"}, {"_w", " W"}, {"_j", " J"}, {"_mhz", " MHz"}}) {
    if (name.ends_with(suffix)) return fmt::format("{:.0f}{}", value, unit);
  }
  return format_count(value);
}

std::string SampleLines::heading() const {
  if (form == Form::json) return {};
  if (form == Form::csv) return "time_s,gpu,name," + join(columns, ",") + "\n";
  std::string text;
  for (std::size_t i = 0; i < gpus.size(); ++i)
    text += fmt::format("GPU {}: {}\n", i, printable(gpus[i]));
  text += "seconds   #";
  for (const auto& column : live_columns)
    text += fmt::format(" {:>{}}", column.heading, column.width);
  return text + "\n";
}

std::string SampleLines::lines(const std::vector<GpuSample>& samples) const {
  std::string text;
  for (const auto& sample : samples) {
    if (form == Form::text) {
      text += live_line(sample);
    } else if (form == Form::csv) {
      text += fmt::format("{},{},{}", sample.time_s, sample.gpu, csv_text(gpus.at(sample.gpu)));
      for (const auto& name : columns)
        text += sample.values.contains(name) ? fmt::format(",{}", sample.values.at(name)) : ",";
    } else {
      Json line{
          {"time_s", sample.time_s}, {"gpu", sample.gpu}, {"name", printable(gpus.at(sample.gpu))}};
      for (const auto& [name, value] : sample.values) line[name] = value;
      text += line.dump();
    }
    text += "\n";
  }
  return text;
}

}  // namespace gpubench::report
