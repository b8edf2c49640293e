#pragma once

#include <dlfcn.h>

#include "util/text.hpp"

namespace gpubench::smi {

/// A vendor's library, loaded at run time and never unloaded. Its functions return 0 on success.
class VendorLibrary {
 public:
  /// What a call gives if the library lacks the function.
  static constexpr int absent = -1;

  /// Loads the first of these that can be.
  explicit VendorLibrary(const Strings& names) {
    for (const auto& name : names) {
      if (handle_ == nullptr) handle_ = ::dlopen(name.c_str(), RTLD_NOW);
    }
  }

  explicit operator bool() const { return handle_ != nullptr; }
  bool has(const char* name) const {
    return handle_ != nullptr && ::dlsym(handle_, name) != nullptr;
  }

  template <class... Arguments>
  int status(const char* name, Arguments... arguments) const {
    void* function = handle_ == nullptr ? nullptr : ::dlsym(handle_, name);
    return function == nullptr ? absent
                               : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

  /// Whether the function exists and succeeds.
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    return status(name, arguments...) == 0;
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace gpubench::smi
