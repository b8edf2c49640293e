#include <cstdlib>

#include "support/load_spec.hpp"

namespace gpubench::test {

TEST_CASE("the first example has the ids, chunks and counters that it promises") {
  const auto cases =
      spec::load({.paths = {project_file("specs/memset.toml")}, .kinds = kinds::all_kinds()},
                 &hopper)
          .suites.at(0)
          .cases;
  CHECK_EQ(ids_of(cases), "memset/fill/bytes=1Mi memset/fill/bytes=64Mi memset/fill/bytes=1Gi");
  CHECK_EQ(cases.at(1).timing.chunk.value(), 16);
  CHECK_EQ(cases.at(1).work.bytes, 67108864);
  CHECK_EQ(join(cases.at(1).counters.metrics, " "),
           "gpu_memory_peak_pct gpu_l2_peak_pct gpu_sm_peak_pct gpu_tensor_active_pct");
  CHECK_EQ(cases.at(1).counters.max_passes, 16);
}

TEST_CASE("ids sort their axes and do not depend on how a value was typed") {
  CHECK_EQ(ids_of(load_spec(empty_bench("axes = { z = ['2^26', 0.50, '10us'], a = 'x/y' }"))),
           "s/b/a=x%2Fy/z=64Mi s/b/a=x%2Fy/z=0.5 s/b/a=x%2Fy/z=10000");
}

TEST_CASE("a shape puts its name in the id and its fields in scope") {
  const auto cases = load_spec(empty_bench(
      "axes.shape = [{ name = 'qkv', k = 4 }, { name = '2d', k = 8 }]\nchunk = 'k * 2'"));
  CHECK_EQ(ids_of(cases), "s/b/shape=qkv s/b/shape=2d");
  CHECK_EQ(cases.at(1).timing.chunk.value(), 16);
}

TEST_CASE("a list in chunk or kernel is an axis, even with one value") {
  const auto cases =
      load_spec("[[bench]]\nname = 'b'\nkernel = ['builtin:empty']\nchunk = [1, '2 * 4']");
  CHECK_EQ(ids_of(cases), "s/b/chunk=1/kernel=builtin:empty s/b/chunk=8/kernel=builtin:empty");
  CHECK_EQ(cases.at(1).timing.chunk.value(), 8);
}

TEST_CASE("where prunes, and requires skips without reading the rest") {
  CHECK_EQ(
      ids_of(load_spec(empty_bench("axes = { n = [6, 8], t = [3, 4] }\nwhere = 'n % t == 0'"))),
      "s/b/n=6/t=3 s/b/n=8/t=4");
  const auto skipped =
      load_spec(empty_bench("requires = 'device.cc >= 100'\nchunk = 'device.cc - 99'")).at(0);
  CHECK_EQ(skipped.skip_reason, "requires device.cc >= 100");
  CHECK(skipped.skip_passes);
}

TEST_CASE("params refer to each other and to the device, in any order") {
  const auto spec = empty_bench(
      "params = { a = 'b * 2', b = 'device.sm_count', c = 'plain words', d = '{c}-{{a}}-{x}' "
      "}\nchunk = 'a'");
  const auto bench = load_spec(spec).at(0);
  CHECK_EQ(bench.timing.chunk.value(), 264);
  CHECK_EQ(bench.params.at("d"), "plain words-{a}-{x}");
  CHECK_EQ(ids_of(load_spec(spec, {}, nullptr)), "s/b");
}

TEST_CASE("a value from the environment is used but not stored") {
  ::setenv("TEST_SECRET", "7", 1);
  const auto bench =
      load_spec(empty_bench("params = { a = '{env.TEST_SECRET}', b = 'a + 1' }\nchunk = 'b'"))
          .at(0);
  CHECK_EQ(bench.timing.chunk.value(), 8);
  CHECK_EQ(bench.params.at("a"), "{env.TEST_SECRET}");
  CHECK_EQ(bench.params.at("b"), "a + 1");
}

TEST_CASE("defaults merge into tables key by key") {
  const auto cases =
      load_spec("[defaults]\nsamples = 5\nparams = { a = 1, n = 2 }\ngate.time = '5%'\n" +
                empty_bench("params.b = 3\naxes.n = [4]\nchunk = 'a + b + n'"));
  CHECK_EQ(cases.at(0).timing.chunk.value(), 8);
  CHECK_EQ(cases.at(0).timing.samples.value(), 5);
  CHECK_EQ(cases.at(0).gates.time_pct.value(), 5);
}

TEST_CASE("a buffer takes from the defaults what it does not say itself") {
  const auto cases = load_spec(
      "[defaults]\nbuffers.x = { type = 'i8', count = 1 }\n[[bench]]\nname = 'b'\ncall = "
      "'f()'\nbuffers.x.count = 20");
  CHECK_EQ(cases.at(0).data.bytes, 20);
}

TEST_CASE("--set may leave one bench with no cases, but not all") {
  const auto spec =
      empty_bench("axes.n = [5]\nwhere = 'n > 4'") +
      "[[bench]]\nname = 'c'\nkernel = 'builtin:empty'\naxes.n = [5]\nwhere = 'n > 2'";
  CHECK_EQ(ids_of(load_spec(spec, {.sets = {"n=3"}})), "s/c/n=3");
  CHECK_HAS(error_of([&] { load_spec(spec, {.sets = {"n=1"}}); }), "leaves no cases");
  CHECK_HAS(error_of([&] { load_spec(spec, {.sets = {"n=1,048,576"}}); }),
            "no thousands separator");
}

TEST_CASE("--set replaces params, axes and shapes, and --filter selects") {
  const auto spec = empty_bench(
      "axes = { n = [1], s = [{ name = 'x' }, { name = 'y' }] }\nparams.k = 1\nchunk = 'k'");
  const auto cases =
      load_spec(spec, {.filters = {"*n=2*"}, .sets = {"n=min(2, 3),4", "k=2Ki", "s=y"}});
  CHECK_EQ(ids_of(cases), "s/b/n=2/s=y");
  CHECK_EQ(cases.at(0).timing.chunk.value(), 2048);
  CHECK_HAS(error_of([&] { load_spec(spec, {.sets = {"kk=1"}}); }),
            "no bench has a param or axis named 'kk'; did you mean 'k'?");
  CHECK_HAS(error_of([&] { load_spec(spec, {.filters = {"n=1"}}); }), "try '*n=1*'");
}

TEST_CASE("gated counters come first, and flags replace the spec's sets") {
  const auto spec = "[counter_sets]\nmine = ['a__b.sum', 0]\n" +
                    empty_bench("counters = 'mine'\ngate.gpu_sm_peak_pct = { min = 1 }");
  CHECK_EQ(join(load_spec(spec).at(0).counters.metrics, " "),
           "gpu_sm_peak_pct a__b.sum gpu_memory_peak_pct gpu_l2_peak_pct gpu_tensor_active_pct");
  const spec::Options flagged{.counters = spec::CounterOverride{"--counters ", {"c__d.sum"}}};
  CHECK_EQ(join(load_spec(spec, flagged).at(0).counters.metrics, " "), "gpu_sm_peak_pct c__d.sum");
  CHECK(load_spec(spec, {.no_counters = true}).at(0).counters.metrics.empty());
}

TEST_CASE("a metric of the user's knows which way is better") {
  const auto bench = load_spec(empty_bench(R"(params.rows = 8
metrics = { rate = "rows * 1000 / time_ns", cost = "smsp__inst_executed.sum / rows" }
gate = { rate = "1%", cost = "2 %" })"))
                         .at(0);
  CHECK_EQ(bench.metrics.at(0).compute({{"time_ns", 4000}}).value(), 2);
  CHECK_FALSE(bench.metrics.at(1).compute({}).has_value());
  CHECK(bench.gates.metrics.at(0).higher_is_better);
  CHECK(bench.gates.metrics.at(0).follows_time);
  CHECK_FALSE(bench.gates.metrics.at(1).higher_is_better);
  CHECK_EQ(bench.counters.metrics.at(0), "smsp__inst_executed.sum");
}

TEST_CASE("built-in workloads know their work") {
  const auto work = [](const std::string& kernel, const std::string& params) {
    return load_spec("[[bench]]\nname = 'b'\nkernel = 'builtin:" + kernel + "'\nparams = {" +
                     params + "}")
        .at(0)
        .work;
  };
  CHECK_EQ(work("memcpy", "bytes = 100").bytes, 200);
  CHECK_EQ(work("memcpy", "bytes = 100, direction = 'h2d'").bytes, 100);
  CHECK_EQ(work("saxpy", "n = 10").bytes, 120);
  CHECK_EQ(work("saxpy", "n = 10").flops, 20);
  CHECK_EQ(work("fma", "iterations = 200").flops, 1056.0 * 256 * 200 * 32 * 2);
  CHECK_EQ(work("mma", "iterations = 1").flops, 1056.0 * 8 * 4 * 8192);
}

TEST_CASE("a no-break space reads as a space") {
  const auto bench =
      load_spec(empty_bench("axes.n = ['64\u00A0MiB', '1\u202F+ 1']\ngate.time = '3\u00A0%'"));
  CHECK_EQ(ids_of(bench), "s/b/n=64Mi s/b/n=2");
  CHECK_EQ(bench[0].gates.time_pct.value(), 3);
}

}  // namespace gpubench::test
