#include "store/protocol.hpp"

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
}

void fields(auto& field, Builtin& v) {
  field("kind", v.kind);
  field("size", v.size);
  field("direction", v.direction);
}

void fields(auto& field, Workload& v) {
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
  field("warmup_ns", v.warmup_ns, Presence::always);
  field("timeout_ns", v.timeout_ns, Presence::always);
}

void fields(auto& field, CounterSettings& v) {
  field("metrics", v.metrics);
  field("max_passes", v.max_passes, Presence::always);
  field("samples", v.samples, Presence::always);
}

void fields(auto& field, Task& v) {
  field("id", v.id);
  field("workload", v.workload);
  field("timing", v.timing);
  field("counters", v.counters);
  field("time_ns", v.time_ns);
}

void fields(auto& field, Job& v) {
  field("kind", v.kind);
  field("tasks", v.tasks);
}

void fields(auto& field, Round& v) {
  field("method", v.method);
  field("chunk", v.chunk, Presence::required);
  field("samples_ns", v.samples_ns, Presence::required);
  field("tick_ns", v.tick_ns);
  field("enqueue_ns", v.enqueue_ns);
}

void fields(auto& field, CounterReading& v) {
  field("values", v.values);
  field("passes", v.passes);
  field("problems", v.problems);
}

void fields(auto& field, TaskResult& v) {
  field("status", v.status);
  field("reason", v.reason);
  field("notes", v.notes);
  field("round", v.round);
  field("counters", v.counters);
}

void fields(auto& field, Event& v) {
  field("event", v.kind, Presence::required);
  field("device", v.device);
  field("result", v.result);
  field("message", v.message);
}

std::string to_json(const Job& job) { return dump(Writer::write(job), 1); }

Job parse_job(std::string_view text) {
  return read_value<Job>(parse_json(text, "the request"), "the request");
}

std::string to_json(const Event& event) { return dump(Writer::write(event), -1); }

Event parse_event(std::string_view line) {
  return read_value<Event>(parse_json(line, "the worker's event"), "the worker's event");
}

}  // namespace gpubench::store
