#include "judge/accepts.hpp"

#include <algorithm>

#include "util/quantities.hpp"

namespace gpubench::judge {
namespace {

std::vector<Override> accepts_of(const CaseResult& result) {
  auto entries = result.gates ? result.gates->overrides : std::vector<Override>{};
  std::erase_if(entries, [](const Override& entry) { return !entry.accept_pct; });
  std::ranges::stable_sort(entries, std::greater{}, &Override::accept_pct);
  return entries;
}

}  // namespace

std::optional<Override> open_accept(const CaseResult& now, const CaseResult* old) {
  if (old == nullptr) return std::nullopt;
  auto open = accepts_of(now);
  std::vector<Override> unmatched;
  std::vector<Override> raised;
  const auto absorbed = accepts_of(*old);
  for (const auto& spent : absorbed) {
    if (std::erase(open, spent) == 0) unmatched.push_back(spent);
  }
  for (const auto& spent : unmatched) {
    auto edited = std::ranges::find(open, spent.reason, &Override::reason);
    if (edited == open.end())
      edited = std::ranges::find_if(
          open, [&](const Override& entry) { return entry.accept_pct <= spent.accept_pct; });
    if (edited == open.end()) continue;
    if (const double rest = (100 + *edited->accept_pct) / (100 + *spent.accept_pct) - 1; rest > 0)
      raised.push_back({edited->reason, round_digits(100 * rest, 3)});
    open.erase(edited);
  }
  append(open, raised);
  if (open.empty()) return std::nullopt;
  return std::ranges::max(open, {}, &Override::accept_pct);
}

std::vector<Override> overrides_on(const std::string& device_key, const Case& bench) {
  auto entries = bench.gates.overrides;
  std::erase_if(entries,
                [&](const Override& entry) { return !passes_globs(entry.devices, device_key); });
  return entries;
}

void add_later_accepts(Results& run, const Suite& suite, const OldCases& old) {
  std::map<std::string, std::vector<Override>> today;
  for (const auto& bench : suite.cases) today[bench.id] = overrides_on(run.device.key, bench);
  const auto is_later = [](const Override& entry, const CaseResult& result) {
    return entry.accept_pct && !contains(accepts_of(result), entry);
  };
  std::vector<Override> due;
  for (const auto& result : run.cases) {
    if (!result.verdict || result.verdict->result != Outcome::regressed) continue;
    for (const auto& entry : today[result.id]) {
      if (is_later(entry, result)) add_unique(due, entry);
    }
  }
  for (auto& result : run.cases) {
    auto entries = today[result.id];
    if (std::ranges::find_first_of(entries, due) == entries.end() || !result.verdict) continue;
    std::erase_if(entries, [&](const Override& entry) {
      return is_later(entry, result) && !contains(due, entry);
    });
    // They replace the run's own, of which they may be edits.
    (result.gates ? *result.gates : result.gates.emplace()).overrides = entries;
    const auto* stored = old.find(result);
    if (const auto accept = open_accept(result, stored != nullptr ? &stored->result : nullptr))
      result.verdict->accepted = accept->reason;
  }
}

}  // namespace gpubench::judge
