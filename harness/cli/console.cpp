#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "process/interrupt.hpp"
#include "report/formats.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/files.hpp"

namespace gpubench::cli {
namespace {

std::string for_the_log(std::string_view text) {
  return env_flag("GITHUB_ACTIONS") ? report::without_workflow_commands(text) : std::string(text);
}

bool is_terminal(int descriptor) { return ::isatty(descriptor) == 1 && env("TERM") != "dumb"; }

}  // namespace

void print(std::string_view text) {
  if (write_all(STDOUT_FILENO, text)) return;
  process::check_interrupt();
  throw InputError("cannot write to standard output: " + system_error_text());
}

void print_text(std::string_view text) { print(for_the_log(text)); }

void print_error(std::string_view text) { write_all(STDERR_FILENO, for_the_log(text)); }

report::Style output_style() { return {is_terminal(STDOUT_FILENO) && env("NO_COLOR").empty()}; }

StatusLine::StatusLine() : terminal_(is_terminal(STDERR_FILENO)) {}

void StatusLine::stage(const std::string& text) {
  stage_ = text;
  if (terminal_) return draw(text);
  print_error(printable(text) + "\n");
}

void StatusLine::item(const std::string& id) {
  if (terminal_) draw(stage_ + "  " + id);
}

void StatusLine::clear() {
  if (std::exchange(drawn_, false)) print_error("\r\033[K");
}

void StatusLine::draw(const std::string& text) {
  winsize size{};
  const std::size_t columns =
      ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
  // A line that wraps could not be erased.
  auto line = printable(text);
  while (display_width(line) >= columns) line.pop_back();
  print_error("\r" + line + "\033[K");
  drawn_ = true;
}

void StatusLine::note(const std::string& text) {
  clear();
  print_error("note: " + printable(text) + "\n");
}

}  // namespace gpubench::cli
