#include "cli/grammar/grammar.hpp"

namespace gpubench::cli {

Command::Command(Grammar& grammar, CLI::App& parent, const char* name, const char* purpose,
                 const char* example, Handler handler)
    : options_(grammar.options), app_(*parent.add_subcommand(name, purpose)) {
  parent.require_subcommand(0, 1);
  app_.footer(std::string("Example:\n  ") + example);
  if (handler != nullptr) app_.callback([&grammar, handler] { grammar.chosen = handler; });
}

CLI::Option* Command::value(const char* name, std::string& text, const char* form,
                            const char* help) const {
  return app_.add_option(name, text, help)->option_text(form);
}

CLI::Option* Command::values(const char* name, Strings& texts, const char* form,
                             const char* help) const {
  return app_.add_option(name, texts, help)->option_text(form);
}

CLI::Option* Command::repeatable(const char* name, Strings& texts, const char* form,
                                 const char* help) const {
  return values(name, texts, form, help)->allow_extra_args(false);
}

CLI::Option* Command::number(const char* name, std::optional<std::int64_t>& number,
                             std::int64_t least, const char* help) const {
  return app_
      .add_option_function<std::int64_t>(
          name, [&number](const std::int64_t& given) { number = given; }, help)
      ->option_text("N")
      ->check(CLI::Range(least, std::int64_t{1} << 40));
}

CLI::Option* Command::flag(const char* name, bool& set, const char* help) const {
  return app_.add_flag(name, set, help)->option_text(" ");
}

const Command& Command::specs(bool required) const {
  values("SPEC", options_.specs, "...", "Spec files, or folders of them")->required(required);
  return *this;
}

const Command& Command::filter() const {
  repeatable("--filter", options_.filters, "GLOB", "Only the cases whose id matches; repeatable");
  return *this;
}

const Command& Command::selection(bool required) const {
  specs(required).filter().repeatable("--set", options_.sets, "NAME=VALUE",
                                      "Replace a param, or an axis's list (a,b,c); repeatable");
  return *this;
}

const Command& Command::shard() const {
  value("--shard", options_.shard, "I/N", "Only the I-th of N shares of the cases, from 1");
  return *this;
}

const Command& Command::baselines() const {
  value("--baselines", options_.baselines, "DIR", "The folder of baselines");
  return *this;
}

const Command& Command::arch() const {
  value("--arch", options_.arch, "ARCH", "The architecture to build for, such as sm_90");
  return *this;
}

const Command& Command::device() const {
  value("--device", options_.device, "DEVICE",
        "auto (the GPU, else the host), host, an index or a UUID");
  return *this;
}

const Command& Command::skip() const {
  flag("--skip-without-gpu", options_.skip_without_gpu, "Exit with 77 if there is no GPU");
  return *this;
}

const Command& Command::counters() const {
  repeatable("--counters", options_.counters, "SET,...",
             "Counter sets or metrics, in place of the spec's");
  flag("--no-counters", options_.no_counters, "Only time")->excludes("--counters");
  return *this;
}

const Command& Command::ci() const {
  app_.add_flag_callback(
          "--ci", [&ci = options_.ci] { ci = true; }, "Let nothing unchecked pass; on if CI is set")
      ->option_text(" ");
  app_.add_flag_callback(
          "--no-ci", [&ci = options_.ci] { ci = false; }, "The opposite, whatever CI is set to")
      ->option_text(" ")
      ->excludes("--ci");
  return *this;
}

const Command& Command::policy() const {
  ci().repeatable("--allow", options_.allow, "KIND,...",
                  "Let these pass under --ci: new, missing, undecided,\nincomparable, stale, "
                  "skipped, unevaluated");
  return *this;
}

const Command& Command::threshold(const char* help) const {
  app_.add_option_function<std::string>(
          "--threshold",
          [&threshold = options_.threshold](const std::string& text) { threshold = text; }, help)
      ->option_text("PERCENT");
  return *this;
}

const Command& Command::out() const {
  value("--out", options_.out, "FILE", "Write the results file");
  return *this;
}

const Command& Command::report(const Strings& formats) const {
  const auto help = trim(report::wrap(
      join(formats, ", ") + "; without a file it replaces the table; repeatable", 32, 32));
  repeatable("--report", options_.reports, "FORMAT[=FILE]",
             replace_all(help, std::string(32, ' '), "").c_str());
  app_.preparse_callback(
      [&allowed = options_.formats, formats](std::size_t) { allowed = formats; });
  return *this;
}

}  // namespace gpubench::cli
