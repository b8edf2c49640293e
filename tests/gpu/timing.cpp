#include "support/sandbox.hpp"

// The times checked here are the GPU's own, behind the gate, so a busy host does not move them.

namespace gpubench::test {
namespace {

constexpr const char* spin_spec =
    "[[bench]]\nname = 'spin'\nkernel = 'builtin:spin'\nparams.ns = '100us'\ncounters = []\n";

}  // namespace

TEST_CASE("a spin of known length is measured truly, with the timing metrics") {
  const Sandbox box;
  box.write("s.toml", spin_spec);
  const auto results = box.results({"run", "s.toml"});
  const auto& spin = results.cases.at(0);
  CHECK(spin.timing->setup.method == Method::graph);
  CHECK(spin.timing->time_ns == doctest::Approx(100000).epsilon(0.015));
  CHECK(
      spin.metrics.at("cuda_event_ms") ==
      doctest::Approx(spin.timing->time_ns * static_cast<double>(spin.timing->setup.chunk) / 1e6));
  CHECK(spin.metrics.at("host_overhead_ms") > 0);
  CHECK_FALSE(results.device.driver.empty());
  CHECK_EQ(box.results({"run", "s.toml", "--device", results.device.uuid}).device.uuid,
           results.device.uuid);
  CHECK_HAS(box.run({"run", "s.toml", "--device", "99"}).exits(3).err, "there is no GPU '99'");
}

TEST_CASE("unchanged code passes, and a spin 5% longer fails by name") {
  const Sandbox box;
  box.write("s.toml", spin_spec);
  box.run({"baseline", "update", "s.toml"}).exits(0);
  CHECK_HAS(box.run({"run", "s.toml", "--ci"}).exits(0).out, "1 same");
  CHECK_HAS(box.run({"run", "s.toml", "--ci", "--set", "ns=105us"}).exits(1).out,
            "--filter s/spin");
}

TEST_CASE(
    "blocking launches fall back to the stream method, which is never compared with a graph") {
  Sandbox box;
  box.write("s.toml", spin_spec + std::string("rounds = 2\n"));
  box.environment["CUDA_MODULE_LOADING"] = "LAZY";
  box.run({"baseline", "update", "s.toml"}).exits(0);
  box.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  const auto spin = box.results({"run", "s.toml", "--ci"}, 4).cases.at(0);
  CHECK_EQ(spin.verdict->reason, "method was graph, now stream");
  CHECK_EQ(spin.timing->rounds_mhz.size(), 2);
  CHECK_HAS(spin.notes.at(0), "CUDA_LAUNCH_BLOCKING");
}

TEST_CASE("a call has the usual queues, and its buffers in one place after any other case") {
  const Sandbox box;
  box.write("s.toml", R"([defaults]
rounds = 1
counters = []
[[bench]]
name = "plain"
kernel = "builtin:empty"
[[bench]]
name = "call"
axes.n = ["3Mi", "100Mi", "5Mi"]
buffers.first = { type = "u8", count = "4Mi", role = "out" }
buffers.data = { type = "u8", count = "n", role = "out" }
call = 'cudaMemsetAsync(data, 1, n, stream); cudaMemsetAsync(first, 1, 4 << 20, stream);'
setup = '''
#include <unistd.h>
#include <cstdlib>
#include <fstream>
if (std::getenv("CUDA_DEVICE_MAX_CONNECTIONS") != nullptr) std::abort();
std::ofstream("places", std::ios::app) << getpid() << ' ' << static_cast<void*>(data) << '\n';'''
)");
  box.run({"run", "s.toml"}).exits(0);
  // The last three are from the round, and the others from the trace.
  const auto places = split(trim(box.read("places")), '\n');
  REQUIRE(places.size() >= 3);
  CHECK_EQ(std::ranges::count(places, places.back()), 3);
}

TEST_CASE("a hung kernel and a lack of memory fail their own cases only") {
  const Sandbox box;
  box.write("s.toml", R"([defaults]
rounds = 1
counters = []
[[bench]]
name = "hangs"
kernel = "builtin:spin"
params.ns = "5s"
timeout = "1s"
[[bench]]
name = "huge"
kernel = "builtin:memset"
params.bytes = "100TiB"
[[bench]]
name = "after"
kernel = "builtin:empty"
)");
  const auto results = box.results({"run", "s.toml"}, 3);
  CHECK(case_of(results, "hangs").status == Status::timed_out);
  CHECK_HAS(case_of(results, "huge").reason, "out of memory");
  CHECK(case_of(results, "after").status == Status::ok);
}

}  // namespace gpubench::test
