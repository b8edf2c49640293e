#include "report/baselines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/json.hpp"
#include "report/terminal.hpp"
#include "store/results_file.hpp"

namespace gpubench::report {
namespace {

using Action = BaselineEdit::Action;

constexpr const char* none_stored =
    "no baselines are stored; `gpubench baseline update SPEC` stores one\n";

std::string day_of(const Provenance& provenance) { return provenance.date.substr(0, 10); }

std::string edit_summary(const std::vector<BaselineEdit>& edits) {
  Strings counts;
  for (const auto& word : names_of<Action>()) {
    const auto count = std::ranges::count_if(
        edits, [&](const auto& edit) { return name_of(edit.action) == word; });
    if (count > 0) counts.push_back(fmt::format("{} {}", count, word));
  }
  Strings paths;
  for (const auto& edit : edits) {
    const bool changed = edit.action == Action::added || edit.action == Action::replaced ||
                         edit.action == Action::dropped;
    if (changed) add_unique(paths, shell_quote(edit.path));
  }
  if (paths.empty())
    return (counts.empty() ? "" : join(counts, ", ") + "; ") + "no baseline was changed\n";
  return printable(join(counts, ", ") + "\nnext, to keep this with the code:\n  git add " +
                   join(paths, " ") + "\n");
}

}  // namespace

Listing list_baselines(const std::vector<BaselineFile>& files, const Style& style) {
  Grid grid({"file", "device", ">cases", "updated"});
  auto json = Json::array();
  for (const auto& [path, results] : files) {
    std::string updated;
    for (const auto& result : results.cases)
      updated = std::max(updated, day_of(results.provenance_of(result)));
    grid.add_row({path, results.device.name, std::to_string(results.cases.size()), updated});
    json.push_back({{"file", path},
                    {"device", {{"key", results.device.key}, {"name", results.device.name}}},
                    {"cases", results.cases.size()},
                    {"updated", updated}});
  }
  return {files.empty() ? none_stored : grid.render(style), dump({{"baselines", json}})};
}

Listing show_baselines(const std::vector<BaselineFile>& files, const Style& style) {
  Strings texts;
  auto json = Json::array();
  for (const auto& [path, results] : files) {
    Grid grid({"case", ">time", ">spread", ">rounds", ">throughput", "commit", "date"});
    for (const auto& result : results.cases) {
      if (!result.timing) continue;
      const auto provenance = results.provenance_of(result);
      grid.add_row({result.id, format_time(result.timing->time_ns), format_spread(*result.timing),
                    std::to_string(result.timing->rounds_ns.size()), format_throughput(result),
                    provenance.commit.substr(0, 8), day_of(provenance)});
    }
    Results heading{.device = results.device, .compared_with = {{path, true}}};
    texts.push_back(header(heading, "") + "\n" + grid.render(style));
    json.push_back({{"file", path}, {"baseline", Json::parse(store::to_json(results))}});
  }
  return {files.empty() ? none_stored : join(texts, "\n"), dump({{"baselines", json}})};
}

Listing list_edits(const std::vector<BaselineEdit>& edits, const Style& style) {
  Grid grid({"case", ">stored", ">measured", ">change", "action"});
  auto json = Json::array();
  for (const auto& edit : edits) {
    const auto time = [](std::optional<double> ns) { return ns ? format_time(*ns) : ""; };
    const bool both = edit.old_ns && edit.new_ns && *edit.old_ns > 0;
    const bool brief =
        edit.action != Action::refused && edit.action != Action::skipped && !edit.why.empty();
    grid.add_row({edit.id,
                  time(edit.old_ns),
                  time(edit.new_ns),
                  both ? format_change(100 * (*edit.new_ns / *edit.old_ns - 1)) : "",
                  {name_of(edit.action) + (brief ? " (" + edit.why + ")" : ""),
                   edit.action == Action::refused ? Tone::bad : Tone::plain}});
    if (!brief) grid.add_note(edit.why);
    Json entry{
        {"file", edit.path}, {"id", edit.id}, {"action", name_of(edit.action)}, {"why", edit.why}};
    if (edit.old_ns) entry["old_time_ns"] = *edit.old_ns;
    if (edit.new_ns) entry["new_time_ns"] = *edit.new_ns;
    json.push_back(entry);
  }
  return {(edits.empty() ? "" : grid.render(style) + "\n") + edit_summary(edits),
          dump({{"cases", json}})};
}

}  // namespace gpubench::report
