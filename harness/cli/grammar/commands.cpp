#include "cli/grammar/grammar.hpp"
#include "report/formats.hpp"
#include "util/environment.hpp"

namespace gpubench::cli {
namespace {

constexpr const char* footer = R"(Example:
  gpubench baseline update specs/memset.toml    # once, then commit the baseline
  gpubench run specs/memset.toml --ci           # in every CI job

Exit codes: 0 passed, 1 regression, 2 bad input, 3 could not measure, 4 could not judge (--ci),
77 no GPU (--skip-without-gpu), or the --case is skipped.)";

Strings all_formats() { return names_of<report::Format>(); }

void add_measuring(const Command& command, MeasureOptions& options) {
  command.selection(options)
      .shard(options)
      .device(options)
      .skip(options)
      .counters(options)
      .baselines(options)
      .threshold(options)
      .policy(options)
      .out(options);
  command.flag("--isolate", options.isolate, "Give each case processes of its own, as CTest does");
}

void add_gating(Grammar& grammar) {
  const Command run(grammar.app, "run",
                    "Time, replay counters, judge against the baseline and report",
                    "gpubench run specs/memset.toml --filter '*/bytes=64Mi' --out results.json");
  auto& run_options = run.runs(grammar, run_command);
  add_measuring(run, run_options);
  run.report(run_options, all_formats())
      .value("--against", run_options.against, "REF|DIR",
             "Time this revision or folder too, in place of a baseline")
      ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
  run.repeatable("--against-set", run_options.against_sets, "NAME=VALUE",
                 "Time the spec with this param too, in place of a\nbaseline; repeatable");
  run.value("--case", run_options.only_case, "ID",
            "Only this case, as one test of many; exit 77 if it is skipped")
      ->excludes("--shard");
  run.flag("--only-changed", run_options.only_changed,
           "Do not time a case whose code, launch and data\nare those of the baseline")
      ->excludes("--against-set");
  run.flag("--only-missing", run_options.only_missing,
           "Time nothing, and report the cases that only\nthe baseline revision has")
      ->needs("--against")
      ->excludes("--shard");

  const Command baseline(grammar.app, "baseline", "Store, inspect and tidy baselines",
                         "gpubench baseline update specs/memset.toml");
  const Command update(baseline.app(), "update",
                       "Measure and store; cases judged the same stay as they are",
                       "gpubench baseline update specs --from results.json --only new,improved");
  auto& update_options = update.runs(grammar, baseline_update_command);
  add_measuring(update, update_options);
  update.report(update_options)
      .values("--from", update_options.from, "RESULTS...",
              "Store these results files and measure nothing")
      ->excludes("--out")
      ->excludes("--shard");
  update.flag("--all", update_options.all, "Also replace the cases judged the same");
  update.repeatable("--only", update_options.only, "VERDICT,...",
                    "Store only the cases with these verdicts");
  const Command baseline_list(baseline.app(), "list", "List what is stored, and for which devices",
                              "gpubench baseline list specs");
  auto& baseline_list_options = baseline_list.runs(grammar, baseline_list_command);
  baseline_list.specs(baseline_list_options, false)
      .baselines(baseline_list_options)
      .report(baseline_list_options);
  const Command baseline_show(baseline.app(), "show", "Show the stored cases",
                              "gpubench baseline show specs/memset.toml");
  auto& baseline_show_options = baseline_show.runs(grammar, baseline_show_command);
  baseline_show.specs(baseline_show_options, false)
      .baselines(baseline_show_options)
      .report(baseline_show_options)
      .filter(baseline_show_options);
  const Command baseline_prune(baseline.app(), "prune",
                               "Drop the stored cases that these specs no longer have",
                               "gpubench baseline prune specs");
  auto& baseline_prune_options = baseline_prune.runs(grammar, baseline_prune_command);
  baseline_prune.specs(baseline_prune_options)
      .device(baseline_prune_options)
      .baselines(baseline_prune_options)
      .report(baseline_prune_options);

  const Command calibrate(grammar.app, "calibrate",
                          "Measure this runner's noise, and the change that it can detect",
                          "gpubench calibrate specs/memset.toml");
  auto& calibrate_options = calibrate.runs(grammar, calibrate_command);
  calibrate.selection(calibrate_options)
      .device(calibrate_options)
      .skip(calibrate_options)
      .ci(calibrate_options)
      .report(calibrate_options);
  const Command bisect(grammar.app, "bisect", "Find the commit that made a case slower",
                       "gpubench bisect specs/reduce.toml --good v1.2 --bad HEAD");
  auto& bisect_options = bisect.runs(grammar, bisect_command);
  bisect.selection(bisect_options)
      .value("--good", bisect_options.good, "REF", "A commit at which the case was fast")
      ->required();
  bisect.value("--bad", bisect_options.bad, "REF", "A later one at which it is slow")->required();
  bisect.device(bisect_options)
      .skip(bisect_options)
      .counters(bisect_options)
      .threshold(bisect_options)
      .ci(bisect_options)
      .report(bisect_options);
}

void add_comparisons(Grammar& grammar) {
  const Command rank(grammar.app, "rank", "Find the fastest of some variants or tuning parameters",
                     "gpubench rank specs/gemm.toml --by tile,stages --report html=rank.html");
  auto& rank_options = rank.runs(grammar, rank_command);
  rank.selection(rank_options)
      .repeatable("--by", rank_options.by, "AXIS,...", "The axes whose values are ranked")
      ->required();
  rank.device(rank_options)
      .skip(rank_options)
      .threshold(rank_options, "Times within half of this tie; 2% on a GPU by default")
      .ci(rank_options)
      .out(rank_options)
      .report(rank_options, {"json", "markdown", "html"})
      .flag("--isolate", rank_options.isolate, "Give each variant processes of its own");

  const Command diff(grammar.app, "diff",
                     "Name the cases and kernels whose machine code changed; needs no GPU",
                     "gpubench diff specs --against main --arch sm_80 --arch sm_90\n  gpubench "
                     "diff old/libops.so new/libops.so --sass");
  auto& diff_options = diff.runs(grammar, diff_command);
  diff.selection(diff_options)
      .value("--against", diff_options.against, "REF|DIR",
             "The other revision or folder; without it,\ngive two binaries in place of the specs");
  diff.repeatable("--arch", diff_options.archs, "ARCH",
                  "An architecture, such as sm_90; repeatable");
  diff.flag("--sass", diff_options.sass, "Add the diff of the instructions");
  diff.device(diff_options)
      .baselines(diff_options)
      .ci(diff_options)
      .report(diff_options, {"json", "markdown"});
}

void add_stored_results(Grammar& grammar) {
  const Command compare(grammar.app, "compare",
                        "Judge two results files, or those of NVBench or Google Benchmark",
                        "gpubench compare main.json branch.json --threshold 1%");
  auto& compare_options = compare.runs(grammar, compare_command);
  compare.values("RESULTS", compare_options.results, "OLD NEW",
                 "Two files, or two folders of files");
  compare.values("--old", compare_options.old_files, "FILE...", "Several files as the baseline");
  compare.values("--new", compare_options.new_files, "FILE...", "Several files to judge");
  compare.filter(compare_options)
      .threshold(compare_options)
      .policy(compare_options)
      .out(compare_options)
      .report(compare_options, all_formats());

  const Command report(grammar.app, "report",
                       "Render stored results, merge shards, and exit as their run did",
                       "gpubench report shard-*.json --report html=report.html");
  auto& report_options = report.runs(grammar, report_command);
  report.values("RESULTS", report_options.results, "...", "Results files, or folders of them")
      ->required();
  report.policy(report_options).out(report_options).report(report_options, all_formats());

  const Command history(grammar.app, "history",
                        "Show trends, the commits where a case stepped, and slow creep",
                        "gpubench history results --report html=history.html");
  auto& history_options = history.runs(grammar, history_command);
  history.values("RESULTS", history_options.results, "...", "Results files, or folders of them")
      ->required();
  history.filter(history_options)
      .threshold(history_options, "The smallest change to tell of; 1% by default")
      .report(history_options, {"json", "html"});
}

void add_spec_tools(Grammar& grammar) {
  const Command check(grammar.app, "check",
                      "Validate, compile, apply resource gates and plan passes; needs no GPU",
                      "gpubench check specs --arch sm_90");
  auto& check_options = check.runs(grammar, check_command);
  check.selection(check_options)
      .shard(check_options)
      .arch(check_options)
      .device(check_options)
      .counters(check_options)
      .baselines(check_options)
      .policy(check_options)
      .report(check_options);
  const Command list(grammar.app, "list", "Print the case ids, one a line",
                     "gpubench list specs/memset.toml --set bytes=4MiB,16MiB");
  auto& list_options = list.runs(grammar, list_command);
  list.selection(list_options)
      .device(list_options)
      .shard(list_options)
      .baselines(list_options)
      .report(list_options, {"json", "ctest"});
  const Command init(grammar.app, "init",
                     "Print a starting spec for a file of kernels or Python benchmarks",
                     "gpubench init transpose.cu > transpose.toml");
  auto& init_options = init.runs(grammar, init_command);
  init.value("FILE", init_options.source, " ",
             "A .cu, .cuh, .cubin, .ptx, .fatbin or .py file,\nor a folder of pytest tests")
      ->required();
  init.arch(init_options)
      .repeatable("-I,--include", init_options.includes, "DIR", "A folder of headers; repeatable");
  const Command exec(
      grammar.app, "exec", "Run the cases plainly, once, inside a profiler or debugger",
      "gpubench exec specs/memset.toml --filter '*=64Mi'    # after ncu, nsys or gdb --args");
  auto& exec_options = exec.runs(grammar, exec_command);
  exec.selection(exec_options).device(exec_options).skip(exec_options).ci(exec_options);
}

void add_diagnosis(Grammar& grammar) {
  const Command profile(
      grammar.app, "profile", "Find what bounds some cases, or any program after --",
      "gpubench profile --engine deep --kernels 'flash.*' -- python3 attention.py");
  auto& profile_options = profile.runs(grammar, profile_command);
  grammar.after_dashes = &profile_options.command;
  profile.selection(profile_options, false)
      .value("--engine", profile_options.engine, "ENGINE",
             "monitor, trace, counters, pc, sass or deep;\nby default a trace, "
             "then the hottest kernels' counters");
  profile.value("--kernels", profile_options.kernels, "REGEX",
                "Only the kernels whose name matches");
  profile.value("--range", profile_options.range, "NAME",
                "Only the work launched in this NVTX range");
  profile.number("--launch-skip", profile_options.launch_skip, 0,
                 "Leave out the first launches, or instances of the range");
  profile.number("--top", profile_options.top, 1,
                 "Look into this many kernels: 3, or 8 with --engine");
  profile.value("--replay", profile_options.replay, "MODE",
                "What is repeated for a command's counters: kernel or application");
  profile.device(profile_options)
      .skip(profile_options)
      .counters(profile_options)
      .out(profile_options)
      .report(profile_options, all_formats());

  const Command monitor(grammar.app, "monitor", "Show or record the telemetry of all GPUs",
                        "gpubench monitor --interval 200ms --report csv=telemetry.csv");
  auto& monitor_options = monitor.runs(grammar, monitor_command);
  monitor.value("--interval", monitor_options.interval, "TIME",
                "The time between readings; 1s by default");
  monitor.number("--count", monitor_options.count, 1, "Stop after this many readings");
  monitor.value("--duration", monitor_options.duration, "TIME", "Stop after this long")
      ->excludes("--count");
  monitor.value("--out", monitor_options.out, "FILE",
                "Also write JSON lines, or CSV if it ends in .csv");
  monitor.skip(monitor_options).report(monitor_options, {"csv", "json"});

  const Command metrics(grammar.app, "metrics",
                        "Search the counters, with their cost in passes; needs no GPU",
                        "gpubench metrics bank conflicts --chip GH100");
  auto& metrics_options = metrics.runs(grammar, metrics_command);
  metrics.values("WORD", metrics_options.words, "...", "Part of a name or a description");
  metrics.value("--chip", metrics_options.chip, "CHIP",
                "A chip such as GA100, in place of this GPU's");
  metrics.flag("--sets", metrics_options.list_sets, "List the counter sets")->excludes("WORD");
  metrics.device(metrics_options).report(metrics_options);

  const Command doctor(grammar.app, "doctor",
                       "Check the driver, toolkit and counters, with a remedy for each finding",
                       "gpubench doctor");
  auto& doctor_options = doctor.runs(grammar, doctor_command);
  doctor.device(doctor_options)
      .report(doctor_options)
      .flag(
          "--self-test", doctor_options.self_test,
          "Also time known work and a planted slowdown;\nexit 4 if this runner cannot be trusted");
}

}  // namespace

Grammar::Grammar() {
  app.footer(footer);
  app.set_version_flag("--version", "gpubench " + program_version());
  app.get_formatter()->column_width(30);
  add_gating(*this);
  add_comparisons(*this);
  add_stored_results(*this);
  add_spec_tools(*this);
  add_diagnosis(*this);
  const Command generate(app, "generate",
                         "Print the man page, the shell completion or a JSON Schema",
                         "gpubench generate spec-schema > spec.schema.json");
  auto& generate_options = generate.runs(*this, generate_command);
  generate.value("WHAT", generate_options.what, " ", "man, bash, spec-schema or results-schema")
      ->required();
}

}  // namespace gpubench::cli
