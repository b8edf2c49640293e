#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <pthread.h>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "counters/profiler.hpp"
#include "cupti/activity.hpp"
#include "cupti/library.hpp"
#include "driver/driver.hpp"
#include "inject/tool.hpp"
#include "store/protocol.hpp"
#include "util/environment.hpp"
#include "util/quantities.hpp"
#include "util/sleep.hpp"

// The driver and NVTX load this library into a user's command, and call the two functions below.

namespace gpubench::inject {
namespace {

/// Never destroyed, as callbacks come until the very end.
struct State {
  Session session;
  std::unique_ptr<Tool> tool;

  std::mutex mutex;
  std::vector<CUcontext> contexts;
};
State& state = *new State;
bool forked = false;

void deliver_fault(CounterFault fault, const std::string& message) {
  state.session.deliver({.fault = CounterProblem{fault, message}});
}

/// No fault of ours may reach the command.
template <class Step>
void guarded(const Step& step) {
  try {
    step();
  } catch (const counters::CounterError& error) {
    deliver_fault(error.fault, error.what());
  } catch (const std::exception& error) {
    deliver_fault(CounterFault::collection, error.what());
  }
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
    return state.tool->on_module(cupti::cubin_of(resource));
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
    state.tool->on_context_end(resource.context);
  const std::lock_guard lock(state.mutex);
  std::erase(state.contexts, resource.context);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) state.contexts.push_back(resource.context);
}

void CUPTIAPI on_callback(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  if (!state.tool) return;
  guarded([&] {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
      return on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    // The parent's records would hide that this process's are missing.
    if (forked)
      throw Error(
          "a process forked after CUDA or NVTX had started, and then used the GPU; start it with "
          "spawn or exec");
    state.tool->on_call(*static_cast<const CUpti_CallbackData*>(data));
  });
}

/// A kernel that still runs would be recorded with no end. One that is meant to run for ever must
/// not keep the process from ending.
void await_work(const std::vector<CUcontext>& contexts) {
  const std::jthread watchdog([](const std::stop_token& stop) {
    constexpr int patience_s = 10;
    sleep_unless_stopped(stop, patience_s * second);
    if (stop.stop_requested()) return;
    deliver_fault(
        CounterFault::collection,
        fmt::format("a kernel still ran {} s after the command had ended, and has no time; "
                    "have the command stop it, or wait for it",
                    patience_s));
    ::_exit(0);
  });
  for (auto* context : contexts) {
    if (GPUBENCH_DRIVER(cuCtxSetCurrent)(context) == CUDA_SUCCESS)
      GPUBENCH_DRIVER(cuCtxSynchronize)();
  }
}

void at_exit() {
  // A forked child inherits the handler, but not the GPU.
  if (forked) return;
  guarded([] {
    const auto contexts = [] {
      const std::lock_guard lock(state.mutex);
      return state.contexts;
    }();
    state.tool->wind_down();
    await_work(contexts);
    state.tool->finish();
  });
}

/// Returns whether the library is at work.
bool start() {
  static std::atomic_flag started;
  if (started.test_and_set() || env(injection_variable).empty())
    return state.session.subscriber != nullptr;
  auto& session = state.session;
  ::pthread_atfork(nullptr, nullptr, [] { forked = true; });
  session.folder = env(injection_variable);
  session.stem = session.folder / fmt::format("{}-{:.0f}", ::getpid(), now_ns());
  guarded([&] {
    session.request = store::parse_injection(read_bytes(session.folder / injection_request));
    session.subscriber = cupti::subscribe(on_callback);
    for (const auto id :
         {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING})
      GPUBENCH_CUPTI(cuptiEnableCallback)(CounterFault::profiler, 1U, session.subscriber,
                                          CUPTI_CB_DOMAIN_RESOURCE, id);
    state.tool = session.request.records() ? make_recorder(session) : make_picker(session);
    std::atexit(at_exit);
  });
  return state.tool != nullptr;
}

}  // namespace

void Session::deliver(const ProbeResult& probed) const {
  const auto path = stem.string() + probe_extension;
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  write_all(file.get(), store::to_json(probed));
}

void Session::watch(const Strings& prefixes, bool enable) const {
  // A newer CUPTI than the one built against has more functions.
  constexpr CUpti_CallbackId most_functions = 2048;
  auto* const find_name = GPUBENCH_CUPTI(cuptiGetCallbackName).address();
  for (CUpti_CallbackId id = 1; id < most_functions; ++id) {
    const char* name = nullptr;
    if (find_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS || name == nullptr)
      continue;
    for (const auto& prefix : prefixes) {
      if (std::string_view(name).starts_with(prefix))
        GPUBENCH_CUPTI(cuptiEnableCallback)
            .attempt(enable ? 1U : 0U, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
  }
}

}  // namespace gpubench::inject

// NOLINTBEGIN(readability-identifier-naming): the callers fix these names.
extern "C" int InitializeInjection() {
  gpubench::inject::start();
  return 1;
}

/// Naming CUPTI itself to NVTX would load a second copy beside the one that PyTorch brings.
extern "C" int InitializeInjectionNvtx2(void* export_table) {
  using namespace gpubench;
  auto result = CUPTI_ERROR_UNKNOWN;
  if (inject::start()) {
    inject::guarded([&] {
      result = cupti::Function<CUptiResult(void*)>("cuptiNvtxInitialize2").attempt(export_table);
    });
  }
  return result == CUPTI_SUCCESS ? 1 : 0;
}
// NOLINTEND(readability-identifier-naming)
