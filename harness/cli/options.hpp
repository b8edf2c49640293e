#pragma once

#include <optional>

#include "core/results.hpp"
#include "judge/baseline_update.hpp"
#include "report/terminal.hpp"
#include "run/profile.hpp"
#include "run/workers.hpp"
#include "spec/load.hpp"

namespace gpubench::cli {

/// The command line as it was typed. The functions check it, and throw `InputError`.
struct Options {
  Strings specs;
  Strings results;
  Strings old_files;
  Strings new_files;
  Strings formats;  ///< Those that the command can write.
  std::string only_case;
  std::string shard;
  bool isolate = false;
  std::string good;
  std::string bad;
  Strings filters;
  Strings sets;
  std::string device = "auto";
  std::optional<bool> ci;
  Strings allow;
  std::string out;
  Strings reports;
  std::string baselines;
  std::optional<std::string> threshold;
  Strings counters;
  bool no_counters = false;
  bool skip_without_gpu = false;
  Strings from;
  bool all = false;
  Strings only;
  std::string against;
  std::string arch;
  std::string source;
  Strings includes;
  Strings words;
  std::string chip;
  bool list_sets = false;
  Strings command;
  std::string engine = "auto";
  std::string kernels;
  std::string range;
  std::optional<std::int64_t> launch_skip;
  std::string replay;
  std::optional<std::int64_t> top;
  std::string interval = "1s";
  std::string duration;
  std::optional<std::int64_t> count;

  std::optional<double> threshold_pct() const;
  /// The compute capability that `--arch` names.
  std::optional<int> cc() const;
  /// The old and the new files of `compare`.
  std::pair<Strings, Strings> sides() const;
  spec::Options spec_options() const;
  Policy policy() const;
  run::DeviceChoice device_choice() const;
  judge::UpdateChoice update_choice() const;
  run::ProfileRequest profile_request() const;
  report::Invocation invocation() const;
};

}  // namespace gpubench::cli
