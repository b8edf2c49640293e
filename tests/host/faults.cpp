#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "support/host_spec.hpp"

namespace gpubench::test {
namespace {

std::string spin_bench(const std::string& name, const std::string& keys) {
  return fmt::format("[[bench]]\nname = '{}'\nkernel = 'builtin:spin'\nrounds = 2\n{}\n", name,
                     keys);
}

/// Waits until the program's worker has spun for a while, and so has its job. Returns its id.
int busy_worker(process::Child& program) {
  for (;;) {
    REQUIRE_FALSE(program.wait(now_ns() + 10 * millisecond).has_value());
    if (!mentions(program.output(), "round 1")) continue;
    const auto worker =
        split(read_if_present(fmt::format("/proc/{0}/task/{0}/children", program.pid())), ' ')[0];
    // The fourteenth field is the time that it has run, in hundredths of a second.
    const auto fields = split(read_if_present("/proc/" + worker + "/stat"), ' ');
    if (!worker.empty() && fields.size() > 13 && std::stoi(fields[13]) > 50)
      return std::stoi(worker);
  }
}

bool is_running(int pid) {
  const auto status = read_if_present(fmt::format("/proc/{}/status", pid));
  return !status.empty() && !mentions(status, "zombie");
}

}  // namespace

TEST_CASE("a case that hangs or runs out of memory takes the blame, and the others get results") {
  const HostBox box;
  box.write("s.toml",
            steady_defaults + spin_bench("before", "params.ns = 1000") +
                spin_bench("hangs", "params.ns = '500s'\ntimeout = '300ms'") +
                "[[bench]]\nname = 'huge'\nkernel = 'builtin:memset'\nparams.bytes = '900TiB'\n" +
                spin_bench("after", "params.ns = 1000"));
  const auto results = box.results({"run", "s.toml", "--device", "host"}, 3);
  CHECK(case_of(results, "hangs").status == Status::timed_out);
  CHECK_HAS(case_of(results, "huge").reason,
            "out of memory at buffer 'target': the case needs target 900.0 TiB");
  for (const char* id : {"before", "after"})
    CHECK_EQ(case_of(results, id).timing.value().rounds_ns.size(), 2);
}

TEST_CASE("a worker that dies is a crash of the case in progress") {
  HostBox box;
  // The address sanitizer would turn the signal into an exit status.
  box.environment["ASAN_OPTIONS"] = "handle_segv=0";
  box.write("s.toml", steady_defaults + spin_bench("dies", "params.ns = '500s'\ntimeout = '500s'") +
                          spin_bench("after", "params.ns = 1000"));
  process::Child program(box.command({"run", "s.toml", "--device", "host"}));
  ::kill(busy_worker(program), SIGSEGV);
  CHECK_EQ(program.wait(now_ns() + 100 * second).value().code, 3);
  CHECK_HAS(program.output(), "the worker ended with signal 11");
  CHECK_HAS(program.output(), "1 failed, 1 new");
}

TEST_CASE("a signal ends the program as it would any other, and the worker with it") {
  for (const int signal : {SIGTERM, SIGKILL}) {
    const HostBox box;
    box.write("s.toml", spin_bench("long", "params.ns = '500s'\ntimeout = '500s'"));
    process::Child program(box.command({"run", "s.toml", "--device", "host"}));
    const int worker = busy_worker(program);
    ::kill(program.pid(), signal);
    CHECK_EQ(program.wait(now_ns() + 100 * second).value().signal, signal);
    for (const double end = now_ns() + 100 * second; is_running(worker) && now_ns() < end;)
      ::usleep(1000);
    CHECK_FALSE(is_running(worker));
  }
}

TEST_CASE("a child's arguments arrive as given, and its exit is told from a signal") {
  const auto echo = process::run({{"printf", "%s|", R"("a b")", ""}}, 100 * second);
  CHECK_EQ(echo.output, R"("a b"||)");
  CHECK_EQ(process::run({{"sh", "-c", "exit 11"}}, 100 * second).exit.describe(), "exit status 11");
  // The sleeper holds the pipes open, and must not be waited for.
  CHECK(process::run({{"sh", "-c", "sleep 500 & exit 0"}}, 400 * second).ok());
}

}  // namespace gpubench::test
