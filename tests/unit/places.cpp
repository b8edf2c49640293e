// The source lines of a regression.

#include <fmt/core.h>

#include "diagnose/listing.hpp"
#include "judge/baseline_update.hpp"
#include "profiling/suspect_lines.hpp"
#include "report/formats.hpp"
#include "report/terminal.hpp"
#include "support/made_results.hpp"
#include "support/recorded.hpp"

namespace gpubench::test {
namespace {

/// The recorded regressions, two of them with the recorded listing of their kernel.
Results planted_with_lines() {
  const auto listings = recorded("lines.json").cases.at(0).profile.value().listings;
  auto run = recorded("planted.json");
  for (auto& result : run.cases) {
    if (result.id.ends_with("strided_loads")) result.suspect = diagnose::condensed(listings.at(0));
    if (result.id.ends_with("bank_conflicts")) result.suspect = diagnose::condensed(listings.at(1));
  }
  return run;
}

SourceLine waiting(std::int64_t line, const std::string& text, double samples) {
  return {.file = "k.cu", .line = line, .text = text, .stalls = {{"wait", samples}}};
}

CaseResult with_lines(double ns, const std::vector<SourceLine>& lines) {
  auto result = timed("s/b", around(ns));
  result.suspect = KernelListing{"k", lines};
  return result;
}

std::string lines_between(const CaseResult& old, const CaseResult& now) {
  Strings lines;
  for (const auto& place : verdict_between(old, now, run_of({}).device).places)
    lines.push_back(fmt::format("{} {:g}%", place.line, place.share_pct));
  return join(lines, ", ");
}

}  // namespace

TEST_CASE("against a baseline, the recorded faults are placed on their own lines") {
  const auto run = judged_against(recorded("sound.json"), planted_with_lines());
  CHECK_HAS(case_of(run, "strided_loads").verdict.value().places.at(0).text, "the strided load");
  // The line before it has twice its samples.
  CHECK_HAS(case_of(run, "bank_conflicts").verdict.value().places.at(0).text, "the bank conflict");
  CHECK(case_of(run, "spills").verdict.value().places.empty());
  const auto table = report::case_table(run, {});
  CHECK_HAS(table,
            "    where: in the kernel transpose<true>\n    tests/gpu/planted.cu:19 gained about");
  CHECK_HAS(report::render({&run, 1}, report::Format::html), "tests/gpu/planted.cu:19 gained");
  CHECK_FALSE(judge::as_stored(case_of(run, "bank_conflicts"), run).suspect);
}

TEST_CASE("the annotation lands on the line, or on the spec if no line is the repository's") {
  auto run = judged_against(recorded("sound.json"), planted_with_lines());
  std::erase_if(run.cases,
                [](const CaseResult& each) { return !each.id.ends_with("bank_conflicts"); });
  run = store::parse_results(store::to_json(run), "the run");
  CHECK_HAS(report::render({&run, 1}, report::Format::github),
            "::error file=tests/gpu/planted.cu,line=19,");
  for (auto& place : run.cases.at(0).verdict.value().places) place.file.insert(0, "/opt/");
  CHECK_HAS(report::render({&run, 1}, report::Format::github), "planted.toml,line=");
}

TEST_CASE(
    "in a pair, the lines that gained go before those that were always hot, wherever they moved") {
  const auto old = with_lines(1000, {waiting(1, "hot", 900), waiting(2, "cold", 100)});
  CHECK_EQ(lines_between(old, with_lines(1500, {waiting(1, "new", 150), waiting(2, "hot", 900),
                                                waiting(3, "cold", 450)})),
           "3 23%, 1 10%");
}

TEST_CASE("against a baseline, a line that was edited since goes before a hotter one") {
  auto now = with_lines(1250, {waiting(1, "hot", 700), waiting(2, "cold", 300)});
  CHECK_EQ(lines_between(timed("s/b", around(1000)), now), "1 14%, 2 6%");
  now.suspect.value().lines[1].edited = true;
  CHECK_EQ(lines_between(timed("s/b", around(1000)), now), "2 20%, 1 14%");
}

TEST_CASE("time that a callee gains is not charged to the line that calls it") {
  const auto run_with = [](double ns, double callee_samples, std::int64_t callee_line) {
    const std::vector<Instruction> readings{
        {.file = "k.cu", .line = 3, .stalls = {{"wait", 100}}},
        {.file = "f.cu", .line = callee_line, .stalls = {{"wait", callee_samples}}, .callee = "f"}};
    const auto listing =
        diagnose::make_listing("k", readings, {}, [](const std::string&) { return Strings{}; });
    return with_lines(ns, diagnose::condensed(listing).lines);
  };
  CHECK_EQ(lines_between(run_with(1000, 900, 7), run_with(2000, 1900, 7)), "7 50%");
  CHECK_EQ(lines_between(run_with(1000, 900, 0), run_with(2000, 1900, 0)), "0 0%");
}

TEST_CASE("a callee that gets no samples has the time of its instructions") {
  const auto run_with = [](double ns, double executed) {
    auto caller = waiting(3, "call", 1000);
    caller.counts["executed"] = 1000;
    return with_lines(ns, {caller, {"f.cu", 7, "loop", {{"executed", executed}}}});
  };
  CHECK_EQ(lines_between(run_with(1000, 9000), run_with(2000, 19000)), "7 50%");
  CHECK_EQ(lines_between(timed("s/b", around(1000)), run_with(2000, 49000)), "7 49%");
}

TEST_CASE("code with no line information still names its kernel") {
  const auto now = with_lines(1500, {});
  const auto run = judged_against(run_of({timed("s/b", around(1000))}), run_of({now}));
  CHECK_HAS(report::case_table(run, {}), "where: in the kernel k\n");
}

TEST_CASE("lines are named from the repository's root, and marked if the commit lacks them") {
  const Sandbox box;
  box.git({"init", "-q"});
  const std::string file = box.write("src/k.cu", "a\nb\nc\nd\n");
  box.git({"add", "."});
  box.git({"commit", "-qm", "old"});
  box.write("src/k.cu", "new\nnewer\na\n  b\nd\nlast\n");
  const auto edited_since = [&](const std::string& commit) {
    KernelListing listing{"k", {{"/usr/include/x.h", 1}}};
    for (int line = 1; line <= 6; ++line) listing.lines.push_back({file, line});
    profiling::place_in_tree(listing, box.path(), commit);
    CHECK_EQ(listing.lines[0].file, "/usr/include/x.h");
    CHECK_EQ(listing.lines[1].file, "src/k.cu");
    std::string marks;
    for (const auto& line : listing.lines) marks += line.edited ? 'x' : '-';
    return marks;
  };
  CHECK_EQ(edited_since("HEAD"), "-xx---x");
  CHECK_EQ(edited_since("0123456789012345678901234567890123456789"), "-------");
  CHECK_EQ(edited_since("--output=made"), "-------");
  CHECK_FALSE(fs::exists(box.path("src/made")));
}

}  // namespace gpubench::test
