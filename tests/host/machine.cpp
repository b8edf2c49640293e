#include <algorithm>
#include <future>
#include <mutex>
#include <thread>

#include "process/lock.hpp"
#include "smi/nvml.hpp"
#include "support/host_spec.hpp"

namespace gpubench::test {
namespace {

struct StandInBox : HostBox {
  explicit StandInBox(const std::string& behaviour) {
    for (const char* name : {"libnvidia-ml.so.1", "librocm_smi64.so", "libamd_smi.so"})
      fs::create_symlink(program().parent_path() / "../tests/libvendor-libraries.so", path(name));
    environment["LD_LIBRARY_PATH"] = path();
    environment["STAND_IN"] = behaviour;
  }

  Ran monitor(const std::string& format) const {
    return run({"monitor", "--count", "2", "--interval", "1ms", "--report", format});
  }
};

std::ptrdiff_t calls_in(const Ran& ran, const std::string& call) {
  return std::ranges::count_if(split(ran.err, '\n'),
                               [&](const auto& line) { return line.starts_with(call + " "); });
}

}  // namespace

TEST_CASE("monitor gives what a card supports, and leaves the rest absent") {
  const StandInBox box("nvml");
  const auto lines = split(box.monitor("json").exits(0).out, '\n');
  REQUIRE_EQ(lines.size(), 5);
  CHECK_HAS(
      lines[2],
      R"({"energy_j":2.5,"gpu":0,"graphics_mhz":1000.0,"memory_mhz":1002.0,"name":"Stand-in, \"N\"","power_throttled":0.0,"power_w":123.456,"sm_mhz":1001.0,"thermal_throttled":1.0,)");
  for (const char* absent : {"power_w", "energy", "nvlink"})
    CHECK_FALSE(mentions(lines[3], absent));
  CHECK_HAS(box.monitor("csv").out, "0,1,\"Stand-in, \"\"N\"\"\",,,,,,,,1000,1001,1002,0,1,,,,\n");
  CHECK_HAS(
      box.run({"monitor", "--count", "3", "--interval", "1ms", "--out", "t.csv"}).exits(0).out,
      "123 W");
  CHECK_EQ(split(box.read("t.csv"), '\n').size(), 8);
  for (const char* command : {"monitor", "run"}) {
    Strings arguments{command, "--out", "t.json", "--report", "csv=./t.json"};
    if (arguments[0] == "run") arguments.emplace_back("s.toml");
    CHECK_HAS(box.run(arguments).exits(2).err, "two reports would go to t.json");
  }
}

TEST_CASE("monitor's duration is a deadline, however slow the readings are") {
  const auto ran =
      StandInBox("nvml slow")
          .run({"monitor", "--duration", "50ms", "--interval", "1ms", "--report", "json"});
  CHECK_EQ(split(trim(ran.exits(0).out), '\n').size(), 2);
}

TEST_CASE("AMD's PCIe rates, which block the other readings, are read only at a long interval") {
  const StandInBox box("rocm");
  CHECK_EQ(calls_in(box.monitor("json"), "pcie"), 0);
  CHECK_HAS(
      box.run({"monitor", "--count", "2", "--interval", "2s", "--report", "json"}).exits(0).out,
      R"("pcie_rx_bytes_s":5120.0,"pcie_tx_bytes_s":2560.0)");
}

TEST_CASE("NVML is asked for a GPU by its UUID, so the order in which CUDA shows them has no say") {
  const smi::VendorLibrary stand_in({program().parent_path() / "../tests/libvendor-libraries.so"});
  ::setenv("STAND_IN", "nvml", 1);
  CHECK_EQ(smi::Nvml::open("GPU-first", stand_in)->glance().power_w, 123.456);
  CHECK_EQ(smi::Nvml::open("GPU-second", stand_in)->glance().power_w, 0);
  ::setenv("STAND_IN", "nvml instant", 1);
  CHECK_EQ(smi::Nvml::open("GPU-first", stand_in)->glance().power_w, 300.5);
  // A display server and the clients of MPS have lists of their own.
  CHECK(smi::Nvml::open("GPU-first", stand_in)->processes() == std::vector<unsigned>{71, 72, 73});
  ::unsetenv("STAND_IN");
}

TEST_CASE("the self-test times a known length, and never passes for a GPU that is not there") {
  const HostBox box;
  CHECK_HAS(box.run({"doctor", "--self-test"}).exits(4).out, "it could not run: no GPU");
  // A busy machine may rightly fail it.
  const auto ran = box.host({"doctor", "--self-test"});
  CHECK_HAS(ran.out, "host timing: a spin of 200.0 us took ");
  CHECK_FALSE(mentions(ran.out, "skipped"));
  CHECK_HAS(ran.out, ran.code == 0 ? "more work was judged regressed" : "cannot be trusted");
}

TEST_CASE("both AMD libraries give telemetry, and XGMI rates by the running time") {
  for (const char* library : {"rocm", "rocm6", "amdsmi"}) {
    const auto ran = StandInBox(library).monitor("json").exits(0);
    for (const char* reading :
         {R"("power_w":250.0)", R"("temperature_c":61.0)", R"("graphics_mhz":1700.0)",
          R"("xgmi0_tx_bytes_s":64000.0)", R"("xgmi_link1_out_bytes_s":64000.0)"})
      CHECK_HAS(ran.out, reading);
    // Two counters are free in each of the two groups, for each of the two readings.
    for (const char* call : {"create", "start", "stop", "destroy"})
      CHECK_EQ(calls_in(ran, call), 8);
  }
  CHECK_HAS(StandInBox("amdsmi").run({"doctor"}).exits(0).out, "Stand-in A: `monitor` reads it");
}

TEST_CASE("a missing library, a failed start and denied permission are each named") {
  if (!smi::VendorLibrary({"libnvidia-ml.so.1"}))
    CHECK_HAS(HostBox().run({"monitor"}).exits(3).err, "NVML (libnvidia-ml.so.1) is not installed");
  CHECK_HAS(StandInBox("").monitor("json").exits(3).err,
            "NVML could not start (error 9); is the driver loaded?, and ROCm SMI could not start "
            "(error 8)");
  CHECK_HAS(StandInBox("denied").monitor("json").exits(3).err,
            "NVML denies this user access to /dev/nvidia*, and ROCm SMI denies");
  CHECK_FALSE(
      mentions(StandInBox("").run({"monitor", "--skip-without-gpu"}).exits(77).err, "noise"));
  for (const char* library : {"rocm", "amdsmi"}) {
    CHECK_HAS(StandInBox(library + std::string(" no-root")).monitor("json").exits(0).err,
              "the XGMI counters need root");
    const auto unstarted = StandInBox(library + std::string(" no-start")).monitor("json").exits(0);
    CHECK_FALSE(mentions(unstarted.out, "xgmi"));
    CHECK_EQ(calls_in(unstarted, "destroy"), 28);
  }
}

TEST_CASE("doctor is of use with no GPU, and gives each finding its remedy") {
  HostBox box;
  box.environment["CUDA_MPS_PIPE_DIRECTORY"] = box.write("mps/control", "").parent_path();
  box.environment["CUDA_INJECTION64_PATH"] = "tool.so";
  box.environment["GPUBENCH_CUPTI"] = "/nonexistent.so";
  const auto text = box.run({"doctor", "--report", "json"}).exits(0).out;
  for (const char* part : {"nvidia-cuda-mps-control", "loads tool.so into every CUDA program",
                           "CUDA_VISIBLE_DEVICES", R"("topic": "CUPTI")"})
    CHECK_HAS(text, part);
  CHECK_HAS(box.run({"metrics", "--sets"}).exits(0).out, "9 full");
}

TEST_CASE("a command needs a GPU to be timed, and refuses keys that it cannot honour") {
  const HostBox box;
  const std::string bench = "[[bench]]\nname = 'b'\nparams.n = 3\n";
  box.write("c.toml",
            bench + "command = ['sh', '-c', 'echo $A']\nenv.A = 'n is {n}'\nkernels = 'a{2}'");
  CHECK_HAS(box.host({"run", "c.toml"}).exits(0).out, "a command's work is timed on a GPU");
  for (const auto& [keys, message] :
       {std::pair{"command = 'python3 a.py'", "no shell is involved"},
        {"command = ['a']\nchunk = 2", "'chunk' has no use with 'command'"},
        {"command = ['a']\nkernels = '('", "not a regular expression"},
        {"command = ['a']\nreplay = 'app'", "unknown replay"},
        {"kernel = 'builtin:empty'\nrange = 'x'", "belongs to 'command'"}}) {
    box.write("c.toml", bench + keys);
    CHECK_HAS(box.run({"list", "c.toml"}).exits(2).err, message);
  }
  CHECK_HAS(box.run({"profile", "--", "true"}).exits(3).err, "no GPU");
  box.run({"profile"}).exits(2);
}

TEST_CASE("those who wait for a lock get it in the order in which they came") {
  const Sandbox box;
  const auto name = std::to_string(std::hash<std::string>{}(box.path()));
  auto held = process::try_lock(name);
  REQUIRE(static_cast<bool>(held));
  std::mutex mutex;
  std::vector<int> order;
  std::vector<std::future<void>> waiters;
  for (int index = 0; index < 5; ++index) {
    std::promise<void> waits;
    const auto is_waiting = waits.get_future();
    waiters.push_back(
        std::async(std::launch::async, [&, index, waits = std::move(waits)]() mutable {
          bool has_said = false;
          const auto lock = process::queue_for_lock(name, [&] {
            if (!std::exchange(has_said, true)) waits.set_value();
            // The later ones look more often, and would win a race.
            std::this_thread::sleep_for(std::chrono::milliseconds(41 - 10 * index));
          });
          CHECK(!process::try_lock(name));
          const std::lock_guard guard(mutex);
          order.push_back(index);
        }));
    is_waiting.wait();
  }
  held = Descriptor();
  for (auto& waiter : waiters) waiter.get();
  CHECK(order == std::vector{0, 1, 2, 3, 4});
}

}  // namespace gpubench::test
