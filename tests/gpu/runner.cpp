#include "process/lock.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

constexpr const char* fma_spec =
    "[[bench]]\nname = 'fma'\nkernel = 'builtin:fma'\nparams.iterations = 200\ncounters = "
    "[]\nbudget = '1s'\n";

void wait_for_output(process::Child& child, const std::string& text) {
  while (!mentions(child.output(), text))
    REQUIRE_FALSE(child.wait(now_ns() + 10 * millisecond).has_value());
}

}  // namespace

TEST_CASE("each round has its clock, which agrees with NVML's, at every pace") {
  const Sandbox box;
  box.write(
      "s.toml",
      fma_spec +
          std::string("rounds = 2\naxes.how = ['burst', 'rested', 'sustained']\npace = '{how}'\n"));
  for (const auto& result : box.results({"run", "s.toml"}).cases) {
    const auto& timing = result.timing.value();
    CHECK(result.id.ends_with(name_of(timing.setup.pace)));
    REQUIRE_EQ(timing.rounds_cycles.size(), 2);
    CHECK(timing.rounds_mhz.at(0) ==
          doctest::Approx(result.telemetry.value().sm_mhz).epsilon(0.25));
    CHECK(result.telemetry->power_w > 0);
  }
}

TEST_CASE("beside another user of the GPU the answer is undecided, and no baseline is stored") {
  const Sandbox box;
  box.write("s.toml", fma_spec);
  box.run({"baseline", "update", "s.toml"}).exits(0);
  box.write("other.toml", "[[bench]]\nname = 'b'\nkernel = 'builtin:spin'\nparams.ns = '20s'\n");
  process::Child neighbour(box.command({"exec", "other.toml"}));
  wait_for_output(neighbour, "running");
  CHECK_HAS(box.run({"run", "s.toml", "--ci"}).exits(4).out, "another process is using the GPU");
  CHECK_HAS(box.run({"baseline", "update", "s.toml", "--all"}).exits(3).out, "1 refused");
}

TEST_CASE("a second run queues until the first lets the GPU go") {
  const Sandbox box;
  box.write("s.toml", fma_spec + std::string("rounds = 1\n"));
  auto lock = process::try_lock(box.results({"run", "s.toml"}).device.uuid);
  REQUIRE(static_cast<bool>(lock));
  process::Child queued(box.command({"run", "s.toml"}));
  wait_for_output(queued, "waiting for another gpubench");
  lock = Descriptor();
  CHECK(queued.wait(now_ns() + 100 * second).value().ok());
}

}  // namespace gpubench::test
