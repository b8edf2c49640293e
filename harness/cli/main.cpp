#include <unistd.h>
#include <csignal>
#include <new>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "process/interrupt.hpp"
#include "report/formats.hpp"
#include "util/environment.hpp"

int main(int argc, char** argv) {
  using namespace gpubench;
  // If our caller ignored this, the system would reap the workers before we learn how they ended.
  std::signal(SIGCHLD, SIG_DFL);
  // Unwinding frees large JSON values, which itself needs memory.
  std::set_new_handler([] {
    write_all(STDERR_FILENO,
              "gpubench: out of memory; raise this process's limit, or give it fewer cases or "
              "files at once\n");
    ::_exit(static_cast<int>(ExitCode::not_measured));
  });
  auto code = ExitCode::not_measured;
  std::string fault;
  try {
    code = cli::dispatch(argc, argv);
  } catch (const process::Interrupted&) {
    fault = "interrupted";
  } catch (const SpecFaults& error) {
    if (env_flag("GITHUB_ACTIONS")) write_all(STDERR_FILENO, report::to_annotations(error.faults));
    code = error.code();
    fault = error.what();
  } catch (const Error& error) {
    code = error.code();
    fault = error.what();
  } catch (const fs::filesystem_error& error) {
    code = ExitCode::bad_input;
    fault = error.path1().string() + ": " + error.code().message();
  } catch (const std::exception& error) {
    fault = error.what();
  }
  process::honour_interrupt();
  if (!fault.empty()) cli::print_error("gpubench: " + printable(fault) + "\n");
  return static_cast<int>(code);
}
