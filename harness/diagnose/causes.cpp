#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "diagnose/advice.hpp"
#include "diagnose/readings.hpp"
#include "model/chip_units.hpp"
#include "util/cpp_text.hpp"

// One change moves many counters: a spill adds instructions, a stride adds DRAM traffic, and both
// add stalls. So each cause claims the growth that follows from it, and a later one is ranked by
// what is left.

namespace gpubench::diagnose {
namespace {

constexpr std::size_t most_causes = 3;

double grown(double amount) { return std::fmax(amount, 0); }

std::string went(const std::string& what, double was, double is) {
  auto text = fmt::format("{} went from {} to {}", what, format_count(was), format_count(is));
  return was > 0 && is < 10 * was ? fmt::format("{} ({:+.3g}%)", text, 100 * (is / was - 1)) : text;
}

class CauseFinder {
 public:
  CauseFinder(const Readings& old, const Readings& now)
      : old_(old),
        now_(now),
        added_(grown(1 - old.time_ns / now.time_ns)),
        causes_(std::max(added_ / 20, 1e-9)),
        instructions_(rise(counter::instructions)),
        dram_(grown(now.dram_bytes() - old.dram_bytes())),
        split_(now.threads_per_warp() < 0.95 * old.threads_per_warp()
                   ? old.threads_per_warp() / now.threads_per_warp()
                   : 1) {}

  std::vector<Finding> causes() && {
    local_memory();
    host_memory();
    global_accesses();
    cache_misses();
    shared_memory();
    divergence();
    busy_units();
    tensor_cores();
    stalls(true);
    arithmetic();
    other_units();
    resident_warps();
    stalls(false);
    if (added_ > large_share && strongest_ < added_ / 10) last_resort();
    auto ranked = std::move(causes_).ranked();
    std::erase_if(ranked, [least = ranked.empty() ? 0 : ranked[0].share_pct / 4](
                              const Finding& cause) { return cause.share_pct < least; });
    ranked.resize(std::min(ranked.size(), most_causes));
    return ranked;
  }

 private:
  double rise(const char* metric) const { return grown(now_[metric] - old_[metric]); }
  /// The share of today's time by which a percentage of the time grew.
  double rise_of_share(double was_pct, double is_pct) const {
    return (is_pct - was_pct * old_.time_ns / now_.time_ns) / 100;
  }
  double claim_instructions(double count) {
    count = std::min(grown(count), instructions_);
    instructions_ -= count;
    return now_.share_of_instructions(count);
  }
  /// A sector that misses brings its neighbour from DRAM too.
  double claim_sectors(double sectors) {
    const double bytes = std::min(dram_, 64 * grown(sectors));
    dram_ -= bytes;
    return std::fmax(now_.share_of_cycles(sectors), now_.share_of_dram(bytes));
  }
  void add(const std::string& kind, double share, const std::string& measured,
           const std::string& fix) {
    causes_.add(kind, share, measured, fix);
    if (std::isfinite(share)) strongest_ = std::max(strongest_, share);
  }

  void local_memory() {
    const double sectors = now_.local_sectors() - old_.local_sectors();
    const bool spilled = now_["spill_bytes"] > old_["spill_bytes"];
    const auto spills = went("bytes of register spills", old_["spill_bytes"], now_["spill_bytes"]);
    if (sectors > 0.01 * old_.local_sectors()) {
      // Each access, of four sectors, comes with about one more instruction to make room for it.
      add("spills", claim_sectors(sectors) + claim_instructions(sectors / 2),
          (spilled ? spills + ", and " : "") +
              went("sectors of local memory", old_.local_sectors(), now_.local_sectors()),
          advice::spills);
    } else if (spilled && std::isnan(sectors)) {
      add("spills", added_, spills, advice::spills);
    }
  }

  void host_memory() {
    constexpr double pcie_bytes_each_ns = 50;
    const double bytes = 32 * rise(counter::host_sectors);
    if (!(bytes > 32 * old_[counter::host_sectors] / 20)) return;
    add("host_memory", bytes / pcie_bytes_each_ns / now_.time_ns,
        went("sectors of host memory", old_[counter::host_sectors], now_[counter::host_sectors]),
        "keep that data in the GPU's own memory");
  }

  void global_accesses() {
    for (const auto& access : accesses) {
      const double was = old_.sectors_per_request(access);
      const double is = now_.sectors_per_request(access);
      double more = rise(access.sectors);
      // Wider loads have more sectors for each request too, but use as much of them.
      if (is > 1.05 * was && more > 0 && !(now_[access.used_pct] > 0.97 * old_[access.used_pct])) {
        const double wasted = std::min(more, now_[access.requests] * (is - was));
        more -= wasted;
        add(fmt::format("strided_{}s", access.word), claim_sectors(wasted),
            fmt::format(
                "global {}s are strided: sectors for each request went from {:.1f} to {:.1f}",
                access.word, was, is),
            advice::coalesce);
      }
      // Each part of a warp that has split makes its own request for the same data.
      const double repeated = std::fmin(
          more, was * std::fmin(rise(access.requests), old_[access.requests] * (split_ - 1)));
      if (repeated > 0) {
        more -= repeated;
        repeats_share_ += claim_sectors(repeated);
      }
      const bool has_more_requests = now_[access.requests] > 1.5 * split_ * old_[access.requests];
      // A struct that is moved in pieces touches the same sectors for each piece.
      const bool is_piecemeal = has_more_requests && is < 1.05 * was &&
                                now_[access.sectors] * now_[access.used_pct] <
                                    1.25 * old_[access.sectors] * old_[access.used_pct];
      if (more > 0.001 * old_[access.sectors] && !is_piecemeal) {
        add(fmt::format("more_{}s", access.word),
            claim_sectors(more) + claim_instructions(rise(access.requests)),
            went(fmt::format("sectors of global {}s", access.word), old_[access.sectors],
                 now_[access.sectors]),
            "look for data that is moved twice, or for a larger problem");
      } else if (has_more_requests) {
        add(fmt::format("narrow_{}s", access.word),
            (is_piecemeal ? claim_sectors(more) : 0) +
                claim_instructions(4 * rise(access.requests)),
            went(fmt::format("requests for the same global {}s", access.word),
                 old_[access.requests], now_[access.requests]),
            "restore the vector accesses, and the alignment that they need");
      }
    }
  }

  void cache_misses() {
    const auto& [was, is] = std::pair(old_[counter::l1_hit_pct], now_[counter::l1_hit_pct]);
    const double sectors = now_[counter::load_sectors];
    if (is < was - 25 && std::abs(sectors / old_[counter::load_sectors] - 1) < 0.1) {
      const double from_l2 = sectors * (was - is) / 100 - dram_ / 32;
      add("busy_l2", std::min(now_.share_of_cycles(from_l2), added_),
          fmt::format("the same loads now go to L2: L1's hit rate went from {:.0f}% to {:.0f}%",
                      was, is),
          advice::reuse_in_l1);
    }
    if (dram_ > 0.05 * old_.dram_bytes() && now_.share_of_dram(dram_) > 0.02) {
      add("cache_misses", now_.share_of_dram(dram_),
          fmt::format("DRAM traffic went from {} to {} for much the same accesses",
                      format_bytes(old_.dram_bytes()), format_bytes(now_.dram_bytes())),
          "reuse data while it is in the cache: tile the loops, or reorder the blocks");
    }
  }

  void shared_memory() {
    if (!now_.uses_shared_memory()) return;
    // Threads that meet at one address count as conflicts or as further accesses.
    if (rise(counter::shared_atomics) > old_[counter::shared_atomics] / 2 &&
        rise(counter::shared_atomics) > rise(counter::shared_wavefronts) / 128) {
      return add("shared_atomics", now_.share_of_cycles(rise(counter::shared_wavefronts)),
                 went("atomics on shared memory", old_[counter::shared_atomics],
                      now_[counter::shared_atomics]),
                 advice::atomics);
    }
    const double conflicts = rise(counter::bank_conflicts);
    const auto useful = [](const Readings& read) {
      return read[counter::shared_wavefronts] - read[counter::bank_conflicts];
    };
    const double growth = useful(old_) > 0 ? useful(now_) / useful(old_) : 1;
    if (const double worse = conflicts - old_[counter::bank_conflicts] * grown(growth - 1);
        worse > 0.05 * useful(now_)) {
      add("bank_conflicts", now_.share_of_cycles(worse),
          went("shared-memory bank conflicts", old_[counter::bank_conflicts],
               now_[counter::bank_conflicts]),
          advice::pad);
    }
    if (const double more = useful(now_) - useful(old_);
        more > 0.1 * useful(old_) && now_.share_of_cycles(more) > 0.01) {
      add("more_shared", std::max(now_.share_of_cycles(more), claim_instructions(more)),
          went("shared-memory accesses", useful(old_), useful(now_)),
          "keep values that are used again in registers");
    }
  }

  void divergence() {
    if (split_ == 1) return;
    add("divergence",
        claim_instructions(now_[counter::instructions] * (1 - 1 / split_)) + repeats_share_,
        fmt::format("warps diverge: active threads went from {:.1f} to {:.1f} of 32",
                    old_.threads_per_warp(), now_.threads_per_warp()),
        advice::converge);
  }

  void busy_units() {
    const auto unit = [&](const char* kind, const char* metric, const char* name, const char* fix,
                          double share) {
      // A unit that is only as busy as it was merely has more of the same work.
      if (!(now_[metric] > 1.5 * old_[metric] + 2)) return;
      add(kind, share + claim_instructions(4 * share * now_.sm_cycles()) / 2,
          fmt::format("{} went from {:.0f}% to {:.0f}% busy", name, old_[metric], now_[metric]),
          fix);
    };
    const auto share = [&](const char* metric) {
      return grown(rise_of_share(old_[metric], now_[metric]));
    };
    unit("atomics", counter::atomics_pct, "the busiest atomic unit", advice::atomics,
         share(counter::atomics_pct));
    // Conversions to and from double run on the special-function pipe.
    unit("fp64", counter::fp64_pct, "the FP64 pipe", advice::fp64,
         std::max(share(counter::fp64_pct), share(counter::special_pct)));
    if (!(share(counter::fp64_pct) > 0.02))
      unit("special_functions", counter::special_pct, "the special-function pipe", advice::special,
           share(counter::special_pct));
  }

  void tensor_cores() {
    const auto& [was, is] = std::pair(old_[counter::tensor_pct], now_[counter::tensor_pct]);
    const double kept = is * now_.time_ns / (was * old_.time_ns);
    // The compiler sets registers with half-precision FMAs, which hold the pipe for two cycles.
    const double not_matrices =
        200 * old_.share_of_instructions(old_[counter::executed("hfma")] / 32);
    // Even a little tensor work takes many instructions and accesses to replace.
    const bool is_replaced = was > 1.25 * not_matrices + 0.25 && kept < 0.1 &&
                             now_[counter::instructions] > 2 * old_[counter::instructions];
    const bool is_halved = was > 10 && kept < 0.5;
    if (!is_replaced && !is_halved) return;
    add("tensor_cores_lost",
        std::max(added_, claim_instructions(instructions_)) + (is_replaced ? strongest_ : 0),
        fmt::format("tensor activity went from {:.0f}% to {:.0f}%", was, is),
        "check the types, sizes and alignment that the tensor-core path needs");
  }

  void arithmetic() {
    if (!(instructions_ > 0.0005 * old_[counter::instructions])) return;
    const double issuing = now_.share_of_instructions(instructions_);
    // With the rate of issue as it was, the time grows as the instructions do.
    const double issuable = old_[counter::instructions] * now_.time_ns / old_.time_ns;
    const double in_step =
        std::min(added_, instructions_ / std::max(issuable, now_[counter::instructions]));
    const double share = std::fmax(issuing, strongest_ > added_ / 4 ? 0 : in_step);
    // If that leaves most of the new time, the rate has fallen, and a stall may say why.
    strongest_ = std::fmax(strongest_, share > added_ / 3 ? share : issuing);
    causes_.add(
        "more_instructions", share,
        went("executed instructions", old_[counter::instructions], now_[counter::instructions]),
        "look for extra arithmetic or checks in the inner loop");
  }

  /// Credits a symptom to the cause that produces it, or else makes it one.
  void add(const advice::Symptom& symptom, double share, const std::string& measured) {
    if (!causes_.credit(split(symptom.causes, ' '), share))
      add(symptom.kind, share, measured, symptom.fix);
  }

  /// A unit that is now near its limit, and has taken on most of the new time.
  void other_units() {
    const auto before = old_.units();
    const auto after = now_.units();
    for (const auto& part : advice::of_units()) {
      if (!before.contains(part.name) || !after.contains(part.name)) continue;
      const auto [was, is] = std::pair(before.at(part.name), after.at(part.name));
      // An SM's units work for each part of a warp that has split.
      const bool is_in_sm = !contains(Strings{unit::dram, unit::l2}, part.name);
      const double share = rise_of_share(is_in_sm ? was * split_ : was, is);
      // The percentages come from a replay, and differ by some points from run to run.
      const bool is_clear = is > was + 5 || added_ > 2 * large_share;
      if (is < 50 || !is_clear || share < added_ / 2 || causes_.has_any(split(part.causes, ' ')))
        continue;
      add(part.kind, std::min(share, added_),
          fmt::format(
              "the busy time of the unit {} went from {} to {}, which is {:.0f}% of the time",
              part.name, format_time(was / 100 * old_.time_ns),
              format_time(is / 100 * now_.time_ns), is),
          part.fix);
    }
  }

  void resident_warps() {
    // Fewer warps cost time only if nothing else accounts for it.
    const double unexplained = grown(added_ - strongest_);
    const double kept = now_[counter::occupancy_pct] / old_[counter::occupancy_pct];
    const auto& [was, is] = std::tie(old_.occupancy, now_.occupancy);
    const auto family = [](const Readings& read) {
      return without_template_arguments(read.result.code->main->kernel);
    };
    const bool alike =
        was && is && (family(old_) == family(now_) || now_.result.code->kernels.size() == 1);
    if (alike && is->theoretical_pct < was->theoretical_pct && !(kept > 0.95)) {
      const auto& [before, after] = std::tie(*old_.result.code->main, *now_.result.code->main);
      const auto shared = [](const KernelLaunch& launch) {
        return format_bytes(
            static_cast<double>(launch.static_shared_bytes + launch.dynamic_shared_bytes));
      };
      const auto by =
          is->limiter == "shared memory"
              ? fmt::format("shared memory for each block went from {} to {}", shared(before),
                            shared(after))
          : is->limiter == "registers"
              ? fmt::format("registers went from {} to {}", before.registers, after.registers)
              : fmt::format("the block went from {} to {} threads", volume_of(before.block),
                            volume_of(after.block));
      add("occupancy", std::min(unexplained, 1 - is->theoretical_pct / was->theoretical_pct),
          fmt::format("occupancy fell from {:.0f}% to {:.0f}%, as {}", was->theoretical_pct,
                      is->theoretical_pct, by),
          advice::raise(*is));
      return;
    }
    const double busy = now_[counter::busy_sms_pct] / old_[counter::busy_sms_pct];
    if (now_[counter::blocks] < old_[counter::blocks] && kept * busy < 0.9) {
      add("small_grid", std::min(unexplained, 1 - kept * busy),
          went("blocks", old_[counter::blocks], now_[counter::blocks]) +
              ", which leaves the SMs short of warps",
          advice::more_blocks);
    } else if (busy < 0.9) {
      add("imbalance", std::min(unexplained, 1 - busy),
          fmt::format("the time in which the SMs have work fell from {:.0f}% to {:.0f}%",
                      old_[counter::busy_sms_pct], now_[counter::busy_sms_pct]),
          "look for one slow block, a last partial wave, or more launches");
    }
  }

  /// Some stalls come from one kind of instruction, and so are a cause; the others may be a
  /// symptom.
  void stalls(bool direct) {
    auto before = old_.stalls();
    const double unexplained = grown(added_ - 2 * strongest_);
    for (const auto& [reason, pct] : now_.stalls()) {
      const auto* stall = advice::of_stall(reason);
      if (contains(Strings{"barrier", "membar", "sleeping", "imc_miss"}, reason) != direct)
        continue;
      if (stall == nullptr || !before.contains(reason) || pct < before[reason] + 5) continue;
      add(*stall, std::min(unexplained, rise_of_share(before[reason], pct)),
          fmt::format("the stall {} went from {:.0f}% to {:.0f}% of the warps' time", reason,
                      before[reason], pct));
    }
  }

  /// A stall that had most of the time already cannot take a much larger share, but can last
  /// longer. Its ratio is the cycles that it holds up each instruction.
  void last_resort() {
    for (const auto& [reason, pct] : now_.stalls()) {
      const auto metric = replace_all(counter::stalls, "*", reason);
      const auto* stall = advice::of_stall(reason);
      const double share = pct / 100 * (1 - old_[metric] / now_[metric]);
      if (stall == nullptr || !(share > added_ / 4) || causes_.has_any({stall->kind})) continue;
      add(*stall, std::min(share, added_),
          fmt::format("the stall {} went from {:.3g} to {:.3g} cycles for each instruction", reason,
                      old_[metric], now_[metric]));
    }
  }

  const Readings& old_;
  const Readings& now_;
  double added_;  ///< The share of today's time that is new.
  Findings causes_;
  double instructions_;  ///< The growth that no cause has claimed yet, as is the next.
  double dram_;
  double split_;              ///< By what factor the active threads of a warp have become fewer.
  double repeats_share_ = 0;  ///< Of the accesses that this has added.
  double strongest_ = 0;
};

}  // namespace

std::vector<Finding> counter_causes(const Readings& old, const Readings& now) {
  return CauseFinder(old, now).causes();
}

}  // namespace gpubench::diagnose
