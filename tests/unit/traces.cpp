#include <algorithm>

#include "diagnose/listing.hpp"
#include "diagnose/timeline.hpp"
#include "diagnose/unselected.hpp"
#include "report/terminal.hpp"
#include "store/results_file.hpp"
#include "store/trace_file.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

using store::Record;

/// Writes one process's records; times are in microseconds.
struct Recording {
  explicit Recording(const Sandbox& box, std::uint32_t id = 1)
      : file(box.path(std::to_string(id) + "-0.trace")), process(id), writer(file) {
    writer.add(Record::first_launch, {});
  }

  void add(Activity::Kind kind, const std::string& name, std::int64_t start, std::int64_t end,
           std::uint32_t lane = 7) {
    writer.add(Record::activity,
               {.start_ns = 1000 * start,
                .end_ns = 1000 * end,
                .process = process,
                .lane = lane,
                .correlation = correlation,
                .grid = {1, 1, 1},
                .block = {32, 1, 1},
                .kind = kind},
               name);
  }
  void launch(const std::string& name, std::int64_t asked, std::int64_t start, std::int64_t end,
              std::uint32_t stream = 7) {
    ++correlation;
    add(Activity::Kind::call, "cudaLaunchKernel", asked, asked + 2);
    add(name.starts_with("copy") ? Activity::Kind::copy : Activity::Kind::kernel, name, start, end,
        stream);
  }
  void range(std::int64_t start, std::int64_t end) {
    ++correlation;
    add(Activity::Kind::range, "step", start, 0);
    writer.add(Record::range_end, {.start_ns = 1000 * end, .correlation = correlation});
  }
  void mark(Record record) {
    writer.add(record, {.process = process, .correlation = ++correlation});
  }
  Trace end(std::int64_t dropped = 0) {
    writer.add(Record::end, {.bytes = dropped});
    writer.flush();
    return store::read_trace({file});
  }

  fs::path file;
  std::uint32_t process;
  store::TraceWriter writer;
  std::uint32_t correlation = 0;
};

std::string kinds_of(const std::vector<Finding>& fixes) {
  Strings kinds;
  for (const auto& fix : fixes) kinds.push_back(fix.kind);
  return join(kinds, " ");
}

}  // namespace

TEST_CASE(
    "kernels are summed after the skip, and a range is the median of what was launched inside it") {
  const Sandbox box;
  Recording program(box);
  // The GPU lags far behind, so that no kernel runs within its own range.
  for (std::int64_t step = 0; step < 4; ++step) {
    program.range(100 * step + 1, 100 * step + 50);
    program.launch("flash", 100 * step + 10, 1000 * (step + 1),
                   1000 * (step + 1) + 100 * (step + 1));
    program.launch("beside", 100 * step + 20, 1000 * (step + 1), 1000 * (step + 1) + 10, 8);
    program.launch("outside", 100 * step + 60, 1000 * (step + 1) + 500, 1000 * (step + 1) + 900);
  }
  const auto trace = program.end();
  const auto kernels = diagnose::select_work(trace, {"^fl", "", 1}, 3);
  CHECK_EQ(kernels.time_ns, 300'000);
  CHECK_EQ(kernels.launches, 3);
  CHECK_EQ(kernels.groups.at(0).ordinals.at(0), 1);
  const auto ranges = diagnose::select_work(trace, {"", "step", 1}, 1);
  CHECK_EQ(ranges.time_ns, 300'000);
  CHECK_EQ(ranges.launches, 6);
  CHECK_EQ(ranges.groups.at(0).each_operation, 1);
  CHECK_HAS(error_of([&] { diagnose::select_work(trace, {"gemm"}, 1); }),
            "no kernel that matches 'gemm'; it has flash, beside, outside");
  CHECK_HAS(error_of([&] { diagnose::select_work(trace, {"", "stop"}, 1); }),
            "no NVTX range 'stop'; it has step");
  CHECK_HAS(error_of([&] { diagnose::select_work(trace, {"flash", "", 4}, 1); }), "only 4 match");
}

TEST_CASE("a command's cross-checks have the copies, the gaps and the rare slow step") {
  const Sandbox box;
  Recording program(box);
  for (std::int64_t step = 0; step < 5; ++step) {
    const auto start = 1000 * step;
    program.range(start + 1, start + 401);
    program.launch("flash", start + 10, start + 20, start + 120);
    if (step == 3) program.launch("copy to the host", start + 20, start + 201, start + 801);
  }
  const auto trace = program.end();
  const auto checks_of = [&](const WorkFilter& filter) {
    const auto checks =
        diagnose::cross_checks_of(trace, filter, diagnose::select_work(trace, filter, 1), 1);
    return std::pair(checks.busy_ns / microsecond, checks.span_ns / microsecond);
  };
  CHECK(checks_of({}) == std::pair(1100.0, 1400.0));
  CHECK(checks_of({"flash", "", 2}) == std::pair(900.0, 300.0));
  CHECK(checks_of({"", "step"}) == std::pair(250.0, 500.0));
}

TEST_CASE("a command's cross-checks have all instances of a range, and the work next to a kernel") {
  const Sandbox box;
  Recording program(box);
  for (std::int64_t step = 0; step < 3; ++step) {
    const auto start = 1000 * step;
    program.range(start + 1, start + 15);
    program.launch("flash", start + 10, start + 20, start + 120);
    for (std::int64_t i = 0; i < 9; ++i)
      program.launch(i == 4       ? "far"
                     : i % 2 == 0 ? "near"
                                  : "close",
                     start + 20 + i, start + 200 + 10 * i, start + 210 + 10 * i);
  }
  const auto trace = program.end();
  for (const WorkFilter& filter : {WorkFilter{"flash"}, WorkFilter{"", "step"}}) {
    const auto selected = diagnose::select_work(trace, filter, filter.range.empty() ? 3 : 1);
    const auto checks =
        diagnose::cross_checks_of(trace, filter, selected, filter.range.empty() ? 3 : 1);
    const auto& beside = checks.beside.value();
    CHECK_EQ(beside.busy_ns, 90'000);
    CHECK_EQ(beside.find(Activity::Kind::kernel, "near").count, 10.0 / 3);
    CHECK_EQ(beside.find(Activity::Kind::kernel, "far").count, 0);
    CHECK_EQ(checks.instances_ns, filter.range.empty() ? 0 : 200'000);
  }
}

TEST_CASE(
    "a command's cross-checks leave out a first load and a last check, but no stage between") {
  const Sandbox box;
  Recording program(box);
  program.launch("fill", 1, 2, 3);
  for (std::int64_t step = 0; step < 20; ++step) {
    const auto start = 50'000 + 100 * step + (step >= 10 ? 8000 : 0);
    program.launch("flash", start - 1, start, start + 100);
  }
  program.launch("naive", 70'000, 70'001, 70'100);
  const auto trace = program.end();
  const auto checks_of = [&](const WorkFilter& filter) {
    return diagnose::cross_checks_of(trace, filter, diagnose::select_work(trace, filter, 1), 1);
  };
  CHECK_EQ(checks_of({}).stretch_ns, 9.7e6);
  CHECK_EQ(checks_of({"flash"}).busy_ns, 2e6);
  CHECK(checks_of({"flash"}).beside.value().ingredients.empty());
  CHECK_EQ(checks_of({"flash", "", 15}).unskipped_ns, 2.1e6);
}

TEST_CASE(
    "a step does not count the wait for its input, and many helpers in a row are all beside it") {
  const Sandbox box;
  Recording program(box);
  for (std::int64_t step = 0; step < 3; ++step) {
    const auto start = 1000 * step;
    for (std::int64_t i = 0; i < 20; ++i)
      program.launch("helper", start + 1 + i, start + 100 + 10 * i, start + 110 + 10 * i);
    program.range(start + 50, start + 400);
    program.launch("flash", start + 60, start + 350, start + 400);
  }
  const auto trace = program.end();
  const WorkFilter filter{"", "step"};
  const auto checks =
      diagnose::cross_checks_of(trace, filter, diagnose::select_work(trace, filter, 1), 1);
  CHECK_EQ(checks.span_ns, 100'000);
  CHECK_EQ(checks.beside.value().find(Activity::Kind::kernel, "helper").count, 20);
  // What is skipped may hold a tuner.
  const WorkFilter skipping{"", "step", 2};
  CHECK(diagnose::cross_checks_of(trace, skipping, diagnose::select_work(trace, skipping, 1), 1)
            .beside.value()
            .ingredients.empty());
}

TEST_CASE("a wait or other work ends a burst of the measured launches") {
  const Sandbox box;
  Recording program(box);
  for (std::int64_t i = 0; i < 12; ++i) {
    program.launch(i == 9 ? "flush" : "flash", 100 * i + 1, 100 * i + 10, 100 * i + 90);
    if (i % 4 == 3) program.mark(Record::wait);
  }
  const auto trace = program.end();
  const auto bursts_of = [&](const WorkFilter& filter) {
    return diagnose::cross_checks_of(trace, filter, diagnose::select_work(trace, filter, 1), 1)
        .bursts;
  };
  CHECK_EQ(bursts_of({}), 3);
  CHECK_EQ(bursts_of({"flash"}), 4);
  CHECK_EQ(bursts_of({"", "", 4}), 2);
}

TEST_CASE("a wait that outlasts a step's work counts for the step, unless other work prolongs it") {
  const auto span_with = [](bool other_work, std::int64_t waits_from_ns) {
    const Sandbox box;
    Recording program(box);
    program.range(1, 20);
    program.launch("flash", 5, 10, 101);
    if (other_work) program.launch("check", 21, 110, 590);
    program.writer.add(Record::wait, {.start_ns = waits_from_ns, .end_ns = 601'000, .process = 1});
    const auto trace = program.end();
    const WorkFilter filter{"", "step"};
    return diagnose::cross_checks_of(trace, filter, diagnose::select_work(trace, filter, 1), 1)
        .span_ns;
  };
  CHECK_EQ(span_with(false, 30'000), 600'000);
  CHECK_EQ(span_with(false, 301'000), 400'000);
  CHECK_EQ(span_with(true, 30'000), 100'000);
}

TEST_CASE("the steps of a host that runs ahead take as long as their period") {
  const Sandbox box;
  Recording program(box);
  for (std::int64_t step = 0; step < 10; ++step) {
    program.range(10 * step + 1, 10 * step + 9);
    program.launch("flash", 10 * step + 2, 1000 * step + 3, 1000 * step + 1001);
  }
  const auto trace = program.end();
  const WorkFilter filter{"", "step"};
  CHECK_EQ(
      diagnose::cross_checks_of(trace, filter, diagnose::select_work(trace, filter, 1), 1).span_ns,
      1e6);
}

TEST_CASE("lost records are an error, the profiler's marks are honoured, and children count") {
  const Sandbox box;
  Recording cut(box, 1), dropped(box, 2), marked(box, 3), child(box, 4), parent(box, 5);
  for (auto* each : {&cut, &dropped, &marked, &child, &parent}) each->launch("k", 1, 10, 20);
  cut.writer.flush();
  CHECK_HAS(error_of([&] { store::read_trace({cut.file}); }), "the records of process 1 were lost");
  CHECK_HAS(error_of([&] { dropped.end(3); }), "CUPTI lost 3 records");
  marked.mark(Record::profiler_start);
  marked.launch("k", 2, 30, 70);
  marked.mark(Record::profiler_stop);
  marked.launch("k", 3, 80, 90);
  const auto bracketed = diagnose::select_work(marked.end(), {}, 1);
  CHECK_EQ(bracketed.time_ns, 40'000);
  CHECK_EQ(bracketed.groups.at(0).ordinals.at(0), 1);
  child.end();
  parent.end();
  CHECK_EQ(diagnose::select_work(store::read_trace({child.file, parent.file, marked.file}), {}, 1)
               .launches,
           3);
}

TEST_CASE("a recorded sleep, synchronisation and lone copy are all found, from the stored file") {
  const auto run = store::read_results(project_file("tests/recorded/stalls.json"));
  const auto& trace = run.cases.at(0).profile->timeline.value();
  const auto summary = diagnose::summarise(trace, {}, 90);
  CHECK_EQ(kinds_of(summary.fixes), "host_work copy_could_overlap needless_sync");
  CHECK(summary.gaps.at(0).ns == doctest::Approx(4.95e6).epsilon(0.01));
  CHECK_EQ(summary.overlap_ns, 0);
  CHECK_HAS(report::profile_text(run, {}), "the host: the GPU is idle for 51% of the time");
  CHECK_EQ(store::to_json(store::parse_results(store::to_json(run), "a copy")),
           store::to_json(run));
}

TEST_CASE("a copy that overlaps, and a wait for a result, are not blamed") {
  const Sandbox box;
  Recording program(box);
  program.launch("k", 1, 10, 1000);
  program.launch(copy_to_device, 4, 200, 900, 8);
  program.launch(copy_to_host, 7, 1000, 1002);
  program.add(Activity::Kind::sync, "cudaStreamSynchronize", 10, 1005);
  program.launch("k", 1006, 1012, 2000);
  const auto summary = diagnose::summarise(program.end(), {}, 90);
  CHECK_EQ(kinds_of(summary.fixes), "");
  CHECK_EQ(summary.overlap_ns, 700'000);
  CHECK_EQ(summary.idle.at(0).name, "synchronisation");
}

TEST_CASE("a synchronisation that joins two streams is not called needless") {
  const Sandbox box;
  Recording program(box);
  program.launch("a", 1, 10, 1000);
  program.launch("b", 4, 12, 900, 8);
  program.add(Activity::Kind::sync, "cudaDeviceSynchronize", 10, 1005);
  program.launch("a", 1006, 1012, 2000);
  CHECK_EQ(kinds_of(diagnose::summarise(program.end(), {}, 90).fixes), "");
}

TEST_CASE("counts add up over a command's kernels, and are left out if one was not replayed") {
  const std::vector<KernelGroup> groups{{.total_ns = 950, .each_operation = 2},
                                        {.total_ns = 50, .each_operation = 5}};
  const CounterReading first{{{"a__b.sum", 10}, {"a__b.pct", 80}}},
      second_one{{{"a__b.sum", 1}, {"a__b.pct", 40}}};
  CHECK(diagnose::combine_readings(groups, {first, second_one}).values ==
        Metrics{{"a__b.sum", 25}, {"a__b.pct", 78}});
  const auto partial = diagnose::combine_readings(groups, {first, std::nullopt});
  CHECK(partial.values == Metrics{{"a__b.pct", 80}});
  CHECK_HAS(partial.problems.at(0).message, "only 1 of 2");
  CHECK(diagnose::combine_readings(groups, {std::nullopt, second_one}).values.empty());
}

TEST_CASE("recorded instructions put each fault on its line, or with no lines on its offset") {
  const auto listings =
      store::read_results(project_file("tests/recorded/lines.json")).cases.at(0).profile->listings;
  const auto rebuilt = [&](std::size_t index, bool with_lines) {
    std::vector<Instruction> readings;
    for (const auto& line : listings.at(index).lines) {
      for (const auto& each : line.instructions)
        readings.push_back(
            {each.offset, "", line.file, with_lines ? line.line : 0, each.counts, each.stalls});
    }
    return diagnose::make_listing("k", readings, {},
                                  [](const std::string&) { return Strings(19, " text "); });
  };
  CHECK_EQ(rebuilt(0, true).fixes.at(0).measured,
           "planted.cu:8: strided global accesses take 4.5 times the ideal sectors");
  CHECK_EQ(kinds_of(rebuilt(1, true).fixes), "bank_conflicts");
  CHECK_HAS(rebuilt(1, true).fixes.at(0).measured, "planted.cu:19:");
  CHECK_EQ(rebuilt(1, true).lines.at(0).text, "text");
  CHECK_HAS(rebuilt(0, false).fixes.at(0).measured,
            "offset 0x02f0: strided global accesses take 8.0 times");
  CHECK_HAS(rebuilt(0, false).notes.at(0), "-lineinfo");

  const auto code = diagnose::parse_disassembly(
      ".text.other:\n /*0000*/ NOP;\nk:\n.text.k:\n  /*0000*/   LDC R1, c[0x0][0x28] ;\n.L_x_0:\n  "
      "/*00a0*/  @P0 EXIT ;\n /*00b0*/ NOP ?WAIT15_END_GROUP;\n /*00c0*/ S2R R1, SR_TID.X &wr=0x0 "
      "?trans1;",
      "k");
  std::map<std::int64_t, std::string> texts;
  for (const auto& [address, instruction] : code) {
    if (address.callee.empty()) texts[address.offset] = instruction.text;
  }
  CHECK_EQ(code.at({"other", 0}).text, "NOP");
  CHECK(texts == std::map<std::int64_t, std::string>{{0, "LDC R1, c[0x0][0x28]"},
                                                     {0xa0, "@P0 EXIT"},
                                                     {0xb0, "NOP"},
                                                     {0xc0, "S2R R1, SR_TID.X"}});
}

TEST_CASE("kernels that overlap share the time, and their sum says that it exceeds it") {
  const Sandbox box;
  Recording program(box);
  program.launch("a", 1, 10, 110);
  program.launch("b", 2, 30, 70, 8);
  const auto trace = program.end();
  const auto selected = diagnose::select_work(trace, {}, 1);
  CHECK_EQ(selected.time_ns, 140'000);
  CHECK_HAS(selected.notes.at(0), "add up to 140.0 us, but they keep the GPU busy for 100.0 us");
  const auto summary = diagnose::summarise(trace, selected.groups, 90);
  CHECK_EQ(summary.kernels.at(0).share_ns(), 80'000);
  CHECK_EQ(summary.kernels.at(1).share_ns(), 20'000);
}

TEST_CASE("a kernel that launches others is named, if it is among those that are measured") {
  const Sandbox box;
  Recording program(box);
  program.writer.add(Record::parent_kernel, {}, "parent");
  program.launch("leaf", 1, 10, 20);
  program.launch("parent", 2, 30, 40);
  const auto trace = program.end();
  CHECK_HAS(diagnose::select_work(trace, {}, 1).unseen, "the kernel parent launches child kernels");
  CHECK_EQ(diagnose::select_work(trace, {"leaf"}, 1).unseen, "");
}

TEST_CASE("peak memory is what is held at once, in the program or in an instance of its range") {
  const Sandbox box;
  Recording recording(box);
  const auto memory = [&](std::int64_t us, std::int64_t address, std::int64_t bytes) {
    recording.writer.add(
        Record::memory,
        {.start_ns = 1000 * us, .launched_ns = address, .bytes = bytes, .process = 1});
  };
  memory(1, 0xA, 1000);
  recording.range(10, 20);
  memory(12, 0xA, 0);
  memory(11, 0xB, 30);
  memory(13, 0xC, 12);
  memory(14, 0xB, 0);
  memory(15, 0xB, 5);
  const auto trace = recording.end();
  CHECK_EQ(diagnose::peak_memory_of(trace, {}), 1030);
  CHECK_EQ(diagnose::peak_memory_of(trace, {.range = "step"}), 42);
}

}  // namespace gpubench::test
