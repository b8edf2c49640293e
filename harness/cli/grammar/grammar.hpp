#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

// Private to this folder, which alone knows CLI11.

namespace gpubench::cli {

using Handler = ExitCode (*)(const Options&);

/// The commands, and what parsing a command line found.
struct Grammar {
  Grammar();

  CLI::App app{"The performance gate for GPU code", "gpubench"};
  Options options;
  Handler chosen = nullptr;
};

/// One command, as it is declared. The flags that several commands share are methods.
class Command {
 public:
  Command(Grammar& grammar, CLI::App& parent, const char* name, const char* purpose,
          const char* example, Handler handler);

  CLI::App& app() const { return app_; }
  CLI::Option* value(const char* name, std::string& text, const char* form, const char* help) const;
  CLI::Option* values(const char* name, Strings& texts, const char* form, const char* help) const;
  CLI::Option* repeatable(const char* name, Strings& texts, const char* form,
                          const char* help) const;
  CLI::Option* number(const char* name, std::optional<std::int64_t>& number, std::int64_t least,
                      const char* help) const;
  CLI::Option* flag(const char* name, bool& set, const char* help) const;

  const Command& specs(bool required = true) const;
  const Command& filter() const;
  /// Specs, `--filter` and `--set`.
  const Command& selection(bool required = true) const;
  const Command& shard() const;
  const Command& baselines() const;
  const Command& arch() const;
  const Command& device() const;
  const Command& skip() const;
  const Command& counters() const;
  const Command& ci() const;
  /// `--ci` and `--allow`.
  const Command& policy() const;
  const Command& threshold(const char* help = "How much slower is a regression, such as 2%") const;
  const Command& out() const;
  const Command& report(const Strings& formats = {"json"}) const;

 private:
  Options& options_;
  CLI::App& app_;
};

/// Prints the man page, the shell completion or a JSON Schema.
ExitCode generate_command(const Options& options);

}  // namespace gpubench::cli
