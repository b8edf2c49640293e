#include "diagnose/readings.hpp"

#include <algorithm>
#include <cmath>

#include "diagnose/occupancy.hpp"
#include "stats/summary.hpp"

namespace gpubench::diagnose {

Readings::Readings(const CaseResult& measured, const DeviceInfo& gpu)
    : result(measured),
      device(gpu),
      metrics(measured.metrics),
      time_ns(measured.timing.value().time_ns),
      occupancy(occupancy_of(measured, gpu.cc)) {
  metrics.insert(measured.evidence.begin(), measured.evidence.end());
  const auto& clocks = measured.timing->rounds_mhz;
  mhz = clocks.empty() ? (*this)[counter::clock_hz] / 1e6 : stats::median(clocks);
  if (occupancy && metrics.contains(counter::occupancy_pct))
    occupancy->achieved_pct = metrics[counter::occupancy_pct];
}

double Readings::operator[](const std::string& metric) const {
  const auto found = metrics.find(metric);
  return found == metrics.end() ? std::nan("") : found->second;
}

double Readings::sectors_per_request(const Access& access) const {
  return (*this)[access.sectors] / (*this)[access.requests];
}

double Readings::threads_per_warp() const {
  return (*this)[counter::thread_instructions] / (*this)[counter::instructions];
}

double Readings::local_sectors() const {
  return (*this)[counter::local_load_sectors] + (*this)[counter::local_store_sectors];
}

double Readings::blocks() const {
  const auto& code = result.code;
  return code && code->main ? static_cast<double>(volume_of(code->main->grid))
                            : (*this)[counter::blocks];
}

bool Readings::uses_shared_memory() const {
  const auto& code = result.code;
  return !code || !code->main || code->kernels.size() > 1 ||
         code->main->static_shared_bytes + code->main->dynamic_shared_bytes > 0;
}

double Readings::dram_bytes() const {
  return (*this)[counter::dram_read] + (*this)[counter::dram_written];
}

double Readings::sm_cycles() const {
  return time_ns * mhz / 1000 * static_cast<double>(device.sm_count);
}

double Readings::share_of_dram(double bytes) const {
  return bytes / (device.peak_gib_s * gibibyte * time_ns / second);
}

Metrics Readings::stalls() const {
  const auto ends = split(counter::stalls, '*');
  Metrics shares;
  double total = 0;
  for (const auto& [name, value] : metrics) {
    if (!glob_match(counter::stalls, name)) continue;
    shares[name.substr(ends[0].size(), name.size() - ends[0].size() - ends[1].size())] = value;
    total += value;
  }
  if (total <= 0) return {};
  for (auto& [reason, value] : shares) value *= 100 / total;
  return shares;
}

void Findings::add(const std::string& kind, double share, const std::string& measured,
                   const std::string& fix) {
  if (std::isfinite(share) && share >= least_share_)
    found_.push_back({kind, measured, fix, 100 * share});
}

std::vector<Finding> Findings::ranked() && {
  std::ranges::stable_sort(found_, std::greater{}, &Finding::share_pct);
  for (auto& finding : found_)
    finding.share_pct = round_digits(std::min(finding.share_pct, 99.0), 2);
  return std::move(found_);
}

bool Findings::credit(const Strings& kinds, double share) {
  Finding* largest = nullptr;
  for (auto& finding : found_) {
    if (contains(kinds, finding.kind) &&
        (largest == nullptr || finding.share_pct > largest->share_pct))
      largest = &finding;
  }
  if (largest != nullptr) largest->share_pct += 100 * std::fmax(share, 0);
  return largest != nullptr;
}

}  // namespace gpubench::diagnose
