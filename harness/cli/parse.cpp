#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "core/environment.hpp"

namespace gpubench::cli {
namespace {

using Command = ExitCode (*)(const Options&);

constexpr const char* footer = R"(Example:
  gpubench baseline update specs/memset.toml    # once, then commit the baseline
  gpubench run specs/memset.toml --ci           # in every CI job

Exit codes: 0 passed, 1 regression, 2 bad input, 3 could not measure, 4 could not judge (--ci),
77 no GPU (--skip-without-gpu).)";

/// The grammar of the command line.
class Grammar {
 public:
  Grammar() {
    app_.name("gpubench")->footer(footer);
    app_.set_version_flag("--version", "gpubench " + program_version());
    app_.get_formatter()->column_width(30);
    add_run();
    add_baseline();
    add_compare();
    add_calibrate();
    add_check();
    add_list();
    add_init();
    add_exec();
    add_metrics();
    add_profile();
    add_monitor();
    add_doctor();
  }

  ExitCode dispatch(int argc, const char* const* argv) {
    // What follows `profile ... --` is another program's command line.
    if (argc > 1 && std::string_view(argv[1]) == "profile") {
      const auto* dashes = std::find(argv, argv + argc, std::string_view("--"));
      if (dashes != argv + argc) options_.command.assign(dashes + 1, argv + argc);
      argc = static_cast<int>(dashes - argv);
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForVersion& version) {
      print(std::string(version.what()) + "\n");
      return ExitCode::passed;
    } catch (const CLI::Success&) {
      print(help());
      return ExitCode::passed;
    } catch (const CLI::ParseError& error) {
      throw InputError(explain(error));
    }
    if (chosen_ != nullptr) return chosen_(options_);
    print_error(help());
    return ExitCode::bad_input;
  }

 private:
  /// The last command that was named, and the words that lead to it.
  std::pair<const CLI::App*, std::string> innermost() const {
    const CLI::App* at = &app_;
    std::string before;
    while (!at->get_subcommands().empty()) {
      before += (before.empty() ? "" : " ") + at->get_name();
      at = at->get_subcommands().front();
    }
    return {at, before};
  }

  std::string help() const {
    const auto [command, before] = innermost();
    return command->help(before);
  }

  std::string explain(const CLI::ParseError& error) const {
    const auto [command, before] = innermost();
    const auto path = trim(before + " " + command->get_name());
    const auto extras = app_.remaining(true);
    if (extras.empty()) return fmt::format("{}; see `{} --help`", error.what(), path);
    const auto word = extras.front().substr(0, extras.front().find('='));
    Strings known;
    for (const auto* option : command->get_options()) known.push_back(option->get_name());
    for (const auto* sub : command->get_subcommands({})) known.push_back(sub->get_name());
    const auto hint = did_you_mean(word, known);
    return fmt::format("`{}` does not take '{}'{}", path, word,
                       hint.empty() ? "; see its --help" : hint);
  }

  CLI::App& command(CLI::App& parent, const char* name, const char* purpose, const char* example,
                    Command handler) {
    auto& sub = *parent.add_subcommand(name, purpose);
    parent.require_subcommand(0, 1);
    sub.footer(std::string("Example:\n  ") + example);
    if (handler != nullptr) sub.callback([this, handler] { chosen_ = handler; });
    return sub;
  }

  static void repeatable(CLI::App& sub, const char* name, Strings& values, const char* form,
                         const char* help) {
    sub.add_option(name, values, help)->option_text(form)->allow_extra_args(false);
  }

  CLI::Option* add_specs(CLI::App& sub) {
    return sub.add_option("SPEC", options_.specs, "Spec files, or folders of them")->type_name("");
  }

  void add_filter(CLI::App& sub) {
    repeatable(sub, "--filter", options_.filters, "GLOB",
               "Only the cases whose id matches; repeatable");
  }

  CLI::Option* add_selection(CLI::App& sub) {
    auto* specs = add_specs(sub)->required();
    add_filter(sub);
    repeatable(sub, "--set", options_.sets, "NAME=VALUE",
               "Replace a param, or an axis's list (a,b,c); repeatable");
    return specs;
  }

  void add_baselines(CLI::App& sub) {
    sub.add_option("--baselines", options_.baselines, "The folder of baselines")->type_name("DIR");
  }

  void add_report(CLI::App& sub) {
    repeatable(sub, "--report", options_.reports, "FORMAT[=FILE]",
               "json; without a file it replaces the table");
  }

  void add_ci(CLI::App& sub) {
    sub.add_flag_callback(
           "--ci", [this] { options_.ci = true; }, "Let nothing unchecked pass; on if CI is set")
        ->option_text(" ");
    sub.add_flag_callback(
           "--no-ci", [this] { options_.ci = false; }, "The opposite, whatever CI is set to")
        ->option_text(" ")
        ->excludes("--ci");
  }

  void add_policy(CLI::App& sub) {
    add_ci(sub);
    repeatable(sub, "--allow", options_.allow, "KIND,...",
               "Let these pass under --ci: new, missing, undecided,\nincomparable, stale, skipped, "
               "unevaluated");
  }

  void add_out(CLI::App& sub) {
    sub.add_option("--out", options_.out, "Write the results file")->option_text("FILE");
  }

  void add_judging(CLI::App& sub) {
    sub.add_option_function<std::string>(
           "--threshold", [this](const std::string& text) { options_.threshold = text; },
           "How much slower is a regression, such as 2%")
        ->type_name("PERCENT");
    add_policy(sub);
    add_out(sub);
    add_report(sub);
  }

  void add_device(CLI::App& sub) {
    sub.add_option("--device", options_.device,
                   "auto (the GPU, else the host), host, an index or a UUID")
        ->type_name("DEVICE");
  }

  void add_skip(CLI::App& sub) {
    sub.add_flag("--skip-without-gpu", options_.skip_without_gpu,
                 "Exit with 77 if there is no GPU");
  }

  void add_counters(CLI::App& sub) {
    repeatable(sub, "--counters", options_.counters, "SET,...",
               "Counter sets or metrics, in place of the spec's");
    sub.add_flag("--no-counters", options_.no_counters, "Only time")
        ->option_text(" ")
        ->excludes("--counters");
  }

  void add_measuring(CLI::App& sub) {
    add_selection(sub);
    add_device(sub);
    add_skip(sub);
    add_counters(sub);
    add_baselines(sub);
    add_judging(sub);
  }

  void add_run() {
    auto& sub = command(app_, "run", "Time, replay counters, judge against the baseline and report",
                        "gpubench run specs/memset.toml --filter '*/bytes=64Mi' --out results.json",
                        run_command);
    add_measuring(sub);
    sub.add_option("--against", options_.against,
                   "Time this revision or folder too, in place of a baseline")
        ->option_text("REF|DIR")
        ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
  }

  void add_calibrate() {
    auto& sub =
        command(app_, "calibrate", "Measure this runner's noise, and the change that it can detect",
                "gpubench calibrate specs/memset.toml", calibrate_command);
    add_selection(sub);
    add_device(sub);
    add_skip(sub);
    add_ci(sub);
    add_report(sub);
  }

  void add_baseline() {
    auto& baseline = command(app_, "baseline", "Store, inspect and tidy baselines",
                             "gpubench baseline update specs/memset.toml", nullptr);
    auto& update =
        command(baseline, "update", "Measure and store; cases judged the same stay as they are",
                "gpubench baseline update specs --from results.json --only new,improved",
                baseline_update_command);
    add_measuring(update);
    update.add_option("--from", options_.from, "Store these results files and measure nothing")
        ->option_text("RESULTS...")
        ->excludes("--out");
    update.add_flag("--all", options_.all, "Also replace the cases judged the same");
    repeatable(update, "--only", options_.only, "VERDICT,...",
               "Store only the cases with these verdicts");

    auto& list = command(baseline, "list", "List what is stored, and for which devices",
                         "gpubench baseline list specs", baseline_list_command);
    auto& show = command(baseline, "show", "Show the stored cases",
                         "gpubench baseline show specs/memset.toml", baseline_show_command);
    auto& prune =
        command(baseline, "prune", "Drop the stored cases that these suites no longer name",
                "gpubench baseline prune specs", baseline_prune_command);
    for (auto* sub : {&list, &show, &prune}) {
      add_specs(*sub)->required(sub == &prune);
      add_baselines(*sub);
      add_report(*sub);
    }
    add_filter(show);
  }

  void add_compare() {
    auto& sub = command(app_, "compare", "Judge two results files",
                        "gpubench compare main.json branch.json --threshold 1%", compare_command);
    sub.add_option("OLD", options_.old_file, "A results file or a baseline")
        ->type_name("")
        ->required();
    sub.add_option("NEW", options_.new_file, "The results to judge")->type_name("")->required();
    add_filter(sub);
    add_judging(sub);
  }

  void add_arch(CLI::App& sub) {
    sub.add_option("--arch", options_.arch, "The architecture to build for, such as sm_90")
        ->type_name("ARCH");
  }

  void add_check() {
    auto& sub = command(app_, "check",
                        "Validate, compile, apply resource gates and plan passes; needs no GPU",
                        "gpubench check specs --arch sm_90", check_command);
    add_selection(sub);
    add_arch(sub);
    add_device(sub);
    add_counters(sub);
    add_baselines(sub);
    add_policy(sub);
    add_report(sub);
  }

  void add_init() {
    auto& sub = command(app_, "init", "Print a starting spec from a file's kernel signatures",
                        "gpubench init transpose.cu > transpose.toml", init_command);
    sub.add_option("FILE", options_.source, "A .cu, .cuh, .cubin, .ptx or .fatbin file")
        ->type_name("")
        ->required();
    repeatable(sub, "-I,--include", options_.includes, "DIR", "A folder of headers; repeatable");
    add_arch(sub);
  }

  void add_exec() {
    auto& sub = command(
        app_, "exec", "Run the cases plainly, once, inside a profiler or debugger",
        "gpubench exec specs/memset.toml --filter '*=64Mi'    # after ncu, nsys or gdb --args",
        exec_command);
    add_selection(sub);
    add_device(sub);
    add_skip(sub);
    add_ci(sub);
  }

  void add_metrics() {
    auto& sub =
        command(app_, "metrics", "Search the counters, with their cost in passes; needs no GPU",
                "gpubench metrics bank conflicts --chip GH100", metrics_command);
    sub.add_option("WORD", options_.words, "Part of a name or a description")->type_name("");
    sub.add_option("--chip", options_.chip, "A chip such as GA100, in place of this GPU's")
        ->type_name("CHIP");
    sub.add_flag("--sets", options_.list_sets, "List the counter sets")
        ->option_text(" ")
        ->excludes("WORD");
    add_device(sub);
    add_report(sub);
  }

  static CLI::Option* whole_number(CLI::App& sub, const char* name,
                                   std::optional<std::int64_t>& value, std::int64_t least,
                                   const char* help) {
    return sub
        .add_option_function<std::int64_t>(
            name, [&value](const std::int64_t& number) { value = number; }, help)
        ->option_text("N")
        ->check(CLI::Range(least, std::int64_t{1} << 40));
  }

  void add_profile() {
    auto& sub =
        command(app_, "profile", "Find what bounds some cases, or any program after --",
                "gpubench profile --engine deep --kernels 'flash.*' -- python3 attention.py",
                profile_command);
    add_selection(sub)->required(false);
    sub.add_option("--engine", options_.engine,
                   "monitor, trace, counters, pc, sass or deep;\nby default a trace, then the "
                   "hottest kernels' counters")
        ->type_name("ENGINE");
    sub.add_option("--kernels", options_.kernels, "Only the kernels whose name matches")
        ->type_name("REGEX");
    sub.add_option("--range", options_.range, "Only the work launched in this NVTX range")
        ->type_name("NAME");
    whole_number(sub, "--launch-skip", options_.launch_skip, 0,
                 "Leave out the first launches, or instances of the range");
    whole_number(sub, "--top", options_.top, 1,
                 "Look into this many kernels: 3, or 8 with --engine");
    sub.add_option("--replay", options_.replay,
                   "How a command's counters get their passes: kernel or application")
        ->type_name("MODE");
    add_device(sub);
    add_skip(sub);
    add_counters(sub);
    add_out(sub);
    add_report(sub);
  }

  void add_monitor() {
    auto& sub =
        command(app_, "monitor", "Show or record the telemetry of all GPUs",
                "gpubench monitor --interval 200ms --report csv=telemetry.csv", monitor_command);
    sub.add_option("--interval", options_.interval, "The time between readings; 1s by default")
        ->type_name("TIME");
    whole_number(sub, "--count", options_.count, 1, "Stop after this many readings");
    sub.add_option("--duration", options_.duration, "Stop after this long")
        ->option_text("TIME")
        ->excludes("--count");
    sub.add_option("--out", options_.out, "Also write JSON lines, or CSV if it ends in .csv")
        ->option_text("FILE");
    repeatable(sub, "--report", options_.reports, "FORMAT[=FILE]", "csv, or json for JSON lines");
    add_skip(sub);
  }

  void add_doctor() {
    auto& sub = command(app_, "doctor",
                        "Check the driver, toolkit and counters, with a remedy for each finding",
                        "gpubench doctor", doctor_command);
    add_device(sub);
    add_report(sub);
  }

  void add_list() {
    auto& sub = command(app_, "list", "Print the case ids, one a line",
                        "gpubench list specs/memset.toml --set bytes=4MiB,16MiB", list_command);
    add_selection(sub);
    add_report(sub);
  }

  CLI::App app_{"The performance gate for GPU code"};
  Options options_;
  Command chosen_ = nullptr;
};

}  // namespace

ExitCode dispatch(int argc, const char* const* argv) { return Grammar().dispatch(argc, argv); }

}  // namespace gpubench::cli
