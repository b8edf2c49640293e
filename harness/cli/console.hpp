#pragma once

#include <string>
#include <string_view>

#include "measure/runner.hpp"
#include "report/grid.hpp"

namespace gpubench::cli {

/// Writes to standard output; a failure, such as a full disk, is an `Error`.
void print(std::string_view text);
/// The same, for a person. Under GitHub Actions no line of it can be a workflow command.
void print_text(std::string_view text);
/// Writes such text to standard error.
void print_error(std::string_view text);
/// Colour if standard output is a terminal and `NO_COLOR` is not set.
report::Style output_style();

/// Shows progress on standard error: one changing line on a terminal, plain lines in a log.
class StatusLine final : public measure::Progress {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() override { clear(); }

  void stage(const std::string& text) override;
  void note(const std::string& text) override;
  void item(const std::string& id) override;
  /// Takes the line away, before other output.
  void clear();

 private:
  void draw(const std::string& text);

  bool terminal_;
  bool drawn_ = false;
  std::string stage_;
};

}  // namespace gpubench::cli
