#include "process/command.hpp"

#include <csignal>

#include "util/quantities.hpp"

namespace gpubench::process {

Completed run(const Command& command, double timeout_ns, Child::Output output) {
  Child child(command, output);
  child.send({});
  const auto exit = child.wait(now_ns() + timeout_ns);
  child.stop();
  return {exit.value_or(Exit{.signal = SIGTERM}), !exit, child.output(), child.errors()};
}

}  // namespace gpubench::process
