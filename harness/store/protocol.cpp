#include "store/protocol.hpp"

#include "store/profile_fields.hpp"
#include "store/shared_fields.hpp"

namespace gpubench::store {

void fields(auto& field, Buffer& v) {
  field("name", v.name);
  field("type", v.type);
  field("count", v.count);
  field("role", v.role);
  field("memory", v.memory);
  field("fill", v.fill);
  field("low", v.low, Presence::always);
  field("high", v.high, Presence::always);
  field("file", v.file);
  field("symbol", v.symbol);
}

void fields(auto& field, Builtin& v) {
  field("kind", v.kind);
  field("size", v.size);
  field("direction", v.direction);
}

void fields(auto& field, BoundPointer& v) {
  field("at", v.at);
  field("buffer", v.buffer);
  field("offset_bytes", v.offset_bytes);
}

void fields(auto& field, BoundArgument& v) {
  field("pointers", v.pointers);
  field("bytes", v.bytes);
}

void fields(auto& field, BoundLaunch& v) {
  field("kernel", v.kernel);
  field("symbol", v.symbol);
  field("grid", v.grid);
  field("block", v.block);
  field("cluster", v.cluster);
  field("shared_bytes", v.shared_bytes);
  field("cooperative", v.cooperative);
  field("args", v.args);
}

void fields(auto& field, BuiltProgram& v) {
  field("launches", v.launches);
  field("is_call", v.is_call);
  field("cubin", v.cubin);
  field("symbols", v.symbols);
  field("library", v.library);
}

void fields(auto& field, PythonStart& v) {
  field("kind", v.kind);
  field("arguments", v.arguments);
  field("device", v.device);
  field("cubins", v.cubins);
  field("plain", v.plain);
  field("today", v.today);
  field("other", v.other);
}

void fields(auto& field, PythonLoad& v) {
  field("key", v.key, Presence::always);
  field("function", v.function);
}

void fields(auto& field, KnownCase& v) {
  field("key", v.key, Presence::always);
  field("time_ns", v.time_ns);
  field("failed", v.failed);
}

void fields(auto& field, PythonCase& v) {
  field("key", v.key);
  field("name", v.name);
  field("axes", v.axes);
  field("context", v.context);
  field("variables", v.variables);
  field("cold", v.cold);
  field("mutates", v.mutates);
  field("has_reference", v.has_reference);
  field("sets_up", v.sets_up);
  field("bytes", v.bytes);
  field("flops", v.flops);
  field("items", v.items);
  field("status", v.status);
  field("reason", v.reason);
  field("spoils", v.spoils);
  field("device", v.device);
  field("rounds", v.rounds);
  field("method", v.method);
}

void fields(auto& field, PythonVariant& v) {
  field("name", v.name, Presence::always);
  field("method", v.method);
  field("rounds_ns", v.rounds_ns, Presence::required);
  field("time_ns", v.time_ns);
  field("ratio", v.ratio);
  field("interval", v.interval);
  field("wins", v.wins);
  field("wants_round", v.wants_round, Presence::always);
}

void fields(auto& field, PythonRanking& v) {
  field("device", v.device);
  field("variants", v.variants);
  field("summary", v.summary);
}

void fields(auto& field, PythonTiming& v) {
  field("time_ns", v.time_ns, Presence::always);
  field("rounds_ns", v.rounds_ns, Presence::always);
  field("host_ns", v.host_ns, Presence::always);
  field("method", v.method, Presence::always);
  field("notes", v.notes, Presence::always);
  field("summary", v.summary, Presence::always);
}

void fields(auto& field, Variable& v) {
  field("type", v.type);
  field("name", v.name);
  field("value", v.value);
}

void fields(auto& field, Tolerance& v) {
  field("rtol", v.rtol);
  field("atol", v.atol);
  field("norm", v.norm);
  field("nan_matches", v.nan_matches);
  field("atol_is_default", v.atol_is_default);
}

void fields(auto& field, Verification& v) {
  field("expect", v.expect);
  field("check", v.check);
  field("tolerances", v.tolerances);
}

void fields(auto& field, WorkerLoad& v) {
  field("executable", v.executable);
  field("folder", v.folder);
  field("program", v.program);
  field("python", v.python);
  field("variables", v.variables);
  field("reference", v.reference);
  field("verify", v.verify);
  field("builtin", v.builtin);
  field("buffers", v.buffers);
  field("seed", v.seed);
}

void fields(auto& field, TimingSettings& v) {
  field("method", v.method);
  field("cache", v.cache);
  field("pace", v.pace);
  field("restore", v.restore);
  field("chunk", v.chunk);
  field("samples", v.samples);
  field("warmup_ns", v.warmup_ns);
  field("timeout_ns", v.timeout_ns, Presence::always);
  field("screening", v.screening);
  field("may_end_early", v.may_end_early);
  field("fence", v.fence);
  field("restore_is_explicit", v.restore_is_explicit);
  field("chunk_is_inherited", v.chunk_is_inherited);
}

void fields(auto& field, CounterSettings& v) {
  field("peak_memory", v.peak_memory);
  field("metrics", v.metrics);
  field("optional", v.optional);
  field("max_passes", v.max_passes, Presence::always);
  field("samples", v.samples, Presence::always);
}

void fields(auto& field, Task& v) {
  field("id", v.id);
  field("workload", v.workload);
  field("timing", v.timing);
  field("counters", v.counters);
  field("time_ns", v.time_ns);
  field("kind", v.kind);
  field("verify", v.verify);
  field("audit", v.audit);
  field("settled", v.settled);
  field("loop_ns", v.loop_ns);
  field("watched", v.watched);
  field("chip", v.chip);
  field("may_share_passes", v.may_share_passes);
}

void fields(auto& field, Job& v) {
  field("tasks", v.tasks);
  field("known", v.known);
}

void fields(auto& field, Round& v) {
  field("method", v.method);
  field("chunk", v.chunk, Presence::required);
  field("samples_ns", v.samples_ns, Presence::required);
  field("tick_ns", v.tick_ns);
  field("enqueue_ns", v.enqueue_ns);
  field("clock_mhz", v.clock_mhz);
  field("first_ns", v.first_ns);
  field("mean_ns", v.mean_ns);
  field("disturbance", v.disturbance);
  field("choices", v.choices);
}

void fields(auto& field, Audit& v) {
  field("method", v.method);
  field("restore", v.restore);
  field("why", v.why);
}

void fields(auto& field, CounterReading& v) {
  field("values", v.values);
  field("passes", v.passes);
  field("problems", v.problems);
}

void fields(auto& field, GpuWork& v) {
  field("name", v.name);
  field("shape", v.shape);
  field("start_ns", v.start_ns);
  field("end_ns", v.end_ns);
  field("launch", v.launch);
  field("pageable", v.pageable);
  field("cubin", v.cubin);
  field("launches_more", v.launches_more);
}

void fields(auto& field, SeenWork& v) {
  field("untraced", v.untraced);
  field("work", v.work);
  field("other_streams", v.other_streams);
  field("empty_graph", v.empty_graph);
  field("shrinks", v.shrinks);
  field("cross_checks", v.cross_checks);
  field("varies", v.varies);
  field("peak_memory_bytes", v.peak_memory_bytes);
  field("captured", v.captured);
  field("waits", v.waits);
  field("mean_ns", v.mean_ns);
}

void fields(auto& field, MetricInfo& v) {
  field("name", v.name);
  field("description", v.description);
  field("unit", v.unit);
  field("passes", v.passes);
}

void fields(auto& field, TaskResult& v) {
  field("metrics", v.metrics);
  field("seen_work", v.seen_work);
  field("status", v.status);
  field("reason", v.reason);
  field("notes", v.notes);
  field("round", v.round);
  field("files_used", v.files_used);
  field("audit", v.audit);
  field("ends_worker", v.ends_worker);
  field("left_behind_ns", v.left_behind_ns);
  field("work_done", v.work_done);
  field("cross_checks", v.cross_checks);
  field("exact", v.exact);
  field("frameworks", v.frameworks);
  field("python", v.python);
  field("counters", v.counters);
}

void fields(auto& field, Abilities& v) {
  field("run_kernels", v.run_kernels);
  field("trace", v.trace);
  field("count", v.count);
  field("work_apart", v.work_apart);
  field("default_threshold_pct", v.default_threshold_pct);
}

void fields(auto& field, Event& v) {
  field("abilities", v.abilities);
  field("event", v.kind, Presence::required);
  field("device", v.device);
  field("result", v.result);
  field("message", v.message);
  field("step_ns", v.step_ns);
  field("free_bytes", v.free_bytes);
}

void fields(auto& field, Pick& v) {
  field("symbol", v.symbol);
  field("grid", v.grid);
  field("block", v.block);
  field("ordinal", v.ordinal);
  field("count", v.count, Presence::always);
}

void fields(auto& field, Injection& v) {
  field("mode", v.mode);
  field("picks", v.picks);
  field("counters", v.counters);
  field("pass", v.pass);
}

void fields(auto& field, ProbeResult& v) {
  field("pick", v.pick, Presence::always);
  field("fault", v.fault);
  field("counters", v.counters);
  field("instructions", v.instructions);
  field("cubin", v.cubin);
}

std::string to_json(const Injection& request) { return dump(Writer::write(request), 1); }

Injection parse_injection(std::string_view text) {
  return read_value<Injection>(parse_json(text, "the request"), "the request");
}

std::string to_json(const ProbeResult& probed) { return dump(Writer::write(probed), -1); }

ProbeResult parse_probe_result(std::string_view line) {
  return read_value<ProbeResult>(parse_json(line, "the probe's report"), "the probe's report");
}

std::string to_json(const PythonStart& start) { return dump(Writer::write(start), -1); }

PythonStart parse_python_start(std::string_view line) {
  return read_value<PythonStart>(parse_json(line, "the request"), "the request");
}

PythonCase parse_python_case(std::string_view line) {
  return read_value<PythonCase>(parse_json(line, "the case"), "the case");
}

std::string to_json(const PythonTiming& timing) { return dump(Writer::write(timing), -1); }

PythonRanking parse_python_ranking(std::string_view line) {
  return read_value<PythonRanking>(parse_json(line, "the request"), "the request");
}

std::string to_json(const PythonRanking& ranking) { return dump(Writer::write(ranking), -1); }

std::string to_json(const Job& job) { return dump(Writer::write(job), 1); }

Job parse_job(std::string_view text) {
  return read_value<Job>(parse_json(text, "the request"), "the request");
}

std::string to_json(const Event& event) { return dump(Writer::write(event), -1); }

Event parse_event(std::string_view line) {
  return read_value<Event>(parse_json(line, "the worker's event"), "the worker's event");
}

}  // namespace gpubench::store
