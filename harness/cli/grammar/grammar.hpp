#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "cli/commands.hpp"

// Private to this folder, which alone knows CLI11.

namespace gpubench::cli {

/// The commands, and what parsing a command line found.
struct Grammar {
  Grammar();

  CLI::App app{"The performance gate for GPU code", "gpubench"};
  Strings* after_dashes = nullptr;  ///< Where `profile` keeps the command that follows `--`.
  std::function<ExitCode()> chosen;
};

/// One command, as it is declared. Each flag that several commands share is a method.
class Command {
 public:
  /// A command that only has others below it.
  Command(CLI::App& parent, const char* name, const char* purpose, const char* example);

  /// Makes this the command that calls a handler, and returns the options that it will be given.
  template <class Options>
  Options& runs(Grammar& grammar, ExitCode (*handler)(const Options&)) const {
    const auto options = std::make_shared<Options>();
    app_.callback(
        [&grammar, handler, options] { grammar.chosen = [=] { return handler(*options); }; });
    return *options;
  }

  CLI::App& app() const { return app_; }
  CLI::Option* value(const char* name, std::string& text, const char* form, const char* help) const;
  CLI::Option* values(const char* name, Strings& texts, const char* form, const char* help) const;
  CLI::Option* repeatable(const char* name, Strings& texts, const char* form,
                          const char* help) const;
  CLI::Option* number(const char* name, std::optional<std::int64_t>& number, std::int64_t least,
                      const char* help) const;
  CLI::Option* flag(const char* name, bool& set, const char* help) const;

  const Command& specs(SpecFlags& flags, bool required = true) const;
  const Command& filter(CaseFlags& flags) const;
  /// Specs, `--filter` and `--set`.
  const Command& selection(SpecFlags& flags, bool required = true) const;
  const Command& shard(SpecFlags& flags) const;
  const Command& baselines(SpecFlags& flags) const;
  const Command& arch(ArchFlag& flags) const;
  const Command& device(DeviceFlags& flags) const;
  const Command& skip(DeviceFlags& flags) const;
  const Command& counters(SpecFlags& flags) const;
  const Command& ci(PolicyFlags& flags) const;
  /// `--ci` and `--allow`.
  const Command& policy(PolicyFlags& flags) const;
  const Command& threshold(CaseFlags& flags,
                           const char* help = "How much slower is a regression, such as 2%") const;
  const Command& out(OutputFlags& flags) const;
  const Command& report(OutputFlags& flags, const Strings& formats = {"json"}) const;

 private:
  CLI::App& app_;
};

/// Prints the man page, the shell completion or a JSON Schema.
ExitCode generate_command(const GenerateOptions& options);

}  // namespace gpubench::cli
