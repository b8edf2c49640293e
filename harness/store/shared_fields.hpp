#pragma once

#include "model/results.hpp"
#include "store/archive.hpp"

// The fields of the types that stand both in results files and in the worker protocol.

namespace gpubench::store {

void fields(auto& field, DeviceInfo& v) {
  field("kind", v.kind);
  field("name", v.name, Presence::always);
  field("key", v.key, Presence::required);
  field("uuid", v.uuid);
  field("driver", v.driver);
  field("toolkit", v.toolkit);
  field("cc", v.cc);
  field("sm_count", v.sm_count);
  field("l2_bytes", v.l2_bytes);
  field("memory_bytes", v.memory_bytes);
  field("peak_gib_s", v.peak_gib_s);
}

void fields(auto& field, KernelLaunch& v) {
  field("kernel", v.kernel);
  field("grid", v.grid);
  field("block", v.block);
  field("registers", v.registers);
  field("static_shared_bytes", v.static_shared_bytes);
  field("dynamic_shared_bytes", v.dynamic_shared_bytes);
}

void fields(auto& field, Ingredient& v) {
  field("kind", v.kind);
  field("name", v.name);
  field("count", v.count);
  field("time_ns", v.time_ns);
}

void fields(auto& field, Makeup& v) {
  field("ingredients", v.ingredients);
  field("busy_ns", v.busy_ns);
}

void fields(auto& field, CrossChecks& v) {
  field("loop_ns", v.loop_ns);
  field("alone_ns", v.alone_ns);
  field("fresh_ns", v.fresh_ns);
  field("call_ns", v.call_ns);
  field("first_ns", v.first_ns);
  field("busy_ns", v.busy_ns);
  field("mean_busy_ns", v.mean_busy_ns);
  field("fresh_busy_ns", v.fresh_busy_ns);
  field("unplanned_ns", v.unplanned_ns);
  field("legacy_ns", v.legacy_ns);
  field("span_ns", v.span_ns);
  field("stretch_ns", v.stretch_ns);
  field("instances_ns", v.instances_ns);
  field("unskipped_ns", v.unskipped_ns);
  field("program_ns", v.program_ns);
  field("bursts", v.bursts);
  field("beside", v.beside);
}

void fields(auto& field, OutputSummary& v) {
  field("name", v.name);
  field("written", v.written);
  field("magnitude", v.magnitude);
}

void fields(auto& field, WorkDone& v) {
  field("sizes", v.sizes);
  field("bytes", v.bytes);
  field("outputs", v.outputs);
  field("verified", v.is_verified);
}

void fields(auto& field, CounterProblem& v) {
  field("error", v.fault);
  field("message", v.message);
}

}  // namespace gpubench::store
