#pragma once

#include <cstddef>
#include <cstdint>

// The C interface of libgpubench-python.so, which python/gpubench/_native.py loads. A returned text
// is valid until the next call.

extern "C" {

/// Does one of the methods of `Operation` in the package. Returns 0, or 1 if that failed, or 2 if
/// it found a wrong output. It passes its value or its message to `gpubench_answer` first.
using GpubenchHook = int (*)(const char* method, std::int64_t argument);

/// The version of this interface.
int gpubench_interface();

/// Takes JSON, and returns a JSON object or else an error message. The requests are the public
/// functions of `Interpreter`, "measure" and "rank".
const char* gpubench_request(const char* name, const char* argument, GpubenchHook hook);

void gpubench_answer(const char* text);

/// How two arrays in the host's memory differ; empty if they do not. A negative tolerance is the
/// default.
const char* gpubench_compare(const char* name, const char* dtype, const char* got,
                             const char* expected, std::size_t bytes, double rtol, double atol);

/// Whether two arrays that differ under the default `atol` are both zero but for rounding. `again`
/// replaces a copy of `expected` with the reference's result on inputs nudged by some steps.
bool gpubench_is_rounding(const char* dtype, const char* got, const char* expected,
                          std::size_t bytes, double rtol, void (*again)(int steps, char* result));

/// Changes data by a little.
void gpubench_nudge(const char* dtype, char* data, std::size_t bytes, int steps);

/// Makes other data that is as valid, in a way that depends on the step; step 0 changes nothing.
void gpubench_vary(const char* dtype, char* data, std::size_t bytes, int step);
}
