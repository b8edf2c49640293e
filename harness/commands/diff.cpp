#include "commands/diff.hpp"

#include <fmt/core.h>

#include "commands/check.hpp"
#include "compile/linked_code.hpp"
#include "diffing/binaries.hpp"
#include "judge/exit_code.hpp"
#include "judge/judge.hpp"
#include "measure/case_run.hpp"
#include "pairing/guarded_runner.hpp"
#include "pairing/old_tree.hpp"
#include "process/programs.hpp"
#include "store/protocol.hpp"
#include "util/elf.hpp"

namespace gpubench::commands {
namespace {

bool is_known_before_it_runs(const Case& bench) {
  return bench.skip_reason.empty() && bench.workload->code_source() != CodeSource::run_time;
}

/// One revision of a case, as building left it.
struct Side {
  const Case& bench;
  Built built;

  /// The programs that it names, with the user's libraries that those load.
  diffing::BinaryCode code_of_programs(int cc) const {
    std::set<fs::path> files;
    for (const auto& file : bench.workload->named_code()) {
      if (!fs::is_regular_file(file)) continue;
      files.insert(file);
      files.merge(process::libraries_of(file, {}));
    }
    diffing::BinaryCode all;
    for (const auto& file : files) {
      const auto code =
          compile::is_installed_library(file) ? diffing::BinaryCode{} : diffing::code_in(file, cc);
      append(all.kernels, code.kernels);
      all.has_ptx_only = all.has_ptx_only || code.has_ptx_only;
    }
    return all;
  }

  std::string host_code() const {
    if (!built.load.is_call()) return {};
    const auto bytes = read_bytes(built.load.program.value().library);
    const Elf elf(bytes);
    return std::string(elf.section(".text")) + std::string(elf.section(".data"));
  }

  /// Which kernels it launches by name, and with what.
  std::string launches() const {
    auto all = built.load.program.value().launches;
    for (auto& launch : all) launch.symbol.clear();
    return store::to_json(Job{{{.workload = {.program = BuiltProgram{all}}}}});
  }
};

void compare_sides(const Side& old, const Side& now, int cc, diffing::KernelDiffs& diffs,
                   CaseDiff& entry) {
  const auto conclude = [&](Change change, const std::string& why) {
    entry.change = change;
    entry.notes.push_back(why);
  };
  if (!old.built.failure.empty())
    return conclude(Change::changed, "the other revision does not build: " + old.built.failure);
  if (now.bench.workload->code_source() == CodeSource::programs) {
    const auto [was, is] = std::pair(old.code_of_programs(cc), now.code_of_programs(cc));
    entry.kernels = diffs.compare(was.kernels, is.kernels);
    if (entry.kernels.empty() && (is.kernels.empty() || is.has_ptx_only))
      conclude(Change::unknown,
               "its program has no machine code for this architecture, or not all");
  } else if (old.built.images.empty() && now.built.images.empty()) {
    const bool is_same =
        old.built.code.hash == now.built.code.hash ||
        (!now.built.fingerprint.empty() && old.built.fingerprint == now.built.fingerprint);
    if (!is_same)
      conclude(Change::changed,
               "it has no kernels of yours; its host code, settings or data differ");
  } else {
    entry.kernels = diffs.compare(old.built.images, now.built.images);
    if (old.built.code.launch != now.built.code.launch)
      entry.notes.push_back(
          fmt::format("its launch was {}, now {}", old.built.code.launch, now.built.code.launch));
    if (old.built.code.launch == now.built.code.launch && old.built.load.program &&
        now.built.load.program && old.launches() != now.launches())
      entry.notes.emplace_back("its launches or their arguments differ");
    if (entry.kernels.empty() && old.host_code() != now.host_code())
      entry.notes.emplace_back("its kernels are the same, and its host code is not");
  }
  if (!entry.kernels.empty()) entry.change = Change::changed;
}

/// Both revisions of all cases, for one target.
class TargetDiffer {
 public:
  TargetDiffer(const DeviceInfo& target, spec::Specs& now, spec::Specs& old)
      : target_(target), now_(now) {
    for (auto* bench : old.cases()) {
      bench->old_side = true;
      if (bench->skip_reason.empty()) unmatched_[bench->id] = bench;
    }
    for (auto* bench : now.cases()) {
      if (bench->skip_reason.empty())
        pairs_.emplace_back(bench, take_counterpart(unmatched_, *bench));
    }
  }

  void build(pairing::GuardedRunner& builder, bool device_is_absent) {
    std::vector<Case*> cases;
    for (const auto& [now, old] : pairs_) {
      if (!is_known_before_it_runs(*now)) continue;
      cases.push_back(now);
      if (old != nullptr && is_known_before_it_runs(*old)) cases.push_back(old);
    }
    const auto built = builder.build(cases, target_, device_is_absent);
    std::vector<CaseResult> results;
    measure::start_case_runs(cases, built, results);
    Results old;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      built_[cases[i]] = built[i];
      // A program that is only named need not be there on a runner that builds none.
      const bool counts =
          cases[i]->workload->code_source() == CodeSource::built || !cases[i]->build.empty();
      if (counts) (cases[i]->old_side ? old : judged_).cases.push_back(results[i]);
    }
    judge::OldCases before;
    before.add(std::move(old));
    judge::judge_resources(judged_, before);
  }

  TargetDiff compare(bool sass, Strings& notes) {
    TargetDiff diff{target_.can().run_kernels ? fmt::format("sm_{}", target_.cc) : "host"};
    diffing::KernelDiffs kernels;
    for (const auto& [now, old] : pairs_) diff.cases.push_back(compare_case(*now, old, kernels));
    for (const auto& [id, bench] : unmatched_) {
      if (now_.selection.expects(id))
        diff.cases.push_back({id, Change::changed, {}, {"it is gone"}});
    }
    diff.kernels = kernels.describe(sass, notes);
    return diff;
  }

  ExitCode code() const { return judge::exit_code_of(judged_); }

 private:
  CaseDiff compare_case(const Case& now, const Case* old, diffing::KernelDiffs& kernels) {
    CaseDiff entry{now.id};
    add_gates(entry);
    if (!built_.contains(&now)) {
      entry.change = Change::unknown;
    } else if (const auto& failure = built_[&now].failure; !failure.empty()) {
      entry.change = Change::unknown;
      if (entry.faults.empty()) entry.notes.push_back(failure);
    } else if (old == nullptr || !built_.contains(old)) {
      entry.change = Change::changed;
      entry.notes.emplace_back("it is new");
      entry.kernels = kernels.compare({}, built_[&now].images);
    } else {
      compare_sides({*old, built_[old]}, {now, built_[&now]}, static_cast<int>(target_.cc), kernels,
                    entry);
    }
    return entry;
  }

  void add_gates(CaseDiff& entry) const {
    const auto result = std::ranges::find(judged_.cases, entry.id, &CaseResult::id);
    if (result == judged_.cases.end()) return;
    if (is_failure(result->status)) entry.faults.push_back(result->reason);
    const auto verdict = result->verdict.value_or(Verdict{});
    for (const auto& gate : verdict.gates) {
      if (gate.state != GateState::failed) continue;
      if (verdict.waived.empty()) {
        entry.faults.push_back("gate failed: " + gate.message);
      } else {
        entry.notes.push_back(fmt::format("gate failed: {}; {}", gate.message, verdict.waived));
      }
    }
  }

  const DeviceInfo& target_;
  const spec::Specs& now_;
  std::vector<std::pair<Case*, Case*>> pairs_;
  std::map<std::string, Case*> unmatched_;
  std::map<const Case*, Built> built_;
  Results judged_;
};

}  // namespace

CodeDiff diff_specs(const spec::Options& options, const DiffRequest& request,
                    const measure::DeviceChoice& choice, measure::Progress& progress,
                    const spec::BeforeWork& before_work) {
  const auto specs = spec::load(options, nullptr);
  before_work(specs);
  measure::Workers workers({choice.selector}, progress);
  std::vector<DeviceInfo> targets;
  for (const int cc : request.ccs) targets.push_back(choose_targets(specs, workers, cc).at(0));
  for (const auto& target :
       request.ccs.empty() ? choose_targets(specs, workers, {}) : std::vector<DeviceInfo>{}) {
    if (std::ranges::count(targets, target.cc, &DeviceInfo::cc) == 0) targets.push_back(target);
  }
  CodeDiff diff;
  for (const auto& target : targets) {
    auto now = spec::load(options, &target);
    pairing::OldTree old(request.against,
                         {.sets = options.sets, .kinds = options.kinds, .build = options.build},
                         now, target, progress.announcer());
    diff.against = old.description();
    pairing::GuardedRunner builder(workers, progress);
    TargetDiffer differ(target, now, old.specs());
    differ.build(builder, workers.device().kind != target.kind);
    diff.targets.push_back(differ.compare(request.sass, diff.notes));
    diff.code = std::max(diff.code, differ.code());
  }
  return diff;
}

}  // namespace gpubench::commands
