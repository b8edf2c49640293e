#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <ranges>

#include "diagnose/listing.hpp"
#include "diagnose/readings.hpp"

// A warp stalls where it needs a result, which is often lines after the slow instruction. So a
// cause is placed by the counts that measure it, and samples place the rest.

namespace gpubench::diagnose {
namespace {

constexpr std::size_t most_places = 3;

/// How much of a cause a line has: `count` beyond its ideal, on a line with one of the opcodes.
/// With no count, it is how often those were executed.
struct Marker {
  const char* causes;
  const char* opcodes;
  const char* count = "";
  bool excess = false;
};

constexpr const char* loads = "LDG LD LDGSTS";
constexpr const char* stores = "STG ST";
constexpr auto markers = std::to_array<Marker>({
    {"strided_loads", loads, "sectors", true},
    {"strided_stores", stores, "sectors", true},
    {"more_loads cache_misses", loads, "sectors"},
    {"more_stores", stores, "sectors"},
    {"narrow_loads", loads},
    {"narrow_stores", stores},
    {"host_memory busy_dram busy_l2", "", "sectors"},
    {"bank_conflicts", "", "wavefronts", true},
    {"more_shared", "", "wavefronts"},
    {"divergence", "", "executed", true},
    {"more_instructions tensor_cores_lost busy_issue", "", "executed"},
    {"spills", "LDL STL"},
    {"atomics", "ATOM ATOMG RED REDG"},
    {"shared_atomics", "ATOMS"},
    {"fp64", "DADD DMUL DFMA DSETP F2F"},
    {"special_functions", "MUFU I2F F2I F2F FRND"},
    {"busy_constant_cache stall_imc_miss", "LDC"},
    {"busy_texture", "TEX TLD TLD4 SULD SUST"},
    {"stall_barrier", "BAR"},
    {"stall_membar", "MEMBAR FENCE"},
    {"stall_sleeping", "NANOSLEEP"},
});

using Lines = std::vector<SourceLine>;
using Measure = std::function<double(const SourceLine&)>;

double value_in(const Metrics& metrics, const std::string& name) {
  const auto found = metrics.find(name);
  return found == metrics.end() ? 0 : found->second;
}

Measure measure_of(const Marker& marker, const Lines& lines) {
  auto executed = [opcodes = split(marker.opcodes, ' ')](const SourceLine& line) {
    double sum = 0;
    for (const auto& opcode : opcodes) sum += value_in(line.counts, opcode);
    return sum;
  };
  const std::string count = marker.count;
  if (count.empty()) return executed;
  // Without nvdisasm no opcode is known.
  const bool any_line = std::ranges::max(lines | std::views::transform(executed)) == 0;
  return [=, excess = marker.excess](const SourceLine& line) {
    if (!any_line && executed(line) == 0) return 0.0;
    return std::max(
        value_in(line.counts, count) - (excess ? value_in(line.counts, "ideal_" + count) : 0), 0.0);
  };
}

/// Lines move, so they are matched by what they say. Those that say the same are pooled.
std::string key_of(const SourceLine& line) {
  return line.text.empty() ? place_of(line) : line.text;
}

/// For each line, how much more of something it has than it had.
std::vector<double> growth_of(const Lines& old, const Measure& was, const Lines& now,
                              const Measure& is) {
  Metrics before;
  Metrics after;
  for (const auto& line : old) before[key_of(line)] += was(line);
  for (const auto& line : now) after[key_of(line)] += is(line);
  std::vector<double> growth;
  for (const auto& line : now)
    growth.push_back(is(line) * std::fmax(1 - before[key_of(line)] / after[key_of(line)], 0));
  return growth;
}

/// The nanoseconds of an operation that a line of its suspect kernel takes. A function that was
/// compiled apart may get no samples, so a line with none has its share of what was counted.
Measure line_times(const Readings& read) {
  const auto& listing = read.result.suspect.value();
  double ns = read.time_ns;
  const auto& code = read.result.code;
  for (const auto& each :
       code ? code->makeup.value_or(Makeup{}).ingredients : std::vector<Ingredient>{}) {
    if (each.name == listing.kernel && each.time_ns > 0) ns = std::min(ns, each.time_ns);
  }
  double cycles = 0;
  double unsampled = 0;
  for (const auto& line : listing.lines) {
    cycles += cycles_of(line.counts);
    if (line.stalls.empty()) unsampled += cycles_of(line.counts);
  }
  const double ns_of_cycle = ns / std::max(cycles, 1.0);
  const double ns_of_sample =
      (ns - ns_of_cycle * unsampled) / std::max(samples_in(listing.lines), 1.0);
  return [=](const SourceLine& line) {
    return line.stalls.empty() ? ns_of_cycle * cycles_of(line.counts)
                               : ns_of_sample * sum_of(line.stalls);
  };
}

class PlaceFinder {
 public:
  PlaceFinder(const Readings& old, const Readings& now)
      : old_(old),
        now_(now),
        lines_(now.result.suspect.value().lines),
        is_paired_(old.result.suspect && !old.result.suspect->lines.empty()) {}

  std::vector<Place> places(const std::vector<Finding>& causes) const {
    const auto sampled = sampled_shares();
    std::vector<double> counted(lines_.size());
    auto rank = sampled;
    for (const auto& cause : causes) {
      const auto parts = parts_of(cause.kind);
      for (std::size_t i = 0; i < parts.size(); ++i) {
        counted[i] += parts[i] * cause.share_pct / 100;
        // The line with most of the first cause goes before any that only waits for it.
        rank[i] += parts[i] * (&cause == causes.data() ? 2 * added() : cause.share_pct / 100);
      }
    }
    std::vector<std::size_t> order(lines_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return rank[i]; });
    std::vector<Place> found;
    for (const auto i : order) {
      if (found.size() == most_places || !(rank[i] > rank[order[0]] / 20)) break;
      // A function with no line information has gained more than all the lines that remain.
      if (lines_[i].line == 0) break;
      const double share = std::min(std::max(sampled[i], counted[i]), added());
      found.push_back({now_.result.suspect->kernel, lines_[i].file, lines_[i].line, lines_[i].text,
                       round_digits(100 * share, 2)});
    }
    return found;
  }

 private:
  /// The share of today's time that is new. A gate on a counter can fail with none.
  double added() const { return std::max(1 - old_.time_ns / now_.time_ns, 0.001); }

  /// For each line, the share of today's time that its samples have gained.
  std::vector<double> sampled_shares() const {
    const auto share_in = [&](const Readings& side) -> Measure {
      return [ns_of = line_times(side), all = now_.time_ns](const SourceLine& line) {
        return ns_of(line) / all;
      };
    };
    if (is_paired_)
      return growth_of(old_.result.suspect->lines, share_in(old_), lines_, share_in(now_));
    // A baseline has no samples, but it has the time of each stall reason.
    Metrics new_part;
    const auto before = old_.stalls();
    for (const auto& [reason, pct] : before.empty() ? before : now_.stalls())
      new_part[reason] = std::fmax(1 - value_in(before, reason) * (1 - added()) / pct, 0);
    const auto share_of = share_in(now_);
    std::vector<double> shares;
    for (const auto& line : lines_) {
      double gained = 0;
      const auto stalls = line.stalls.empty() ? Metrics{{"unknown", 1}} : line.stalls;
      for (const auto& [reason, samples] : stalls) {
        const auto part = new_part.find(reason);
        gained += samples * (line.edited ? 1 : part == new_part.end() ? added() : part->second);
      }
      shares.push_back(share_of(line) * gained / std::max(sum_of(stalls), 1.0));
    }
    return shares;
  }

  /// For each line, its part of a cause; empty if no count tells.
  std::vector<double> parts_of(const std::string& cause) const {
    constexpr double edited_weight = 4;
    const auto* marker = std::ranges::find_if(
        markers, [&](const Marker& each) { return contains(split(each.causes, ' '), cause); });
    if (marker == markers.end()) return {};
    const auto is = measure_of(*marker, lines_);
    std::vector<double> parts;
    if (is_paired_) {
      const auto& old = old_.result.suspect->lines;
      parts = growth_of(old, measure_of(*marker, old), lines_, is);
    } else {
      for (const auto& line : lines_) parts.push_back(is(line) * (line.edited ? edited_weight : 1));
    }
    const double sum = std::reduce(parts.begin(), parts.end());
    if (sum <= 0) return {};
    for (double& part : parts) part /= sum;
    return parts;
  }

  const Readings& old_;
  const Readings& now_;
  const Lines& lines_;
  bool is_paired_;
};

}  // namespace

std::vector<Place> places_of(const Readings& old, const Readings& now,
                             const std::vector<Finding>& causes) {
  const auto& suspect = now.result.suspect;
  if (!suspect) return {};
  auto places =
      suspect->lines.empty() ? std::vector<Place>{} : PlaceFinder(old, now).places(causes);
  if (places.empty()) places.push_back({suspect->kernel});
  return places;
}

}  // namespace gpubench::diagnose
