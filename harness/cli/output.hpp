#pragma once

#include <memory>

#include "cli/earlier_files.hpp"
#include "cli/options.hpp"
#include "commands/session.hpp"
#include "process/interrupt.hpp"
#include "report/formats.hpp"
#include "report/listing.hpp"
#include "report/terminal.hpp"

namespace gpubench::cli {

/// Where a command's data goes: the table, `--out`, each `--report`, and under GitHub Actions the
/// step's summary and annotations.
class Output {
 public:
  /// Checks the flags, and that the files can be written, before anything is measured.
  explicit Output(const SpecOptions& options);
  explicit Output(const MeasureOptions& options, const Strings& more_inputs = {});
  explicit Output(const ResultsOptions& options, const Strings& more_inputs = {});
  explicit Output(const MachineOptions& options);

  struct Target {
    report::Format format;
    std::string file;  ///< Standard output if empty.
  };
  /// Of each `--report`, for a command that writes them itself.
  const std::vector<Target>& targets() const { return targets_; }

  /// Protects the baselines, and prints the header; to standard error if a report has taken
  /// standard output.
  void begin(const Results& run, const std::string& why_no_gpu) const;
  /// Refuses to write over a file that the command reads.
  void protect(const std::string& input) const;
  /// Applies the policy to a judged run, writes all its reports, and says how it ends.
  ExitCode finish(Results& run) const;
  /// The same for stored runs, each with its header and its own policy.
  ExitCode render(std::span<Results> runs) const;
  /// Runs a step that prepares or measures. If that is interrupted or fails, other than by bad
  /// input, no earlier output is left to be taken for this run's. So it is if the step is killed,
  /// once it has called the function that it is given.
  template <class Step>
  auto guarded(const Step& step) const {
    std::optional<EarlierFiles> earlier;
    const spec::BeforeWork before_work = [&](const spec::Specs& specs) {
      for (const auto& suite : specs.suites) protect_files_of(suite);
      earlier.emplace(replaceable_files());
      withdraw({}, {});
    };
    try {
      auto result = step(before_work);
      if (earlier) earlier->restore();
      return result;
    } catch (const process::Interrupted&) {
      withdraw({}, {});
      throw;
    } catch (const Error& error) {
      if (error.code() == ExitCode::not_measured || error.code() == ExitCode::not_judged) {
        withdraw({}, {});
      } else if (earlier) {
        earlier->restore();
      }
      throw;
    }
  }
  /// Opens a session as such a step.
  std::unique_ptr<commands::Session> open(const spec::Options& specs,
                                          const measure::DeviceChoice& choice,
                                          const measure::Aim& aim,
                                          const pairing::OtherSide& against,
                                          measure::Progress& progress) const;
  /// Measures; if that is interrupted, the results file still gets the finished cases.
  Results measure(commands::Session& session) const;
  /// Writes the results file alone.
  void save(const Results& run) const;
  /// Under GitHub Actions, adds annotations and the step's summary.
  void tell_github(const report::Runs& runs) const;
  /// Under GitHub Actions, adds Markdown to the step's summary.
  static void add_to_step_summary(const std::function<std::string()>& markdown);
  /// Writes a listing, as text or as the reports ask.
  void finish(const report::Listing& listing) const;

 private:
  Output(OutputFlags flags, Policy policy, const Strings& inputs, report::Invocation invocation);

  static void write(const Target& target, const std::string& content);
  void protect_files_of(const Suite& suite) const;
  /// The output files that cannot be baselines, for the time before those are known.
  Strings replaceable_files() const;
  /// Empties the reports of an earlier run, and gives the results file these cases as failed.
  void withdraw(Results header, const Strings& ids) const;
  ExitCode deliver(std::span<Results> runs, bool stored) const;

  OutputFlags options_;
  report::Invocation invocation_;
  Policy policy_;
  std::vector<Target> targets_;
  Strings files_;
  bool table_ = true;
};

}  // namespace gpubench::cli
