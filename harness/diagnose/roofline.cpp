#include <cmath>

#include "diagnose/readings.hpp"
#include "model/architecture.hpp"

namespace gpubench::diagnose {
namespace {

/// Plain code sends a few instructions to the tensor pipe too.
constexpr double least_tensor_pct = 10;

/// Of the instructions that start with one of these letters.
double counted_flops(const Readings& read, std::string_view precisions) {
  double flops = 0;
  for (const auto& instruction : counter::floating_point_instructions()) {
    if (mentions(precisions, instruction.substr(0, 1)))
      flops += read[counter::executed(instruction)] * (instruction.ends_with("fma") ? 2 : 1);
  }
  return flops;
}

}  // namespace

std::optional<Roofline> roofline_of(const Readings& read) {
  const auto* sm = architecture_of(read.device.cc);
  if (sm == nullptr) return std::nullopt;
  const auto work = read.result.work.value_or(Work{});
  const bool tensor = read[counter::tensor_pct] > least_tensor_pct;
  const bool fp64 = !tensor && counted_flops(read, "d") > counted_flops(read, "fh");
  // The compiler sets registers with half-precision instructions, so those alone prove no
  // arithmetic.
  const bool computes = tensor || counted_flops(read, "fd") > 0;
  const double flops = work.flops > 0 ? work.flops : computes ? counted_flops(read, "fdh") : 0;
  const double bytes = work.bytes > 0 ? work.bytes : read.dram_bytes();
  const double peak = (tensor ? sm->tensor_flops
                       : fp64 ? sm->fp64_flops
                              : sm->fp32_flops) *
                      read.sm_cycles() / read.time_ns;
  const double balance = peak * second / (read.device.peak_gib_s * gibibyte);
  for (const double figure : {flops, bytes, balance}) {
    if (!std::isfinite(figure) || figure <= 0) return std::nullopt;
  }
  return Roofline{round_digits(flops / bytes, 4),
                  round_digits(flops / read.time_ns / 1000, 4),
                  round_digits(peak / 1000, 4),
                  round_digits(balance, 4),
                  tensor ? "16-bit tensor"
                  : fp64 ? "FP64"
                         : "FP32",
                  work.flops <= 0,
                  work.flops <= 0 && tensor};
}

}  // namespace gpubench::diagnose
