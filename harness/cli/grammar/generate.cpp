#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/grammar/grammar.hpp"
#include "kinds/registry.hpp"
#include "report/formats.hpp"
#include "spec/schema.hpp"
#include "store/results_file.hpp"
#include "util/environment.hpp"

namespace gpubench::cli {
namespace {

/// Visits a command and all below it, with the words that name each.
void each_command(const CLI::App& app, const std::string& path,
                  const std::function<void(const CLI::App&, const std::string&)>& visit) {
  visit(app, path);
  for (const auto* sub : app.get_subcommands({}))
    each_command(*sub, path + " " + sub->get_name(), visit);
}

std::string roff(const std::string& text) {
  return replace_all(replace_all(text, "-", "\\-"), "'", "\\(aq");
}

std::string man_page(const CLI::App& app) {
  auto text = fmt::format(
      ".TH GPUBENCH 1 \"\" \"gpubench {}\"\n.SH NAME\ngpubench \\- the performance gate for GPU "
      "code\n"
      ".SH SYNOPSIS\n.B gpubench\n.I command\n.RI [ options ]\n.SH DESCRIPTION\n.nf\n{}\n.fi\n.SH "
      "COMMANDS\n",
      program_version(), roff(app.get_footer()));
  each_command(app, "gpubench", [&](const CLI::App& command, const std::string& path) {
    if (!command.get_subcommands({}).empty()) return;
    text += fmt::format(".SS {}\n{}.\n", path, roff(command.get_description()));
    for (const auto* option : command.get_options()) {
      if (option->get_name() == "--help") continue;
      text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff(option->get_name()),
                          roff(trim(option->get_option_text())), roff(option->get_description()));
    }
    text += ".PP\n.nf\n" + roff(command.get_footer()) + "\n.fi\n";
  });
  return text + ".SH SEE ALSO\nThe manual, in\n.IR share/doc/gpubench .\n";
}

std::string bash_completion(const CLI::App& app) {
  Strings branches;
  each_command(app, "gpubench", [&](const CLI::App& command, const std::string& path) {
    Strings flags;
    Strings commands;
    for (const auto* option : command.get_options()) {
      if (option->get_name().starts_with('-')) flags.push_back(option->get_name());
    }
    for (const auto* sub : command.get_subcommands({})) commands.push_back(sub->get_name());
    // The longest path must be tried first.
    branches.insert(branches.begin(), fmt::format("    '{} '*) flags='{}' words='{}' ;;\n", path,
                                                  join(flags, " "), join(commands, " ")));
  });
  return fmt::format(
      R"sh(# Completion for bash; in zsh, run `autoload -U bashcompinit && bashcompinit` first.
_gpubench() {{
  local flags words current=${{COMP_WORDS[COMP_CWORD]}}
  case "gpubench ${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
    --report) words='{}' ;;
    --engine) words='{}' ;;
    --allow) words='{}' ;;
    --device) words='auto host' ;;
  esac
  [[ $current == -* ]] && words=$flags
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _gpubench gpubench
)sh",
      join(branches, ""), join(names_of<report::Format>(), " "), join(names_of<Engine>(), " "),
      join(names_of<Unchecked>(), " "));
}

}  // namespace

ExitCode generate_command(const GenerateOptions& options) {
  const Grammar grammar;
  const std::map<std::string, std::string> texts{
      {"man", man_page(grammar.app)},
      {"bash", bash_completion(grammar.app)},
      {"spec-schema", spec::spec_schema(kinds::all_kinds())},
      {"results-schema", store::results_schema()}};
  if (!texts.contains(options.what))
    throw InputError("generate takes man, bash, spec-schema or results-schema, not '" +
                     options.what + "'");
  print(texts.at(options.what));
  return ExitCode::passed;
}

}  // namespace gpubench::cli
