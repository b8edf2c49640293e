#pragma once

#include "model/counter_sets.hpp"
#include "model/results.hpp"

// Private to this folder.

namespace gpubench::diagnose {

/// One kind of global access.
struct Access {
  const char* word;
  const char* sectors;
  const char* requests;
  const char* used_pct;
};
inline constexpr std::array accesses{
    Access{"load", counter::load_sectors, counter::load_requests, counter::load_used_pct},
    Access{"store", counter::store_sectors, counter::store_requests, counter::store_used_pct}};

/// A timed case's counters, and the share of its time that an amount of each kind of work takes.
/// A counter that is absent reads NaN, so that every comparison with it is false.
class Readings {
 public:
  Readings(const CaseResult& measured, const DeviceInfo& gpu);

  double operator[](const std::string& metric) const;
  double sectors_per_request(const Access& access) const;
  double threads_per_warp() const;
  double local_sectors() const;
  /// Of the main launch if that is known, else as counted.
  double blocks() const;
  /// False only if the kernel is known to have none; the wavefronts count other instructions too.
  bool uses_shared_memory() const;
  double dram_bytes() const;
  double sm_cycles() const;
  /// Percent of the warps' time, by stall reason.
  Metrics stalls() const;
  /// Percent of each unit's peak. Those that were not read are worked out from other counters, as
  /// far as they can be.
  Metrics units() const;

  /// A bank conflict takes one of an SM's cycles, and so, about, does a sector from L2.
  double share_of_cycles(double cycles) const { return cycles / sm_cycles(); }
  /// Each of an SM's four schedulers issues one instruction a cycle.
  double share_of_instructions(double count) const { return share_of_cycles(count / 4); }
  double share_of_dram(double bytes) const;

  const CaseResult& result;
  const DeviceInfo& device;
  Metrics metrics;
  double time_ns;
  double mhz;
  std::optional<Occupancy> occupancy;
};

/// Findings, which are ranked by their share of the time.
class Findings {
 public:
  /// Gives the largest finding of these kinds a further share; false if there is none.
  bool credit(const Strings& kinds, double share);
  bool has_any(const Strings& kinds) const;
  explicit Findings(double least_share) : least_share_(least_share) {}
  /// Keeps a finding unless its share is too small, or NaN.
  void add(const std::string& kind, double share, const std::string& measured,
           const std::string& fix);
  std::vector<Finding> ranked() &&;

 private:
  double least_share_;
  std::vector<Finding> found_;
};

/// The fixes that a case's counters call for.
std::vector<Finding> fixes_for(const Readings& read, Bound bound);
/// None without both FLOPs and bytes.
std::optional<Roofline> roofline_of(const Readings& read);
/// The share of new time from which a regression must have a cause, or say that none was found.
inline constexpr double large_share = 0.08;
/// The few causes that the counters show, largest first.
std::vector<Finding> counter_causes(const Readings& old, const Readings& now);
/// Adds what changed in the kernels, copies and memsets of an operation, and between them.
void add_makeup_causes(const CaseResult& old, const CaseResult& now, std::vector<Finding>& causes);
/// The lines of the suspect kernel that lost most time; only the kernel if it has none.
std::vector<Place> places_of(const Readings& old, const Readings& now,
                             const std::vector<Finding>& causes);

/// The few counters that changed most.
std::vector<Move> largest_moves(const Readings& old, const Readings& now);

}  // namespace gpubench::diagnose
