#include <fmt/core.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/grammar/grammar.hpp"

namespace gpubench::cli {
namespace {

/// The last command that was named, and the words that lead to it.
std::pair<const CLI::App*, std::string> innermost(const CLI::App& app) {
  const CLI::App* at = &app;
  std::string before;
  while (!at->get_subcommands().empty()) {
    before += (before.empty() ? "" : " ") + at->get_name();
    at = at->get_subcommands().front();
  }
  return {at, before};
}

std::string help(const CLI::App& app) {
  const auto [command, before] = innermost(app);
  return command->help(before);
}

std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  const auto [command, before] = innermost(app);
  const auto path = trim(before + " " + command->get_name());
  const auto extras = app.remaining(true);
  if (extras.empty()) return fmt::format("{}; see `{} --help`", error.what(), path);
  const auto word = extras.front().substr(0, extras.front().find('='));
  Strings known;
  for (const auto* option : command->get_options()) known.push_back(option->get_name());
  for (const auto* sub : command->get_subcommands({})) known.push_back(sub->get_name());
  const auto hint = did_you_mean(word, known);
  return fmt::format("`{}` does not take '{}'{}", path, word,
                     hint.empty() ? "; see its --help" : hint);
}

}  // namespace

ExitCode dispatch(int argc, const char* const* argv) {
  Grammar grammar;
  // What follows `profile ... --` is another program's command line.
  if (argc > 1 && std::string_view(argv[1]) == "profile") {
    const auto* dashes = std::find(argv, argv + argc, std::string_view("--"));
    if (dashes != argv + argc) grammar.after_dashes->assign(dashes + 1, argv + argc);
    argc = static_cast<int>(dashes - argv);
  }
  try {
    grammar.app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + "\n");
    return ExitCode::passed;
  } catch (const CLI::Success&) {
    print(help(grammar.app));
    return ExitCode::passed;
  } catch (const CLI::ParseError& error) {
    throw InputError(explain(grammar.app, error));
  }
  if (grammar.chosen) return grammar.chosen();
  print_error(help(grammar.app));
  return ExitCode::bad_input;
}

}  // namespace gpubench::cli
