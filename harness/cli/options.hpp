#pragma once

#include "cli/flags.hpp"

// What each command takes.

namespace gpubench::cli {

/// Of a command that reads specs and runs nothing.
struct SpecOptions : SpecFlags, OutputFlags {};

/// Of a command that runs cases.
struct MeasureOptions : SpecOptions, DeviceFlags {};

struct RunOptions : MeasureOptions {
  std::string against;
  Strings against_sets;
  bool only_changed = false;
  bool only_missing = false;
};

struct RankOptions : MeasureOptions {
  Strings by;
};

struct DiffOptions : MeasureOptions {
  std::string against;
  Strings archs;
  bool sass = false;
};

struct UpdateOptions : MeasureOptions {
  Strings from;
  bool all = false;
  Strings only;
};

struct BisectOptions : MeasureOptions {
  std::string good;
  std::string bad;
};

struct CheckOptions : MeasureOptions, ArchFlag {};

struct ProfileOptions : MeasureOptions {
  Strings command;
  std::string engine = "auto";
  std::string kernels;
  std::string range;
  std::optional<std::int64_t> launch_skip;
  std::string replay;
  std::optional<std::int64_t> top;
};

/// Of a command that reads results files.
struct ResultsOptions : CaseFlags, PolicyFlags, OutputFlags {
  Strings results;
};

struct CompareOptions : ResultsOptions {
  Strings old_files;
  Strings new_files;
};

struct InitOptions : ArchFlag {
  std::string source;
  Strings includes;
};

/// Of a command that looks at the machine.
struct MachineOptions : DeviceFlags, OutputFlags {};

struct DoctorOptions : MachineOptions {
  bool self_test = false;
};

struct MonitorOptions : MachineOptions {
  std::string interval = "1s";
  std::string duration;
  std::optional<std::int64_t> count;
};

struct MetricsOptions : MachineOptions {
  Strings words;
  std::string chip;
  bool list_sets = false;
};

struct GenerateOptions {
  std::string what;
};

}  // namespace gpubench::cli
