#include "support/repo_box.hpp"

// What is timed is the real operation, and no case changes another.

namespace gpubench::test {
namespace {

/// A call that waits only while a counter is zero, and sets it.
std::string queue_spec(const std::string& keys) {
  return "[[bench]]\nname = 'b'\nsource = 'wait.cpp'\nchunk = 4\nsamples = 41\ngate.time = '50%'\n"
         "call = 'if (*next == 0) wait(); *next = USES;'\nbuffers.next = { type = 'i32', count = "
         "1, fill = 'zeros', role = 'inout' }\n" +
         keys;
}

}  // namespace

TEST_CASE("a counter that is used up is restored for each operation, and the baseline keeps that") {
  const RepoBox box;
  box.write("wait.cpp", waiter("100"));
  box.write("s.toml", queue_spec("defines.USES = 1\n"));
  const auto first = box.results({"run", "s.toml", "--device", "host"}).cases.at(0);
  CHECK(first.timing.value().time_ns >= 100'000);
  CHECK(first.timing->setup.restore == Restore::operation);
  CHECK_HAS(first.notes.at(0), "the work changes as its data is reused");
  box.host({"baseline", "update", "s.toml"}).exits(0);
  box.commit();

  box.write("s.toml", queue_spec("defines.USES = 0\n"));
  CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(0).out, "since the baseline was");
  box.write("wait.cpp", waiter("500"));
  box.host({"run", "s.toml", "--ci"}).exits(1);
  box.host({"run", "s.toml", "--ci", "--against", "HEAD"}).exits(1);

  box.host({"baseline", "update", "s.toml"}).exits(0);
  box.write("s.toml", queue_spec("defines.USES = 1\n"));
  const auto forced = box.results({"run", "s.toml", "--device", "host", "--ci"}, 4).cases.at(0);
  CHECK_HAS(forced.verdict.value().reason,
            "restore was sample, now operation, since the work changes");
}

TEST_CASE("work that is left to another thread does not pass, and a pool that only spins does") {
  const HostBox box;
  // The thread goes on for `LINGER` steps after its last job. It takes no core from the caller.
  box.write("pool.cpp", R"(
#include <sched.h>
#include <atomic>
#include <thread>
std::atomic<int> jobs;
void steps(int count) { for (int i = 0; i < count; ++i) asm volatile(""); }
void serve() {
  const sched_param none{};
  sched_setscheduler(0, SCHED_BATCH, &none);
  for (;;) {
    for (int i = 0; i < LINGER && jobs == 0; ++i) {}
    jobs.wait(0);
    steps(STEPS);
    --jobs;
  }
}
void submit() {
  static const bool started = (std::thread(serve).detach(), true);
  ++jobs;
  jobs.notify_one();
})");
  const auto use = [&](const std::string& defines) {
    box.write("s.toml", std::string(steady_defaults) +
                            "[[bench]]\nname = 'b'\nsource = 'pool.cpp'\ncall = 'submit()'\n"
                            "rounds = 3\ngate.time = '900000%'\ndefines = { " +
                            defines + " }\n");
  };
  use("STEPS = 0, LINGER = 5000000");
  const auto spinning = box.results({"run", "s.toml", "--device", "host"}).cases.at(0);
  CHECK_EQ(spinning.timing.value().left_behind_ns, 0);
  box.host({"baseline", "update", "s.toml"}).exits(0);
  use("STEPS = 5000000, LINGER = 0");
  CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(4).out, "of work to another thread");
}

TEST_CASE("state that no restore reaches fails with the remedy") {
  const HostBox box;
  box.write("wait.cpp", waiter("100"));
  box.write("s.toml", R"-([defaults]
source = "wait.cpp"
rounds = 5
prepare = "*next = 0;"
buffers.next = { type = "i32", count = 1, role = "scratch" }
buffers.out = { type = "i32", count = 1, role = "out" }
[[bench]]
name = "skips_the_output"
call = "if ((*next)++ == 0) *out = 1;"
[[bench]]
name = "skips_the_work"
call = "if ((*next)++ < 5) wait(); *out = 1;"
)-");
  const auto results = box.results({"run", "s.toml", "--device", "host"}, 3);
  CHECK_HAS(case_of(results, "skips_the_output").reason,
            "right the first time, but wrong when repeated");
  CHECK_HAS(case_of(results, "skips_the_work").reason, "it changes state that is not restored");
  for (const auto& result : results.cases) CHECK_HAS(result.reason, R"(the role "inout")");
}

TEST_CASE("the timeout leaves room for all the runs of a long operation") {
  const HostBox box;
  box.write("s.toml",
            "[[bench]]\nname = 'b'\nkernel = 'builtin:spin'\nparams.ns = '400ms'\ntimeout = "
            "'4s'\nsamples = 10\nrounds = 1\n");
  CHECK(box.results({"run", "s.toml", "--device", "host"}).cases.at(0).timing.value().time_ns >=
        4e8);
}

TEST_CASE("a case that changes its process is the last in it") {
  const HostBox box;
  box.write("state.cpp", R"(#include <cfenv>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <unistd.h>
void change(int what) {
  if (what == 0) std::fesetround(FE_UPWARD);
  if (what == 1) setenv("TUNED", "1", 1);
  if (what == 2) std::thread(pause).detach();
}
bool is_fresh() {
  const std::filesystem::directory_iterator threads("/proc/self/task");
  return std::fegetround() == FE_TONEAREST && !std::getenv("TUNED") && std::distance(threads, {}) == 1;
}
)");
  box.write("s.toml", std::string(steady_defaults) + R"-([[bench]]
name = "b"
source = "state.cpp"
axes.what = [0, 1, 2, 3]
setup = "const bool fresh = is_fresh(); change(what);"
call = "fresh"
returns = true
rounds = 1
)-");
  CHECK_HAS(box.host({"run", "s.toml"}).exits(0).out, "4 new");
}

TEST_CASE("a warm-up in `setup` does not hide a result that is remembered for data or an address") {
  for (const std::string code :
       {"setup = 'float known = x[0];'\ncall = 'if (x[0] != known) wait(); known = x[0];'\n",
        "setup = 'const float* known = nullptr; auto f = [&](const float* p) { if (p != known) "
        "wait(); known = p; }; f(x);'\ncall = 'f(x)'\n"}) {
    INFO(code);
    const HostBox box;
    box.write("s.toml", std::string(steady_defaults) +
                            "[[bench]]\nname = 'b'\nsource = 'wait.cpp'\ngate.time = '900%'\n"
                            "buffers.x = { type = 'f32', count = 1 }\n" +
                            code);
    box.write("wait.cpp", waiter("200"));
    box.host({"baseline", "update", "s.toml"}).exits(0);
    box.write("wait.cpp", waiter("20000"));
    CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(4).out, "the first operation went from");
  }
}

TEST_CASE("an input that `setup` points into is not moved, and code may refuse a moved one") {
  const HostBox box;
  box.write("s.toml", std::string(steady_defaults) + R"-([[bench]]
name = "points"
buffers.x = { type = "f32", count = 8 }
setup = "const float* end = x + 8;"
call = "if (end - x != 8) std::abort()"
[[bench]]
name = "refuses"
buffers.x = { type = "f32", count = 8 }
call = 'static const float* own = x; if (x != own) throw std::runtime_error("not registered")'
)-");
  const auto results = box.results({"run", "s.toml", "--device", "host"});
  CHECK(!mentions(join(results.cases.at(0).notes, ""), "new inputs"));
  CHECK_HAS(join(results.cases.at(1).notes, ""),
            "fails on new inputs: 'call' threw: not registered");
}

TEST_CASE("a call that now covers only a part of its output is no pass") {
  const HostBox box;
  box.write("s.toml", std::string(steady_defaults) + R"-([[bench]]
name = "b"
params.step = 1
buffers.out = { type = "f32", count = "1Mi", role = "out" }
source = "wait.cpp"
call = "wait(); for (int i = 0; i < 1 << 20; i += step) out[i] = 2"
gate.time = "900%"
)-");
  box.write("wait.cpp", waiter("2000"));
  box.host({"baseline", "update", "s.toml"}).exits(0);
  CHECK_HAS(box.host({"run", "s.toml", "--ci", "--set", "step=128"}).exits(4).out,
            "it wrote 100% of 'out', and now writes 0.781%");
}

TEST_CASE("work that is done only now and then cannot grow unnoticed") {
  const HostBox box;
  box.write("s.toml", std::string(steady_defaults) +
                          "[[bench]]\nname = 'b'\nsource = 'wait.cpp'\nchunk = 1\nsamples = "
                          "40\nsetup = 'int calls = 0;'\ncall = 'if (++calls % 10 == 0) "
                          "wait();'\ngate.time = '9000%'\n");
  box.write("wait.cpp", waiter("20"));
  box.host({"baseline", "update", "s.toml"}).exits(0);
  box.write("wait.cpp", waiter("20000"));
  CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(4).out, "a few samples of every round");
}

TEST_CASE("work that only the first operation does cannot grow, even with the same hash") {
  HostBox box;
  box.write("wait.cpp",
            waiter(R"(std::atoi(std::getenv("WAIT")))").insert(0, "#include <cstdlib>\n"));
  box.write("s.toml",
            std::string(steady_defaults) +
                "[[bench]]\nname = 'b'\nsource = 'wait.cpp'\nsetup = 'bool done = false;'\ncall = "
                "'if (!done) wait(); done = true;'\ngate.time = '900%'\n");
  box.environment["WAIT"] = "200";
  box.host({"baseline", "update", "s.toml"}).exits(0);
  box.environment["WAIT"] = "20000";
  CHECK_HAS(box.host({"run", "s.toml", "--ci"}).exits(4).out, "the first operation went from");
}

}  // namespace gpubench::test
