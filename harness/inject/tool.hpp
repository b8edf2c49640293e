#pragma once

#include <cupti_callbacks.h>

#include <memory>

#include "model/injection.hpp"
#include "util/files.hpp"

namespace gpubench::inject {

/// The request, and where this process answers it.
struct Session {
  Injection request;
  fs::path folder;
  fs::path stem;  ///< Of this process's files.
  CUpti_SubscriberHandle subscriber = nullptr;

  /// Hands a result to the program at once, as the process may end without notice.
  void deliver(const ProbeResult& probed) const;
  /// Asks for the callbacks of the driver's functions whose names start with one of these.
  void watch(const Strings& prefixes, bool enable = true) const;
};

/// What the library does in a process. Its methods may be called on any thread.
class Tool {
 public:
  virtual ~Tool() = default;
  virtual void on_call(const CUpti_CallbackData& call) = 0;
  virtual void on_module(std::string_view /*cubin*/) {}
  virtual void on_context_end(CUcontext /*context*/) {}
  /// The process is ending, and further calls are ours.
  virtual void wind_down() {}
  /// The process is ending, and its GPU work is done.
  virtual void finish() {}
};

/// Records what the process does.
std::unique_ptr<Tool> make_recorder(const Session& session);
/// Puts a probe around the picked launches.
std::unique_ptr<Tool> make_picker(const Session& session);

}  // namespace gpubench::inject
