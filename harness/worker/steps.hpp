#pragma once

#include "worker/runnable.hpp"

// The parts of a task that are the same for C++ and Python.

namespace gpubench::worker {

/// The task's settings, with a method that the device has.
TimingSettings settings_for(const Runnable& runnable);

/// Takes a round, and looks for other users of the device before and after.
void take_round(Runnable& runnable, TaskResult& result);

/// Audits a round, unless something else used the device meanwhile, which could feign any finding.
void audit_case(Runnable& runnable, TaskResult& result);

/// Whether a round that stands is still to be held against a plain loop.
bool needs_plain_loop(const Runnable& runnable, const TaskResult& result);
/// Those that go by the host's clock.
CrossChecks take_cross_checks(Runnable& runnable, const Round& round, Strings& notes);
/// One operation and the wait for it, by the host's clock.
double time_on_new_inputs(Runnable& runnable, int tries, Strings& notes);

/// Does an `exec` task.
void run_plainly(Runnable& runnable);

/// Runs a task's steps; a fault of the case becomes the result's status.
TaskResult attempt_task(const Task& task, const std::function<void(TaskResult&)>& steps);

}  // namespace gpubench::worker
