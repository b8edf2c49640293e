#include "compile/library_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/cpp_text.hpp"
#include "util/enums.hpp"

namespace gpubench::compile {
namespace {

// All generated code is C++11 and builds with no exceptions, as a project's own flags may say so.
constexpr const char* common_support = R"(#include <cstdint>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string>
#include <type_traits>
template <class T> typename std::enable_if<std::is_enum<T>::value, std::string>::type
gpubench_show(const T& value) { return std::to_string(static_cast<long long>(value)); }
template <class T> typename std::enable_if<std::is_arithmetic<T>::value, std::string>::type
gpubench_show(const T& value) { return std::to_string(value); }
template <class T> typename std::enable_if<!std::is_enum<T>::value && !std::is_arithmetic<T>::value, std::string>::type
gpubench_show(const T&) { return "another value"; }
#ifdef GPUBENCH_ON_GPU
inline std::string gpubench_show(cudaError_t value) { return cudaGetErrorName(value); }
#ifdef __cuda_cuda_h__
inline std::string gpubench_show(CUresult value) { return cudaGetErrorName(static_cast<cudaError_t>(value)); }
#endif
#endif
#ifdef CUBLAS_VERSION
inline std::string gpubench_show(cublasStatus_t value) { return cublasGetStatusName(value); }
#endif
template <class F> const char* gpubench_guard(const F& step) {
  static std::string fault;
  #ifdef __cpp_exceptions
  try {
#endif
    const char* result = step();
    if (result == nullptr) result = gpubench_last_error();
    return result == nullptr ? nullptr : (fault = std::string(result)).c_str();
#ifdef __cpp_exceptions
  } catch (const std::exception& error) {
    fault = std::string("threw: ") + error.what();
  } catch (...) {
    fault = "threw something that is not a std::exception";
  }
  gpubench_last_error();
  return fault.c_str();
#endif
}
template <class F> const char* gpubench_invoke(void* hooks, int hook, void** arguments) {
  return gpubench_guard([&] { return (*static_cast<F*>(hooks))(hook, arguments); });
}
)";

constexpr const char* gpu_support = R"cuda(#include <cuda_runtime.h>
#include <string>
#define GPUBENCH_ON_GPU
static const char* gpubench_last_error() {
  static std::string text;
  const cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) return nullptr;
  text = std::string("left a CUDA error: ") + cudaGetErrorString(error) + " (" + cudaGetErrorName(error) + ")";
  return text.c_str();
}
)cuda";

constexpr const char* host_support =
    "static const char* gpubench_last_error() { return nullptr; }\n";

/// On the host, the types that C++ lacks are their bits.
std::string cpp_type(Element type, bool on_gpu) {
  if (type == Element::boolean) return "bool";
  if (type == Element::f32 || type == Element::f64)
    return type == Element::f32 ? "float" : "double";
  if (!is_real(type) || !on_gpu)
    return fmt::format("std::{}int{}_t", is_signed(type) ? "" : "u", 8 * size_of(type));
  if (size_of(type) == 1) return type == Element::f8e4m3 ? "__nv_fp8_e4m3" : "__nv_fp8_e5m2";
  return type == Element::f16 ? "__half" : "__nv_bfloat16";
}

/// Whether a name is used where C++ may need a constant: in `x<...>`, or after `constexpr`.
bool needs_constant(const Strings& tokens, const std::string& name) {
  int depth = 0;
  bool constant_statement = false;
  bool seen = false;
  for (const auto& token : tokens) {
    if (token == "<") ++depth;
    if (token == "constexpr" || token == "static_assert") constant_statement = true;
    if (token == name && constant_statement) return true;
    if (token == name && depth > 0) seen = true;
    if (token == ">" && seen) return true;
    if (token == ">" && depth > 0) --depth;
    if (token == ";" || token == "<<<") {
      depth = 0;
      constant_statement = seen = false;
    }
  }
  return false;
}

class Generator {
 public:
  Generator(const LibraryParts& parts, const UserCode& workload, bool on_gpu)
      : parts_(parts), workload_(workload), on_gpu_(on_gpu) {
    std::string all = parts.setup;
    for (const auto& [hook, code] : parts.code) all += "\n;" + code;
    for (const auto& [hook, value] : parts.returns) all += "\n;" + value;
    tokens_ = cpp_tokens(all);
    for (const auto& line : split(all, '\n')) {
      const auto directive = trim(line.starts_with(';') ? line.substr(1) : line);
      if (directive.starts_with("#include")) includes_ += directive + "\n";
    }
  }

  std::string source() const {
    std::string hooks;
    for (const auto& [hook, code] : parts_.code)
      hooks += hook_case(hook, hook == Hook::check ? check(code) : statements(hook, code));
    if (parts_.symbols) hooks += hook_case(Hook::symbols, symbols());
    if (parts_.code.contains(Hook::call)) hooks += hook_case(Hook::move, moves());
    return fmt::format(R"({includes}{support}{common}
static const char* gpubench_body(void** gpubench_buffers, const char* const* gpubench_values,
    void (*gpubench_serve)(void*, const char* (*)(void*, int, void**), void*), void* gpubench_worker) {{
{declarations}{setup}
  if (const char* gpubench_fault = gpubench_last_error()) return gpubench_fault;
  std::string gpubench_text;
  auto gpubench_hooks = [&](int gpubench_hook, [[maybe_unused]] void** gpubench_arguments) -> const char* {{
{hooks}    return nullptr;
  }};
  gpubench_serve(gpubench_worker, gpubench_invoke<decltype(gpubench_hooks)>, &gpubench_hooks);
  return nullptr;
}}
extern "C" __attribute__((visibility("default"))) const char* {entry}(void**, const char* const*,
    void (*)(void*, const char* (*)(void*, int, void**), void*), void*);
extern "C" const char* {entry}(void** gpubench_buffers,
    const char* const* gpubench_values,
    void (*gpubench_serve)(void*, const char* (*)(void*, int, void**), void*), void* gpubench_worker) {{
  return gpubench_guard([&] {{ return gpubench_body(gpubench_buffers, gpubench_values, gpubench_serve, gpubench_worker); }});
}}
)",
                       fmt::arg("includes", includes()),
                       fmt::arg("support", on_gpu_ ? gpu_support : host_support),
                       fmt::arg("common", common_support),
                       fmt::arg("declarations", variables() + buffers("gpubench_buffers")),
                       fmt::arg("setup", quote("setup", parts_.setup) + ";"),
                       fmt::arg("hooks", hooks), fmt::arg("entry", library_entry));
  }

 private:
  /// The user's text, marked so that the compiler's messages name the key that it came from.
  static std::string quote(const std::string& key, const std::string& code) {
    auto lines = split(code, '\n');
    for (auto& line : lines) {
      if (trim(line).starts_with("#include")) line.clear();
    }
    return fmt::format("\n#line 1 \"{}\"\n{}\n", key, join(lines, "\n"));
  }

  static std::string hook_case(Hook hook, const std::string& body) {
    return fmt::format("    if (gpubench_hook == {}) {{{}}}\n", static_cast<int>(hook), body);
  }

  bool uses_prefix(std::string_view prefix) const {
    return std::ranges::any_of(tokens_,
                               [&](const auto& token) { return token.starts_with(prefix); });
  }

  std::string includes() const {
    Strings headers{"algorithm", "cmath", "vector"};
    if (contains(tokens_, "cub")) headers.emplace_back("cub/cub.cuh");
    if (uses_prefix("cublasLt")) headers.emplace_back("cublasLt.h");
    if (uses_prefix("cublas")) headers.emplace_back("cublas_v2.h");
    for (const auto& buffer : workload_.buffers) {
      if (!on_gpu_ || !is_real(buffer.type) || size_of(buffer.type) > 2) continue;
      add_unique<std::string>(headers, size_of(buffer.type) == 1     ? "cuda_fp8.h"
                                       : buffer.type == Element::f16 ? "cuda_fp16.h"
                                                                     : "cuda_bf16.h");
    }
    std::string text = includes_;
    for (const auto& header : headers) text += "#include <" + header + ">\n";
    return text;
  }

  /// The spec's name wins over a macro of the source's.
  static std::string declare(const std::string& type, const std::string& name,
                             const std::string& value) {
    return fmt::format("\n#undef {1}\n  [[maybe_unused]] {0} {1} = {2};\n", type, name, value);
  }

  std::string variables() const {
    std::string text = declare(on_gpu_ ? "cudaStream_t const" : "std::nullptr_t const", "stream",
                               on_gpu_ ? "cudaStreamPerThread" : "nullptr");
    for (std::size_t i = 0; i < workload_.variables.size(); ++i) {
      const auto& [name, type, value] = workload_.variables[i];
      if (!contains(tokens_, name)) continue;
      const auto passed = fmt::format("gpubench_values[{}]", i);
      if (type == "const char*") {
        text += declare("const char* const", name, passed);
      } else if (needs_constant(tokens_, name)) {
        text += declare("static constexpr " + type, name, value);
      } else {
        const auto parsed = type == "bool"     ? passed + "[0] == 't'"
                            : type == "double" ? "std::atof(" + passed + ")"
                                               : "std::atoll(" + passed + ")";
        text += declare("const " + type, name, fmt::format("static_cast<{}>({})", type, parsed));
      }
    }
    return text;
  }

  std::string buffers(const char* array) const {
    std::string text;
    for (std::size_t i = 0; i < workload_.buffers.size(); ++i) {
      const auto& buffer = workload_.buffers[i];
      // A buffer named like its symbol must not hide that variable.
      if (!contains(tokens_, buffer.name) || buffer.symbol == buffer.name) continue;
      const auto type = cpp_type(buffer.type, on_gpu_) + "*";
      text += declare(type, buffer.name, fmt::format("static_cast<{}>({}[{}])", type, array, i));
    }
    return text;
  }

  std::string statements(Hook hook, const std::string& code) const {
    const auto body = quote(name_of(hook), code) + ";";
    const auto expected = parts_.returns.find(hook);
    if (expected == parts_.returns.end()) return "[&] {" + body + "}();";
    // The value is that of a return statement, or else of the last statement.
    const auto tokens = cpp_tokens(code);
    const auto last = tokens.back() == ";" ? quote(name_of(hook), code) : body;
    const bool has_return = contains(tokens, "return") && !contains(tokens, "[");
    return fmt::format(
        R"(const auto gpubench_value = {};
      const auto gpubench_wanted = {};
      if (gpubench_value != static_cast<decltype(gpubench_value)>(gpubench_wanted)) {{
        gpubench_text = "returned " + gpubench_show(gpubench_value) + ", not " + gpubench_show(static_cast<decltype(gpubench_value)>(gpubench_wanted));
        return gpubench_text.c_str();
      }})",
        has_return || tokens.front() == "return" ? "[&] {" + body + "}()" : "({" + last + "})",
        quote("returns", expected->second));
  }

  std::string check(const std::string& condition) const {
    return fmt::format("{} if (!({})) return \"{}\";", buffers("gpubench_arguments"),
                       quote(name_of(Hook::check), condition), check_is_false);
  }

  /// An input stays where it is if other code may have kept a pointer into it. A warm-up that is
  /// written just as the call is keeps none, nor does a `prepare` that assigns nothing.
  std::string moves() const {
    const auto call = cpp_tokens(parts_.code.at(Hook::call));
    auto earlier = cpp_tokens(parts_.setup + "\n;");
    if (const auto prepare = parts_.code.find(Hook::prepare);
        prepare != parts_.code.end() && contains(cpp_tokens(prepare->second), "="))
      append(earlier, cpp_tokens(prepare->second));
    const auto spaced = [](const Strings& tokens) { return " " + join(tokens, " ") + " "; };
    const auto others = replace_all(spaced(earlier), spaced(call), " ");
    std::string text;
    for (std::size_t i = 0; i < workload_.buffers.size(); ++i) {
      const auto& buffer = workload_.buffers[i];
      if (buffer.is_plain_input() && contains(call, buffer.name) &&
          !mentions(others, spaced({buffer.name})))
        text += fmt::format("{} = static_cast<{}*>(gpubench_arguments[{}]);", buffer.name,
                            cpp_type(buffer.type, on_gpu_), i);
    }
    return text;
  }

  std::string symbols() const {
    std::string text;
    for (std::size_t i = 0; i < workload_.buffers.size(); ++i) {
      const auto& symbol = workload_.buffers[i].symbol;
      if (symbol.empty()) continue;
      const auto name = quote("symbol", symbol.starts_with("::") ? symbol : "::" + symbol);
      text += on_gpu_
                  ? fmt::format("cudaGetSymbolAddress(&gpubench_arguments[{}], {});", 2 * i, name)
                  : fmt::format("gpubench_arguments[{}] = static_cast<void*>(&{});", 2 * i, name);
      text += fmt::format("gpubench_arguments[{}] = reinterpret_cast<void*>(sizeof({}));",
                          2 * i + 1, name);
    }
    return text;
  }

  const LibraryParts& parts_;
  const UserCode& workload_;
  bool on_gpu_;
  Strings tokens_;
  std::string includes_;
};

}  // namespace

std::string library_source(const LibraryParts& parts, const UserCode& workload, bool on_gpu) {
  return Generator(parts, workload, on_gpu).source();
}

}  // namespace gpubench::compile
