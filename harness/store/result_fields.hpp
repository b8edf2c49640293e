#pragma once

#include "model/results.hpp"
#include "store/diagnosis_fields.hpp"
#include "store/profile_fields.hpp"
#include "store/shared_fields.hpp"

// The stored fields of results and baselines.

namespace gpubench::store {

void fields(auto& field, Location& v) {
  field("file", v.file);
  field("line", v.line);
  field("from_baselines", v.from_baselines);
}

void fields(auto& field, Work& v) {
  field("bytes", v.bytes);
  field("flops", v.flops);
  field("items", v.items);
}

void fields(auto& field, SampleSummary& v) {
  field("count", v.count);
  field("outliers", v.outliers, Presence::always);
  field("min_ns", v.min_ns);
  field("median_ns", v.median_ns);
  field("p95_ns", v.p95_ns);
  field("max_ns", v.max_ns);
}

void fields(auto& field, Timing& v) {
  field("method", v.setup.method);
  field("chunk", v.setup.chunk);
  field("chunk_auto", v.setup.chunk_auto);
  field("fence", v.setup.fence);
  field("cache", v.setup.cache);
  field("pace", v.setup.pace);
  field("restore", v.setup.restore);
  field("adjusted", v.setup.adjusted);
  field("fill", v.setup.fill);
  field("seed", v.setup.seed);
  field("twins", v.setup.twins);
  field("time_ns", v.time_ns, Presence::required);
  field("rounds_ns", v.rounds_ns);
  field("confirm_from", v.confirm_from);
  field("tick_ns", v.tick_ns);
  field("samples", v.samples);
  field("rounds_cycles", v.rounds_cycles);
  field("rounds_mhz", v.rounds_mhz);
  field("disturbance", v.disturbance);
  field("launches", v.launches);
  field("launches_vary", v.launches_vary);
  field("round_s", v.round_s);
  field("imported", v.imported);
  field("first_ns", v.first_ns);
  field("least_mean_ns", v.least_mean_ns);
  field("left_behind_ns", v.left_behind_ns);
  field("other_cores", v.other_cores);
  field("cross_checks", v.cross_checks);
  field("work_done", v.work_done);
}

void fields(auto& field, Gate& v) {
  field("metric", v.metric, Presence::required);
  field("worse_pct", v.worse_pct);
  field("min", v.min);
  field("max", v.max);
  field("higher_is_better", v.higher_is_better);
  field("is_guessed", v.is_guessed);
  field("follows_time", v.follows_time);
}

void fields(auto& field, Override& v) {
  field("reason", v.reason);
  field("accept_pct", v.accept_pct);
  field("warn", v.warn);
}

void fields(auto& field, Telemetry& v) {
  field("sm_mhz", v.sm_mhz);
  field("memory_mhz", v.memory_mhz);
  field("power_w", v.power_w);
  field("temperature_c", v.temperature_c);
  field("throttled_by", v.throttled_by);
}

void fields(auto& field, Gates& v) {
  field("by_flag", v.by_flag);
  field("is_reference", v.is_reference);
  field("overrides", v.overrides);
  field("time", v.time, Presence::always);
  field("time_pct", v.time_pct);
  field("metrics", v.metrics);
}

void fields(auto& field, GateResult& v) {
  field("metric", v.metric);
  field("state", v.state);
  field("absolute", v.absolute);
  field("gained", v.gained);
  field("message", v.message);
}

void fields(auto& field, Verdict& v) {
  field("result", v.result);
  field("change_pct", v.change_pct);
  field("interval_pct", v.interval_pct);
  field("confidence_pct", v.confidence_pct);
  field("threshold_pct", v.threshold_pct);
  field("reason", v.reason);
  field("notes", v.notes);
  field("gates", v.gates);
  field("baseline_rounds_ns", v.baseline_rounds_ns);
  field("baseline_commit", v.baseline_commit);
  field("baseline_id", v.baseline_id);
  field("code_unchanged", v.code_unchanged);
  field("no_baseline", v.no_baseline);
  field("relative_interval", v.relative_interval);
  field("accepted", v.accepted);
  field("waived", v.waived);
  field("edits", v.edits);
  field("causes", v.causes);
  field("places", v.places);
  field("moved", v.moved);
}

void fields(auto& field, Provenance& v) {
  field("gpubench", v.gpubench);
  field("date", v.date);
  field("commit", v.commit);
  field("dirty", v.dirty);
  field("driver", v.driver);
  field("toolkit", v.toolkit);
  field("card", v.card);
  field("device", v.device);
  field("program", v.program);
}

void fields(auto& field, KernelUse& v) {
  field("name", v.name);
  field("resources", v.resources);
  field("hash", v.hash);
  field("time_ns", v.time_ns);
}

void fields(auto& field, Code& v) {
  field("hash", v.hash);
  field("launch", v.launch);
  field("compiler", v.compiler);
  field("optimisation", v.optimisation);
  field("project_arch", v.project_arch);
  field("sources", v.sources);
  field("sets_own_grid", v.sets_own_grid);
  field("kernels", v.kernels);
  field("main_launch", v.main);
  field("makeup", v.makeup);
}

void fields(auto& field, Product& v) {
  field("name", v.name);
  field("sources", v.sources);
  field("behind", v.behind);
  field("hash", v.hash);
  field("unlike_other_side", v.unlike_other_side);
}

void fields(auto& field, Policy& v) {
  field("ci", v.ci, Presence::always);
  field("allow", v.allow);
}

void fields(auto& field, OwnRun& v) {
  field("policy", v.policy);
  field("measured_nothing", v.measured_nothing);
  field("other_users", v.other_users);
}

void fields(auto& field, CaseResult& v) {
  field("own_run", v.own_run);
  field("id", v.id, Presence::required);
  field("status", v.status);
  field("reason", v.reason);
  field("skip_passes", v.skip_passes);
  field("location", v.location);
  field("params", v.params);
  field("work", v.work);
  field("was", v.was);
  field("stale", v.stale);
  field("versus", v.versus);
  field("fingerprint", v.fingerprint);
  field("not_timed", v.not_timed);
  field("telemetry", v.telemetry);
  field("code", v.code);
  field("products", v.products);
  field("timing", v.timing);
  field("metrics", v.metrics);
  field("metric_rounds", v.metric_rounds);
  field("evidence", v.evidence);
  field("unit_peak_pct", v.units);
  field("suspect_kernel", v.suspect);
  field("diagnosis", v.diagnosis);
  field("profile", v.profile);
  field("counter_errors", v.counter_problems);
  field("notes", v.notes);
  field("gates", v.gates);
  field("verdict", v.verdict);
  field("environment", v.environment);
}

void fields(auto& field, Shard& v) {
  field("index", v.index, Presence::required);
  field("count", v.count, Presence::required);
  field("split", v.split);
  field("others", v.others);
}

void fields(auto& field, Selection& v) {
  field("case", v.only_case);
  field("shard", v.shard);
  field("family", v.family);
  field("filters", v.filters);
  field("set_axes", v.set_axes);
  field("only_missing", v.only_missing);
  field("former_ids", v.former_ids);
  field("renamed", v.renamed);
}

void fields(auto& field, OldSide& v) {
  field("source", v.source);
  field("found", v.found, Presence::always);
  field("paired", v.paired);
  field("edited", v.edited);
}

void fields(auto& field, Results& v) {
  field("device", v.device, Presence::required);
  field("environment", v.environment);
  field("compared_with", v.compared_with);
  field("selection", v.selection);
  field("policy", v.policy);
  field("exit_code", v.exit_code);
  field("other_users", v.other_users);
  field("unmeasured", v.unmeasured);
  field("imported", v.imported);
  field("engine", v.engine);
  field("telemetry", v.telemetry);
  field("submodule_specs", v.submodule_specs);
  field("cases", v.cases, Presence::required);
}

}  // namespace gpubench::store
