#include "commands/monitor.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "process/interrupt.hpp"
#include "report/samples.hpp"

namespace gpubench::cli {
namespace {

using Form = report::SampleLines::Form;

/// A place that gets each line as it comes, so that an interrupt loses nothing.
struct LiveTarget {
  report::SampleLines lines;
  std::string path;  ///< Standard output if empty.
  Descriptor file;

  void write(const std::string& text) const {
    if (path.empty()) return print(text);
    if (!write_all(file.get(), text))
      throw InputError("cannot write " + path + ": " + system_error_text());
  }
};

std::vector<LiveTarget> live_targets(const MonitorOptions& options) {
  std::vector<LiveTarget> targets;
  const Output output(options);
  for (const auto& [format, file] : output.targets())
    targets.push_back({{format == report::Format::csv ? Form::csv : Form::json}, file});
  if (!options.out.empty())
    targets.push_back({{options.out.ends_with(".csv") ? Form::csv : Form::json}, options.out});
  if (std::ranges::count(targets, "", &LiveTarget::path) == 0) targets.push_back({{Form::text}});
  return targets;
}

}  // namespace

ExitCode monitor_command(const MonitorOptions& options) {
  const process::DeferInterrupts defer;
  auto targets = live_targets(options);
  const double interval_ns = spec::parse_duration("--interval", options.interval, millisecond);
  std::optional<double> duration_ns;
  if (!options.duration.empty())
    duration_ns = spec::parse_duration("--duration", options.duration, 0);
  commands::Monitor monitor(options.skip_without_gpu);
  for (auto& target : targets) {
    target.lines = {target.lines.form, monitor.names(), monitor.columns()};
    if (!target.path.empty()) target.file = open_output(target.path);
    target.write(target.lines.heading());
  }
  Strings said;
  monitor.watch(interval_ns, options.count, duration_ns,
                [&](const std::vector<GpuSample>& samples) {
                  for (const auto& target : targets) target.write(target.lines.lines(samples));
                  for (const auto& note : monitor.notes()) {
                    if (!contains(said, note)) print_error(said.emplace_back(note) + "\n");
                  }
                });
  return ExitCode::passed;
}

}  // namespace gpubench::cli
