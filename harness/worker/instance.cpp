#include "worker/instance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/cpp_text.hpp"

namespace gpubench::worker {
namespace {

Buffers::Mode mode_of(const Task& task) {
  if (task.kind == TaskKind::exec) return Buffers::Mode::plain;
  return task.workload.builtin ? Buffers::Mode::bare : Buffers::Mode::guarded;
}

}  // namespace

Instance::Instance(Device& device, const Task& task, const StepListener& on_step)
    : Runnable(device, task, on_step),
      buffers_(device, task.workload.buffers, mode_of(task)),
      seed_(static_cast<std::uint64_t>(task.workload.seed)) {
  buffers_.fill(seed_);
}

void Instance::with(Device& device, const Task& task, const StepListener& on_step,
                    const std::function<void(Instance&)>& use) {
  Instance self(device, task, on_step);
  const auto& workload = task.workload;
  if (workload.builtin) {
    self.operation_ = device.builtin(*workload.builtin, self.buffers_.addresses());
    return use(self);
  }
  const auto& main = workload.program.value();
  const auto* reference = task.verify && workload.reference ? &*workload.reference : nullptr;
  self.buffers_.remember();
  self.enter(&main, self.library_, [&] {
    self.enter(reference, self.reference_library_, [&] {
      // What `setup` wrote into a buffer could not be made again after another fill.
      device.synchronize();
      if (self.library_ != nullptr) self.buffers_.keep_changed();
      self.operation_ = self.bind(main, self.library_, Hook::call);
      if (reference != nullptr) {
        const bool own = self.reference_library_ != nullptr;
        self.reference_ = self.bind(*reference, own ? self.reference_library_ : self.library_,
                                    own ? Hook::call : Hook::reference);
      }
      self.prepare();
      use(self);
    });
  });
}

void Instance::enter(const BuiltProgram* program, const Library*& slot,
                     const std::function<void()>& next) {
  if (program == nullptr || program->library.empty()) return next();
  Library::enter(
      program->library, buffers_.addresses(), workload().variables, [&](const Library& library) {
        slot = &library;
        const auto& specs = buffers_.specs();
        std::vector<void*> found(2 * specs.size());
        library.run(Hook::symbols, found.data());
        for (std::size_t i = 0; i < specs.size(); ++i) {
          if (found[2 * i] == nullptr) continue;
          if (const auto size = reinterpret_cast<std::size_t>(found[2 * i + 1]);
              size < specs[i].bytes()) {
            throw Error(fmt::format("the symbol {} has {} bytes, but the buffer '{}' has {}",
                                    specs[i].symbol, size, specs[i].name, specs[i].bytes()));
          }
          symbols_.emplace_back(i, found[2 * i]);
        }
        next();
      });
}

Operation Instance::bind(const BuiltProgram& program, const Library* library, Hook hook) {
  if (program.is_call) return [library, hook] { library->run(hook); };
  const auto kernels = device().load(program, buffers_.addresses());
  for (std::size_t i = 0; i < buffers_.specs().size(); ++i) {
    const auto found = kernels.variables.find(buffers_.specs()[i].name);
    if (found != kernels.variables.end()) symbols_.emplace_back(i, found->second);
  }
  return kernels.launch;
}

void Instance::write_symbols(bool only_inout) {
  for (const auto& [index, variable] : symbols_) {
    const auto& spec = buffers_.specs()[index];
    if (!only_inout || spec.role == Role::inout)
      device().copy(variable, buffers_.addresses()[index], spec.bytes());
  }
}

void Instance::prepare() {
  if (library_ != nullptr) library_->run(Hook::prepare);
  device().synchronize();
  remember();
}

void Instance::remember() {
  write_symbols(false);
  buffers_.remember();
  device().synchronize();
}

void Instance::refill(std::uint64_t seed) {
  const double start = now_ns();
  seed_ = seed;
  buffers_.fill(seed);
  prepare();
  note_step(now_ns() - start);
}

void Instance::restore() {
  buffers_.restore();
  write_symbols(true);
}

void Instance::move_buffers(std::vector<void*> addresses) {
  library_->run(Hook::move, addresses.data());
}

void Instance::enter_new_inputs(int step) {
  refill(seed_ + static_cast<std::uint64_t>(step));
  if (workload().is_call()) move_buffers(buffers_.with_inputs_elsewhere());
}

void Instance::leave_new_inputs(int step) {
  if (workload().is_call()) move_buffers(buffers_.addresses());
  refill(seed_ - static_cast<std::uint64_t>(step));
}

bool Instance::condition_holds() {
  if (workload().verify.check.empty()) return true;
  const auto tokens = cpp_tokens(workload().verify.check);
  std::vector<Allocation> copies;
  auto addresses = buffers_.addresses();
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    if (contains(tokens, buffers_.specs()[i].name))
      addresses[i] = copies.emplace_back(buffers_.shared_copy(i)).get();
  }
  const char* fault = library_->attempt(Hook::check, addresses.data());
  if (fault != nullptr && std::string_view(fault) != check_is_false)
    throw Error(fmt::format("'verify.check' {}", fault));
  device().synchronize();
  return fault == nullptr;
}

}  // namespace gpubench::worker
