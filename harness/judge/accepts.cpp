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

bool add_later_accepts(Results& run, const Suite& suite) {
  std::map<std::string, const Gates*> today;
  for (const auto& bench : suite.cases) today[bench.id] = &bench.gates;
  const auto gained = [&](const CaseResult& result) {
    auto entries = today.at(result.id)->overrides;
    std::erase_if(entries, [own = accepts_of(result)](const Override& entry) {
      return !entry.accept_pct || contains(own, entry);
    });
    return entries;
  };
  std::vector<Override> due;
  for (const auto& result : run.cases) {
    if (!result.verdict || result.verdict->result != Outcome::regressed) continue;
    for (const auto& entry : gained(result)) add_unique(due, entry);
  }
  for (auto& result : run.cases) {
    for (const auto& entry : gained(result)) {
      if (contains(due, entry))
        (result.gates ? *result.gates : result.gates.emplace()).overrides.push_back(entry);
    }
  }
  return !due.empty();
}

}  // namespace gpubench::judge
