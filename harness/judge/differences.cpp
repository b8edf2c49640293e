#include "judge/differences.hpp"

#include <fmt/core.h>

namespace gpubench::judge {
namespace {

/// Collects what is known on both sides and is not equal.
struct Notes {
  Strings list;

  void operator()(const std::string& name, const std::string& was, const std::string& is) {
    if (!was.empty() && !is.empty() && was != is)
      list.push_back(fmt::format("{} was {}, now {}", name, was, is));
  }
};

Strings tool_notes(const CaseResult& old, const Provenance& then, const CaseResult& now,
                   const Provenance& today) {
  Notes note;
  note("driver", then.driver, today.driver);
  note("toolkit", then.toolkit, today.toolkit);
  if (old.code && now.code) note("the compiler", old.code->compiler, now.code->compiler);
  return note.list;
}

bool cards_differ(const Provenance& then, const Provenance& today) {
  return !then.card.empty() && !today.card.empty() && then.card != today.card;
}

std::map<std::string, std::string> gate_texts(const Gates& gates) {
  std::map<std::string, std::string> texts;
  texts["time"] = !gates.time      ? "off"
                  : gates.time_pct ? fmt::format("{:g}%", *gates.time_pct)
                                   : "the default";
  for (const auto& gate : gates.metrics) {
    Strings limits;
    if (gate.worse_pct) limits.push_back(fmt::format("{:g}%", *gate.worse_pct));
    if (gate.min) limits.push_back(fmt::format("min {:g}", *gate.min));
    if (gate.max) limits.push_back(fmt::format("max {:g}", *gate.max));
    texts[gate.metric] = join(limits, ", ");
  }
  return texts;
}

}  // namespace

bool code_unchanged(const CaseResult& old, const CaseResult& now) {
  return old.code && now.code && !now.code->hash.empty() && old.code->hash == now.code->hash;
}

Strings differences(const CaseResult& old, const Provenance& then, const CaseResult& now,
                    const Provenance& today) {
  Notes note{tool_notes(old, then, now, today)};
  for (const auto& [name, value] : now.params) {
    if (old.params.contains(name)) note(name, old.params.at(name), value);
  }
  if (old.code && now.code) note("the launch", old.code->launch, now.code->launch);
  for (const auto& name : resource_metrics()) {
    const auto text_of = [&](const CaseResult& result) {
      return result.metrics.contains(name) ? format_number(result.metrics.at(name)) : "";
    };
    note(name, text_of(old), text_of(now));
  }
  const auto chunk_of = [](const CaseResult& result) {
    return result.timing && result.timing->setup.chunk > 0
               ? std::to_string(result.timing->setup.chunk)
               : "";
  };
  if (old.timing && now.timing)
    note("the launch count", std::to_string(old.timing->launches),
         std::to_string(now.timing->launches));
  note("chunk", chunk_of(old), chunk_of(now));
  if (cards_differ(then, today))
    note.list.emplace_back("the baseline ran on another card of this model");
  return note.list;
}

std::string code_change(const CaseResult& old, const CaseResult& built) {
  if (!old.code || !built.code || old.code->hash.empty() || built.code->hash.empty()) return {};
  Strings changed;
  bool has_hashes = false;
  for (const auto& kernel : built.code->kernels) {
    const auto same = std::ranges::find(old.code->kernels, kernel.name, &KernelUse::name);
    if (same == old.code->kernels.end() || same->hash.empty()) continue;
    has_hashes = true;
    if (same->hash != kernel.hash) changed.push_back(kernel.name);
  }
  if (!changed.empty())
    return "the machine code differs from the baseline's, in " + clip(join(changed, ", "), 300);
  // The stored hash of a call on a GPU covers what it was seen to launch.
  const bool is_alike = old.code->launch.empty() == built.code->launch.empty();
  if (!is_alike || old.code->hash == built.code->hash) return {};
  if (!has_hashes) return "the code, its launch or its data differs from the baseline's";
  return old.code->launch == built.code->launch
             ? ""
             : fmt::format("the baseline's launch was {}, now {}", old.code->launch,
                           built.code->launch);
}

std::string other_hardware(const DeviceInfo& old, const DeviceInfo& now) {
  if (old.key != now.key || now.kind == DeviceKind::host) return {};
  Strings changes;
  const auto compare = [&](const char* what, auto member, std::string (*format)(double)) {
    const auto [was, is] =
        std::pair(static_cast<double>(old.*member), static_cast<double>(now.*member));
    if (was > 0 && is > 0 && std::abs(is / was - 1) > 0.005)
      changes.push_back(fmt::format("{} {}, now {}", format(was), what, format(is)));
  };
  compare("SMs", &DeviceInfo::sm_count, format_number);
  compare("of L2", &DeviceInfo::l2_bytes, format_bytes);
  compare("GiB/s of memory bandwidth", &DeviceInfo::peak_gib_s, format_number);
  return changes.empty() ? "" : "the device of this name had " + join(changes, ", and ");
}

bool tools_differ(const CaseResult& old, const Provenance& then, const CaseResult& now,
                  const Provenance& today) {
  return !tool_notes(old, then, now, today).empty();
}

bool card_may_explain(const Verdict& verdict, const Provenance& then, const Provenance& today) {
  // Twice the most that was seen between two H200s, on a transpose.
  constexpr double card_difference_pct = 10;
  return cards_differ(then, today) && verdict.is_past_threshold() &&
         *verdict.change_pct < card_difference_pct;
}

Strings gate_edits(const Gates& old, const Gates& now) {
  auto was = gate_texts(old);
  auto is = gate_texts(now);
  // `--threshold` is no edit of the spec.
  if (old.by_flag || now.by_flag) was["time"] = is["time"];
  for (const auto& [metric, text] : was) is.try_emplace(metric, "off");
  Notes note;
  for (const auto& [metric, text] : is)
    note("the gate on " + metric, was.contains(metric) ? was[metric] : "off", text);
  for (const auto& entry : now.overrides) {
    if (!contains(old.overrides, entry)) note.list.push_back("a new override: " + entry.reason);
  }
  return note.list;
}

}  // namespace gpubench::judge
