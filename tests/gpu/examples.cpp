#include "support/sandbox.hpp"

namespace gpubench::test {

TEST_CASE("every shipped spec runs, verifies and gets its counters") {
  const Sandbox box;
  const auto results = box.results({"run", project_file("specs"), "--baselines", "none"});
  for (const auto& result : results.cases) {
    INFO(result.id);
    CHECK((result.status == Status::ok || result.skip_passes));
    CHECK(result.counter_problems.empty());
    CHECK_EQ(join(result.notes, "; "), "");
  }
  CHECK(case_of(results, "reduce/cub").metrics.at("gpu_memory_peak_pct") > 50);
}

}  // namespace gpubench::test
