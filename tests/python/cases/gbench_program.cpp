// A Google Benchmark program whose times are what the environment says, so that no load moves them.

#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

namespace {

std::string knob(const char* name, const char* usual) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : usual;
}

void scale(benchmark::State& state) {
  const bool is_target = state.range(0) == 64;
  const auto fault = is_target ? knob("FAULT", "") : "";
  if (fault == "crash") std::abort();
  if (fault == "error") state.SkipWithError("no memory");
  const double seconds =
      1e-5 * static_cast<double>(state.range(0)) * (is_target ? std::stod(knob("SLOW", "1")) : 1);
  double setup = is_target ? std::stod(knob("SETUP", "0")) : 0;
  while (state.KeepRunning()) state.SetIterationTime(seconds + std::exchange(setup, 0));
  state.counters["rows"] = 1 / seconds;
  state.counters["temporary_bytes"] = std::stod(knob("MEMORY", "100"));
}

}  // namespace

int main(int argc, char** argv) {
  std::puts("a banner of the program's own");
  benchmark::RegisterBenchmark("scale<float>", scale)->Arg(8)->Arg(64)->Arg(512)->UseManualTime();
  if (knob("TWIN", "") == "1")
    benchmark::RegisterBenchmark("scale<float>", scale)->Arg(8)->UseManualTime();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
