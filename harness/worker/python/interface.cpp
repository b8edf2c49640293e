#include "worker/python/interface.hpp"

#include "store/protocol.hpp"
#include "worker/python/arrays.hpp"
#include "worker/python/in_process.hpp"
#include "worker/python/interpreter.hpp"

namespace gpubench::worker::python {
namespace {

const char* kept(std::string text) {
  static std::string last;
  return (last = std::move(text)).c_str();
}

std::string answer_request(std::string_view name, std::string_view argument, GpubenchHook hook) {
  if (name == "rank") return store::to_json(rank_in_process(store::parse_python_ranking(argument)));
  const auto described = argument == "null" ? PythonCase{} : store::parse_python_case(argument);
  if (name == "measure") return store::to_json(measure_in_process(described, hook));
  // Never destroyed: the frameworks take CUDA apart first.
  static auto& interpreter = *new Interpreter;
  if (name == "start") return store::to_json(interpreter.start());
  if (name == "await_job") return store::to_json(interpreter.await_job());
  if (name == "serve") return store::to_json(PythonTiming{interpreter.serve(described, hook)});
  if (name == "prepare") interpreter.prepare();
  if (name == "begin") interpreter.begin(described);
  if (name == "give_up") interpreter.give_up(described);
  if (name == "finish") interpreter.finish(described);
  return "{}";
}

}  // namespace
}  // namespace gpubench::worker::python

namespace python = gpubench::worker::python;

int gpubench_interface() { return 2; }

const char* gpubench_request(const char* name, const char* argument, GpubenchHook hook) {
  try {
    return python::kept(python::answer_request(name, argument, hook));
  } catch (const std::exception& error) {
    return python::kept(error.what());
  }
}

void gpubench_answer(const char* text) { python::PythonOperation::take_answer(text); }

const char* gpubench_compare(const char* name, const char* dtype, const char* got,
                             const char* expected, std::size_t bytes, double rtol, double atol) {
  return python::kept(
      python::compare_arrays(name, dtype, {got, bytes}, {expected, bytes}, rtol, atol));
}

bool gpubench_is_rounding(const char* dtype, const char* got, const char* expected,
                          std::size_t bytes, double rtol, void (*again)(int steps, char* result)) {
  return python::is_rounding_error(dtype, {got, bytes}, {expected, bytes}, rtol, [&](int steps) {
    std::string result(expected, bytes);
    again(steps, result.data());
    return result;
  });
}

void gpubench_nudge(const char* dtype, char* data, std::size_t bytes, int steps) {
  python::nudge_array(dtype, {data, bytes}, steps);
}

void gpubench_vary(const char* dtype, char* data, std::size_t bytes, int step) {
  python::vary_array(dtype, {data, bytes}, step);
}
