#include "cupti/cupti.hpp"
#include "support/sandbox.hpp"
#include "worker/pass_plan.hpp"
#include "core/counter_sets.hpp"

// These use the real CUPTI host API, which needs no GPU.

namespace gpubench::test {

TEST_CASE("the default set fits the default cap on each chip") {
  for (const auto& [chip, passes] :
       {std::pair{"GH100", 9}, {"GA100", 9}, {"AD102", 7}, {"GB100", 8}, {"GB202", 8}}) {
    INFO(std::string(chip));
    const auto plan =
        worker::plan_passes(*cupti::open_catalog(chip), {counter_sets().at(0).metrics});
    CHECK_EQ(plan.passes, passes);
    CHECK(plan.problems.empty());
  }
}

TEST_CASE("at a cap of 8 an H100 leaves out only the SM throughput") {
  const auto plan =
      worker::plan_passes(*cupti::open_catalog("GH100"), {counter_sets().at(0).metrics, 8});
  CHECK_EQ(join(plan.metrics, " "), "gpu_memory_peak_pct gpu_l2_peak_pct gpu_tensor_active_pct");
  CHECK_EQ(plan.passes, 6);
  CHECK_HAS(plan.problems.at(0).message, "gpu_sm_peak_pct was left out: with it 9 passes");
}

TEST_CASE("a metric that the chip lacks gets a spelling from the chip's own list") {
  const auto plan =
      worker::plan_passes(*cupti::open_catalog("GH100"),
                          {{"smsp__inst_excuted.sum", "dram__bytes", "dram__bytes.sum"}});
  CHECK_EQ(join(plan.metrics, " "), "dram__bytes.sum");
  CHECK_HAS(plan.problems.at(0).message, "did you mean 'smsp__inst_executed.sum'?");
  CHECK_HAS(plan.problems.at(1).message, "did you mean 'dram__bytes.sum'?");
  CHECK_HAS(error_of([] { cupti::open_catalog("gh100"); }), "did you mean 'GH100'?");
}

}  // namespace gpubench::test
