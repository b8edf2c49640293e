#include "judge/judge.hpp"
#include "judge/merge.hpp"
#include "report/formats.hpp"
#include "report/history.hpp"
#include "report/terminal.hpp"
#include "store/results_file.hpp"
#include "target.hpp"

// Whatever is read must also be judged and rendered.
void gpubench::test::fuzz(const std::string& input) {
  std::vector<judge::NamedRun> parts;
  judge::History history;
  for (auto& run : store::parse_any_results(input, "input"))
    history.add("input", parts.emplace_back("input", std::move(run)).second);
  report::list_trends(history.trends({}, 1), {});
  auto runs = judge::merge_parts(std::move(parts));
  judge::OldCases old;
  old.add(runs.front());
  if (input.size() % 2 == 0) judge::judge_run(runs.back(), old);
  report::case_table(runs.back(), {});
  report::profile_text(runs.back(), {});
  report::next_step(runs.back(), {});
  for (const auto& name : names_of<report::Format>())
    report::render(runs, parse_enum<report::Format>(name).value());
}
