#pragma once

#include <array>

// How a worker drives the shared library that is generated from a spec's C++.
//
// The library's entry runs `setup`, then calls back into the worker, so that what `setup` declares
// lives while the worker invokes hooks. Faults come back as text, and null means success.

namespace gpubench {

/// A part of the spec's C++. `check` takes the buffers to look at; `symbols` fills in, for each
/// buffer, the address and size of its variable; `move` takes the buffers that calls use from now
/// on.
enum class Hook { call, reference, prepare, check, symbols, move };
constexpr auto enum_names(Hook) {
  return std::array{"call", "verify.call", "prepare", "verify.check", "symbol", "move"};
}

using InvokeHook = const char* (*)(void* closure, int hook, void** arguments);
using ServeLibrary = void (*)(void* worker, InvokeHook invoke, void* closure);
using EnterLibrary = const char* (*)(void** buffers, const char* const* variables,
                                     ServeLibrary serve, void* worker);

/// The name has the version of this interface, so that a library built for another is not entered.
inline constexpr const char* library_entry = "gpubench_enter_v1";
/// Code that can be part of no shared library becomes a program. That loads the worker as a
/// library, and calls this function with the worker's arguments and its own entry.
inline constexpr const char* program_entry = "gpubench_serve_v1";
/// What the `check` hook returns when its condition does not hold.
inline constexpr const char* check_is_false = "is false";

}  // namespace gpubench
