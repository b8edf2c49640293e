// Causes beyond the planted ones: the make-up of the work, the chip's units and the stall reasons.

#include <fmt/core.h>

#include "diagnose/advice.hpp"
#include "diagnose/diagnosis.hpp"
#include "model/chip_units.hpp"
#include "support/made_results.hpp"
#include "support/recorded.hpp"

namespace gpubench::test {
namespace {

Ingredient kernel(const std::string& name, double us, double count = 1) {
  return {Activity::Kind::kernel, name, count, us * microsecond};
}

/// An operation of this many microseconds, whose ingredients run in turn unless `busy_us` is given.
CaseResult made_of(double us, const std::vector<Ingredient>& ingredients, double busy_us = 0) {
  auto result = timed("s/b", around(us * microsecond));
  Makeup makeup{ingredients};
  for (const auto& each : ingredients) makeup.busy_ns += each.time_ns;
  if (busy_us > 0) makeup.busy_ns = busy_us * microsecond;
  result.code = Code{.makeup = makeup};
  return result;
}

std::string causes_between(const CaseResult& old, const CaseResult& now) {
  Strings lines;
  for (const auto& cause : verdict_between(old, now, run_of({}).device).causes)
    lines.push_back(cause.kind + ": " + cause.measured);
  return join(lines, "\n");
}

CaseResult slowed(CaseResult result, double factor) {
  auto& timing = result.timing.value();
  timing.time_ns *= factor;
  for (auto* rounds : {&timing.rounds_ns, &timing.rounds_cycles}) {
    for (double& value : *rounds) value *= factor;
  }
  return result;
}

void multiply(CaseResult& result, const Strings& evidence, double factor) {
  for (const auto& metric : evidence) result.evidence.at(metric) *= factor;
}

}  // namespace

TEST_CASE("a change in what an operation consists of is its cause") {
  const auto old = made_of(102, {kernel("gemm<64>", 80), kernel("bias", 20)});
  const auto with = [&](double us, const Ingredient& more) {
    return causes_between(old, made_of(us, {kernel("gemm<64>", 80), kernel("bias", 20), more}));
  };
  CHECK_EQ(with(133, kernel("cast", 30)),
           "new_kernel: the operation has 1 new kernel: cast (30.00 us)");
  CHECK_EQ(with(143, {Activity::Kind::copy, "", 2, 40000}),
           "new_copy: the operation has 2 new copies (40.00 us)");
  CHECK_EQ(with(113, {Activity::Kind::memset, "", 1, 10000}),
           "new_memset: the operation has a new memset (10.00 us)");
  CHECK_EQ(causes_between(old, made_of(170, {kernel("gemm<64>", 80), kernel("bias", 25, 64)})),
           "more_launches: launches of the kernel bias went from 1 to 64");
  CHECK_EQ(causes_between(old, made_of(150, {kernel("gemm<64>", 80), kernel("bias", 20)})),
           "longer_gaps: the time between the launches went from 2.000 us to 50.00 us");
  CHECK_EQ(causes_between(old, made_of(122, {kernel("gemm<32>", 100), kernel("bias", 20)})),
           "slower_kernel: the kernel gemm<32> went from 80.00 us to 100.0 us");
  CHECK_EQ(causes_between(old, made_of(222, {kernel("fallback", 200), kernel("bias", 20)})),
           "other_kernel: fallback (200.0 us) runs in place of gemm<64> (80.00 us)");
  CHECK_HAS(causes_between(made_of(82, {kernel("gemm<64>", 80), kernel("bias", 20)}, 80), old),
            "overlap_lost: work that overlapped runs in turn");
  CHECK_EQ(causes_between(made_of(50, {{Activity::Kind::copy, "", 1, 49000}}),
                          made_of(150, {{Activity::Kind::copy, "", 1, 149000}})),
           "slower_copy: copies went from 49.00 us to 149.0 us");
  // Launches by name are known without a trace.
  CHECK_EQ(causes_between(made_of(100, {kernel("k", 0)}), made_of(200, {kernel("k", 0, 2)})),
           "more_launches: launches of the kernel k went from 1 to 2");
}

TEST_CASE("a kernel that is merely slower is blamed neither on its gaps nor on its new name") {
  CHECK_EQ(causes_between(made_of(110, {kernel("k<1>", 100)}), made_of(220, {kernel("k<2>", 200)})),
           "");
  CHECK_EQ(causes_between(made_of(100, {kernel("k", 100)}), made_of(103, {kernel("k", 100)})), "");
  const auto run = recorded("examples.json");
  auto padded = case_of(run, "kernel=transpose_padded");
  auto tiled = case_of(run, "kernel=transpose_tiled");
  padded.code.value().makeup = Makeup{{kernel("transpose_padded", 0)}};
  tiled.code.value().makeup = Makeup{{kernel("transpose_tiled", 0)}};
  const auto causes = verdict_between(padded, tiled, run.device).causes;
  CHECK_EQ(causes.at(0).kind, "bank_conflicts");
  CHECK_EQ(causes.back().kind, "other_kernel");
}

TEST_CASE("each slower variant of the examples has the cause that sets it apart") {
  const auto run = recorded("examples.json");
  const auto first = [&](const char* old, const char* now) {
    return verdict_between(case_of(run, old), case_of(run, now), run.device).causes.at(0).kind;
  };
  CHECK_EQ(first("kernel=transpose_padded", "kernel=transpose_naive"), "strided_stores");
  CHECK_EQ(first("reach=4/shape=square", "reach=2/shape=square"), "more_shared");
}

TEST_CASE("the unit that bounds a case is named, from its own counter or else from the others") {
  const auto run = recorded("examples.json");
  const auto unit_of = [&](const char* id, const Metrics& units = {}) {
    auto result = case_of(run, id);
    result.units = units;
    return diagnose::diagnosis_of(result, run.device).value().unit;
  };
  CHECK_EQ(unit_of("copy"), unit::dram);
  CHECK_EQ(unit_of("kernel=transpose_naive"), unit::l2);
  CHECK_EQ(unit_of("reach=2/shape=square"), unit::l1);
  CHECK_EQ(unit_of("mma"), unit::tensor);
  CHECK_EQ(
      unit_of("fma", {{unit::issue, 98}, {unit::fma, 96}, {unit::fma_heavy, 97}, {unit::l1, 99}}),
      unit::fma);
  CHECK_EQ(unit_of("fma", {{unit::issue, 50}, {unit::fma, 49}, {unit::fma_heavy, 97}}),
           unit::fma_heavy);
  CHECK_EQ(unit_of("fma", {{unit::issue, 98}, {unit::fma, 50}, {unit::alu, 60}}), unit::issue);
  const auto planted = recorded("planted.json");
  CHECK_EQ(diagnose::diagnosis_of(case_of(planted, "small_grid"), planted.device).value().unit, "");
}

TEST_CASE("a stream is bound by DRAM, also on an H200, whose L2 it keeps busier still") {
  const auto run = recorded("examples.json");
  const auto unit_at = [&](double dram_pct) {
    auto result = case_of(run, "saxpy");
    result.units = {{unit::dram, dram_pct}};
    result.metrics[counter::memory_pct] = dram_pct;
    result.metrics[counter::l2_pct] = 79.1;
    return diagnose::diagnosis_of(result, run.device).value().unit;
  };
  CHECK_EQ(unit_at(71.9), unit::dram);
  CHECK_EQ(unit_at(50), unit::l2);
}

TEST_CASE("the hit rate of an idle cache is not listed as having moved") {
  const auto run = recorded("examples.json");
  const auto is_listed = [&](const char* id) {
    const auto& old = case_of(run, id);
    auto now = slowed(old, 1.05);
    now.evidence[counter::l2_hit_pct] += 20;
    return std::ranges::count(verdict_between(old, now, run.device).moved, counter::l2_hit_pct,
                              &Move::metric) > 0;
  };
  CHECK(is_listed("copy"));
  CHECK_FALSE(is_listed("fma"));
}

TEST_CASE("a large regression has a cause whichever unit saturates") {
  const auto run = recorded("examples.json");
  for (const auto& gauge : unit::gauges) {
    auto old = case_of(run, "saxpy");
    auto now = slowed(old, 2);
    for (auto* side : {&old, &now}) {
      auto& figure = gauge.name == std::string(unit::l2) ? side->metrics[counter::l2_pct]
                                                         : side->units[gauge.name];
      if (side == &now) side->metrics[counter::l2_pct] /= 2;
      figure = side == &old ? 10 : 90;
    }
    const auto causes = verdict_between(old, now, run.device).causes;
    CHECK_HAS(causes.empty() ? "" : causes[0].measured, gauge.name);
  }
}

TEST_CASE("a large regression has a cause whichever stall grows, or says that nothing did") {
  const auto run = recorded("examples.json");
  const auto& old = case_of(run, "saxpy");
  auto slower = slowed(old, 2);
  for (const char* metric : {counter::memory_pct, counter::l2_pct}) slower.metrics[metric] /= 2;
  Metrics stalls;
  for (const auto& [metric, value] : old.evidence) {
    if (glob_match(counter::stalls, metric) && !mentions(metric, "stalled_selected"))
      stalls[metric] = value;
  }
  CHECK_EQ(stalls.size(), 18);
  for (const auto& [metric, value] : stalls) {
    auto now = slower;
    now.evidence[metric] += sum_of(stalls);
    const auto causes = verdict_between(old, now, run.device).causes;
    CHECK_HAS(metric, causes.empty() ? "a cause" : causes[0].kind.substr(6));
  }
  const auto unexplained = verdict_between(old, slower, run.device);
  CHECK(unexplained.causes.empty());
  CHECK_HAS(join(unexplained.notes, "\n"), "the cause may lie outside the kernels");
}

TEST_CASE("loads that stop hitting L1 are a cause, though no unit is near its limit") {
  const auto run = recorded("examples.json");
  auto old = case_of(run, "reach=2/shape=square");
  old.evidence[counter::load_sectors] = 4e7;
  old.evidence[counter::l1_hit_pct] = 95;
  auto now = slowed(old, 3);
  now.evidence[counter::l1_hit_pct] = 0;
  for (const char* metric : {counter::memory_pct, counter::l2_pct}) now.metrics[metric] = 31;
  const auto cause = verdict_between(old, now, run.device).causes.at(0);
  CHECK_EQ(cause.kind, "busy_l2");
  CHECK_HAS(cause.measured, "from 95% to 0%");
}

TEST_CASE("more instructions are not blamed for a time that has grown far more than they have") {
  const auto run = recorded("examples.json");
  const auto first = [&](double factor) {
    const auto& old = case_of(run, "saxpy");
    auto now = slowed(old, factor);
    multiply(now, {counter::instructions, counter::thread_instructions}, 1.8);
    for (const char* metric : {counter::memory_pct, counter::l2_pct}) now.metrics[metric] /= factor;
    now.evidence.at(replace_all(counter::stalls, "*", "long_scoreboard")) *= factor / 1.8;
    return verdict_between(old, now, run.device).causes.at(0).kind;
  };
  CHECK_EQ(first(5.4), "stall_long_scoreboard");
  CHECK_EQ(first(1.8), "more_instructions");
}

TEST_CASE("the loads that each half of a warp repeats belong to its divergence") {
  const auto run = recorded("examples.json");
  const auto kinds = [&](double thread_growth) {
    const auto& old = case_of(run, "saxpy");
    auto now = slowed(old, 2);
    multiply(now, {counter::instructions, counter::load_sectors, counter::load_requests}, 2);
    now.evidence.at(counter::thread_instructions) *= thread_growth;
    for (const char* metric : {counter::memory_pct, counter::l2_pct}) now.metrics[metric] /= 2;
    Strings all;
    for (const auto& cause : verdict_between(old, now, run.device).causes)
      all.push_back(cause.kind);
    return all;
  };
  CHECK(kinds(1) == Strings{"divergence"});
  CHECK(contains(kinds(2), "more_loads"));
}

TEST_CASE("more sectors for the same bytes are narrower loads, and not more data") {
  const auto run = recorded("examples.json");
  const auto first = [&](double used_pct) {
    auto old = case_of(run, "saxpy");
    auto now = slowed(old, 2.8);
    old.evidence[counter::load_used_pct] = 100;
    now.evidence[counter::load_used_pct] = used_pct;
    multiply(now, {counter::load_sectors, counter::load_requests}, 8);
    return verdict_between(old, now, run.device).causes.at(0).kind;
  };
  CHECK_EQ(first(12.5), "narrow_loads");
  CHECK_EQ(first(100), "more_loads");
}

TEST_CASE("the loads that replace a little tensor work belong to its loss") {
  const auto run = recorded("examples.json");
  const auto first = [&](double tensor_pct) {
    auto old = case_of(run, "saxpy");
    auto now = slowed(old, 6);
    old.metrics[counter::tensor_pct] = old.evidence[counter::tensor_pct] = 4;
    now.metrics[counter::tensor_pct] = now.evidence[counter::tensor_pct] = tensor_pct;
    multiply(now,
             {counter::instructions, counter::thread_instructions, counter::load_sectors,
              counter::load_requests},
             20);
    return verdict_between(old, now, run.device).causes.at(0).kind;
  };
  CHECK_EQ(first(0), "tensor_cores_lost");
  CHECK_EQ(first(4.0 / 6), "more_loads");
}

TEST_CASE("atomics on shared memory and reads of host memory are causes of their own") {
  const auto run = recorded("examples.json");
  auto old = case_of(run, "kernel=transpose_padded");
  auto now = case_of(run, "kernel=transpose_tiled");
  old.evidence[counter::shared_atomics] = old.evidence[counter::host_sectors] = 0;
  now.evidence[counter::shared_atomics] = 5e5;
  CHECK_EQ(verdict_between(old, now, run.device).causes.at(0).kind, "shared_atomics");
  now = slowed(old, 20);
  now.evidence[counter::host_sectors] = 2e6;
  CHECK_EQ(verdict_between(old, now, run.device).causes.at(0).kind, "host_memory");
}

}  // namespace gpubench::test
