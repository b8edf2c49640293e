#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "diagnose/timeline.hpp"

namespace gpubench::diagnose {
namespace {

using Cause = Gap::Cause;

constexpr std::size_t most_gaps = 10;
/// A launch onto an idle GPU takes a good part of this.
constexpr double large_gap_ns = 50 * microsecond;

bool launches_work(const std::string& call) {
  return mentions(call, "Launch") || mentions(call, "Memset") || mentions(call, "Memcpy");
}

bool same_stream(const Activity& one, const Activity& other) {
  return one.lane == other.lane && one.process == other.process;
}

/// What the host did while the GPU was idle.
struct HostTime {
  double in_calls_ns = 0;
  const Activity* longest = nullptr;
  double longest_ns = 0;
  const Activity* waited = nullptr;  ///< The call that waited for the GPU to run dry.
};

class GapFinder {
 public:
  GapFinder(const Trace& trace, TraceSummary& summary) : trace_(trace), summary_(summary) {}

  void run() {
    const Activity* last = nullptr;
    std::int64_t origin = 0;
    for (const auto& activity : trace_.activities) {
      if (!activity.on_gpu()) {
        open_.push_back(&activity);
        continue;
      }
      if (last == nullptr) origin = activity.start_ns;
      if (last != nullptr && activity.start_ns > last->end_ns) add_gap(*last, activity, origin);
      if (last == nullptr || activity.end_ns > last->end_ns) last = &activity;
      if (first_since_wait_ == nullptr) first_since_wait_ = &activity;
      if (!same_stream(activity, *first_since_wait_) || trace_.name_of(activity) == copy_to_host)
        wait_is_needed_ = true;
    }
    if (last == nullptr) return;
    summary_.span_ns = static_cast<double>(std::max<std::int64_t>(last->end_ns - origin, 1));
    summary_.busy_ns = summary_.span_ns;
    for (const auto& [cause, idle] : idle_) {
      summary_.busy_ns -= idle.ns;
      summary_.idle.push_back({name_of(cause), round_digits(100 * idle.ns / summary_.span_ns, 3)});
    }
    std::ranges::stable_sort(summary_.idle, std::greater{}, &Share::pct);
    add_fixes();
  }

 private:
  struct Idle {
    double ns = 0;
    std::size_t count = 0;
    Gap longest;

    void add(const Gap& gap) {
      ns += gap.ns;
      ++count;
      if (gap.ns > longest.ns) longest = gap;
    }
  };

  HostTime host_time(const Activity& before, const Activity& after) {
    std::erase_if(open_, [&](const Activity* each) { return each->end_ns < before.end_ns; });
    HostTime time;
    auto reached = before.end_ns;
    for (const auto* call : open_) {
      if (call->kind == Activity::Kind::range || call->process != after.process) continue;
      const auto end = std::min(call->end_ns, after.start_ns);
      const auto ns = static_cast<double>(end - std::max(call->start_ns, before.end_ns));
      time.in_calls_ns +=
          static_cast<double>(std::max<std::int64_t>(0, end - std::max(call->start_ns, reached)));
      reached = std::max(reached, end);
      if (ns > time.longest_ns) std::tie(time.longest, time.longest_ns) = std::pair(call, ns);
      const auto& name = trace_.name_of(*call);
      const bool blocks = call->kind == Activity::Kind::sync ||
                          (mentions(name, "Memcpy") && !mentions(name, "Async")) ||
                          name == "cudaFree";
      if (blocks && time.waited == nullptr && call->start_ns <= before.end_ns &&
          call->end_ns <= after.launched_ns)
        time.waited = call;
    }
    return time;
  }

  /// The innermost range that was open in the middle of a gap.
  std::string range_at(std::int64_t ns, std::uint32_t process) const {
    std::string name;
    for (const auto* range : open_) {
      if (range->kind == Activity::Kind::range && range->process == process &&
          range->start_ns <= ns && ns <= range->end_ns)
        name = trace_.name_of(*range);
    }
    return name.empty() ? "" : fmt::format(", in the range '{}'", name);
  }

  void add_gap(const Activity& before, const Activity& after, std::int64_t origin) {
    Gap gap{static_cast<double>(before.end_ns - origin),
            static_cast<double>(after.start_ns - before.end_ns), Cause::launch};
    const auto host = host_time(before, after);
    const double own_ns = after.launched_ns > before.end_ns ? gap.ns - host.in_calls_ns : 0;
    if (own_ns > large_gap_ns && own_ns > gap.ns / 2) {
      gap.cause = Cause::host;
    } else if (gap.ns > large_gap_ns && host.longest_ns > gap.ns / 2 &&
               host.longest->kind != Activity::Kind::sync &&
               !launches_work(trace_.name_of(*host.longest))) {
      gap.cause = Cause::call;
      gap.detail = "in " + trace_.name_of(*host.longest) + ", ";
    } else if (host.waited != nullptr) {
      gap.cause = Cause::sync;
    }
    const auto& gaps = summary_.gaps;
    const bool is_listed =
        gap.ns > large_gap_ns && (gaps.size() < most_gaps || gap.ns > gaps.back().ns);
    // The stream keeps the order anyway, and nothing came back for the host to read.
    const bool needless = host.waited != nullptr && host.waited->kind == Activity::Kind::sync &&
                          same_stream(before, after) && !wait_is_needed_;
    if (host.waited != nullptr) {
      first_since_wait_ = nullptr;
      wait_is_needed_ = false;
    }
    if (is_listed || needless || gap.ns > idle_[gap.cause].longest.ns) {
      if (host.waited != nullptr) gap.detail += "after " + trace_.name_of(*host.waited) + ", ";
      gap.detail += fmt::format(
          "between {} and {}{}", clip(trace_.name_of(before), 60), clip(trace_.name_of(after), 60),
          range_at(std::midpoint(before.end_ns, after.start_ns), after.process));
    }
    idle_[gap.cause].add(gap);
    if (is_listed) {
      summary_.gaps.insert(
          std::ranges::upper_bound(summary_.gaps, gap.ns, std::greater{}, &Gap::ns), gap);
      summary_.gaps.resize(std::min(gaps.size(), most_gaps));
    }
    // What the host does after the wait is another cause's.
    if (gap.cause != Cause::sync) gap.ns = std::min(gap.ns, host.in_calls_ns);
    if (needless) needless_.add(gap);
  }

  void add_fixes() {
    const auto add = [&](const char* kind, const Idle& idle, double least_pct, const char* what,
                         const char* fix) {
      const double pct = 100 * idle.ns / summary_.span_ns;
      if (idle.count == 0 || pct < least_pct) return;
      summary_.fixes.push_back(
          {kind,
           fmt::format("{} leaves the GPU idle for {}{} {}", what, format_time(idle.ns),
                       idle.count == 1 ? ","
                                       : fmt::format(" in {} gaps; the longest, of {}, is",
                                                     idle.count, format_time(idle.longest.ns)),
                       idle.longest.detail),
           fix, pct});
    };
    add("host_work", idle_[Cause::host], 1, "host work or sleep",
        "move it off the launching thread, or enqueue the next work before it");
    add("slow_call", idle_[Cause::call], 2, "a slow CUDA call",
        "allocate and load once, before the loop, or use a memory pool");
    add("launch_overhead", idle_[Cause::launch], 10, "launch overhead",
        "fuse small kernels, or launch them as a CUDA graph");
    add("needless_sync", needless_, 0, "a synchronisation with no copy to the host before it",
        "drop it, as the stream keeps the order; it is needed only if the host reads mapped memory "
        "or a clock");
    if (idle_[Cause::sync].ns > 2 * needless_.ns)
      add("sync", idle_[Cause::sync], 5, "waiting for results",
          "fetch results less often, or a step late with cudaMemcpyAsync and an event");
  }

  const Trace& trace_;
  TraceSummary& summary_;
  Activities open_;  ///< Host activities that may reach into the next gap.
  std::map<Cause, Idle> idle_;
  Idle needless_;
  const Activity* first_since_wait_ = nullptr;
  bool wait_is_needed_ = false;  ///< Since the last one, a second stream ran or a result came back.
};

}  // namespace

void find_gaps(const Trace& trace, TraceSummary& summary) { GapFinder(trace, summary).run(); }

}  // namespace gpubench::diagnose
