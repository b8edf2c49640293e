#include "worker/python/operation.hpp"

#include "stats/summary.hpp"
#include "worker/verification.hpp"

namespace gpubench::worker::python {
namespace {

std::string last_answer;

}  // namespace

PythonOperation::PythonOperation(Device& device, const Task& task, const PythonCase& described,
                                 GpubenchHook hook)
    : Runnable(device, task, [](double /*ns*/) {}), described_(described), hook_(hook) {
  device.work_with_framework(
      {[this](void* stream) { ask("enter_capture", reinterpret_cast<std::int64_t>(stream)); },
       [this] { ask("leave_capture"); }});
}

void PythonOperation::take_answer(const char* text) { last_answer = text; }

std::string PythonOperation::ask(const char* method, std::int64_t argument) const {
  const int status = hook_(method, argument);
  auto answer = std::exchange(last_answer, {});
  if (status == 2) throw WrongOutput(answer);
  if (status != 0) throw Error(answer);
  return answer;
}

void PythonOperation::restore() {
  if (restores_data()) ask("restore");
}

/// A compiler may record a graph, or specialise, only in the second or third call.
void PythonOperation::settle() {
  for (int calls = 0; calls < 2; ++calls) {
    reset();
    run_plain(1);
  }
}

std::int64_t PythonOperation::room_for_copies() const {
  return static_cast<std::int64_t>(device().room_for_copies());
}

void PythonOperation::keep_inputs() {
  if (!restores_data()) ask("keep_arrays", room_for_copies());
}

void PythonOperation::enter_new_inputs(int /*step*/) {
  restore();
  ask("enter_copies", room_for_copies());
}

double PythonOperation::host_ns() {
  constexpr std::size_t most_readings = 32;
  if (host_ns_ > 0) return host_ns_;
  stats::Values readings;
  for (const double end = now_ns() + 3 * millisecond;
       readings.empty() || (readings.size() < most_readings && now_ns() < end);) {
    restore();
    const double start = now_ns();
    ask("enqueue", 1);
    readings.push_back(now_ns() - start);
    ask("run", 0);
    device().synchronize();
  }
  return host_ns_ = stats::median(readings);
}

}  // namespace gpubench::worker::python
