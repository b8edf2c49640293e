#include "process/interrupt.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "util/quantities.hpp"

namespace gpubench::process {
namespace {

constexpr std::array signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};

std::atomic<int> noted_signal{0};
int deferrals = 0;

void note(int signal) {
  int none = 0;
  noted_signal.compare_exchange_strong(none, signal);
}

/// A signal that the caller had us ignore, as `nohup` does, stays ignored.
void set_handler(void (*handler)(int)) {
  for (const int signal : signals) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

DeferInterrupts::DeferInterrupts() {
  if (deferrals++ == 0) set_handler(note);
}

DeferInterrupts::~DeferInterrupts() {
  if (--deferrals == 0) set_handler(SIG_DFL);
}

void check_interrupt() {
  if (noted_signal != 0) throw Interrupted{};
}

void honour_interrupt() {
  if (noted_signal == 0) return;
  std::signal(noted_signal, SIG_DFL);
  std::raise(noted_signal);
}

void pause(double ns) {
  for (const double end = now_ns() + ns; now_ns() < end;) {
    check_interrupt();
    std::this_thread::sleep_for(
        std::chrono::duration<double, std::nano>(std::min(end - now_ns(), 10 * millisecond)));
  }
}

}  // namespace gpubench::process
