#include "compile/builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/code_identity.hpp"
#include "compile/kernels.hpp"
#include "compile/library_source.hpp"
#include "compile/units.hpp"
#include "core/cpp_text.hpp"
#include "process/command.hpp"

namespace gpubench::compile {
namespace {

constexpr double build_timeout_ns = 4 * 3600 * second;

/// Runs each distinct `build` command once, one after the other.
class BuildCommands {
 public:
  explicit BuildCommands(const std::function<void(const std::string&)>& announce)
      : announce_(announce) {}

  /// Why the workload's command failed; empty if it did not.
  std::string run(const Case& bench) {
    const auto& workload = bench.workload;
    if (workload.build.empty()) return {};
    const auto& folder = workload.build_folder;
    const auto [entry, added] = failures_.try_emplace({folder, workload.build});
    if (!added) return entry->second;
    announce_("running the spec's build command");
    try {
      const auto done =
          process::run({workload.build, folder, bench.relocation.environment()}, build_timeout_ns);
      if (!done.ok())
        entry->second = fmt::format("the build command ended with {}:\n{}", done.exit.describe(),
                                    trim(done.output));
    } catch (const Error& error) {
      entry->second = error.what();
    }
    return entry->second;
  }

 private:
  const std::function<void(const std::string&)>& announce_;
  std::map<std::pair<std::string, Strings>, std::string> failures_;
};

class CaseBuilder {
 public:
  CaseBuilder(Case& bench, const DeviceInfo& device, Aim aim, Cache& cache,
              std::vector<SpecError>& faults)
      : bench_(bench),
        workload_(bench.workload),
        device_(device),
        aim_(aim),
        cache_(cache),
        faults_(faults) {}

  Code build() {
    if (workload_.builtin) return code_of_builtin(workload_, device_);
    if (workload_.command) return {};
    auto& main = workload_.program.value();
    auto& reference = workload_.verify.reference;
    Code code;
    if (!main.launches.empty()) {
      const auto bound = bind(main);
      code = code_of_launches(workload_, bound.kernels);
      code.compiler = bound.compiler;
    }
    if (reference && !reference->launches.empty()) bind(*reference);

    auto parts = parts_of(main);
    if (!workload_.prepare.empty()) parts.code[Hook::prepare] = workload_.prepare;
    if (!workload_.verify.check.empty()) parts.code[Hook::check] = workload_.verify.check;
    if (reference && !reference->call.empty()) add_reference_call(*reference, main, parts);
    if (!parts.code.empty() || !parts.setup.empty()) {
      const auto& library = build_library(main, parts);
      if (workload_.is_call()) code = code_of_call(workload_, library);
      if (workload_.is_call()) code.compiler = library.compiler;
    }
    check_symbols(main);
    return code;
  }

 private:
  BoundKernels bind(Program& program) {
    auto bound = bind_kernels(program, workload_.buffers, device_, cache_);
    append(faults_, bound.faults);
    for (const auto& note : bound.notes) add_unique(bench_.notes, note);
    return bound;
  }

  LibraryParts parts_of(const Program& program) const {
    LibraryParts parts{program.setup};
    if (!program.call.empty()) parts.code[Hook::call] = program.call;
    if (!program.returns.empty()) parts.returns[Hook::call] = program.returns;
    const auto& files = program.sources.files;
    parts.symbols = !files.empty() && kind_of_source(files[0]) != SourceKind::prebuilt &&
                    program.sources == workload_.program->sources;
    return parts;
  }

  /// A reference from the same sources shares their library, and what `setup` declares.
  void add_reference_call(Program& reference, const Program& main, LibraryParts& parts) {
    if (reference.sources == main.sources && reference.setup == main.setup) {
      parts.code[Hook::reference] = reference.call;
      if (!reference.returns.empty()) parts.returns[Hook::reference] = reference.returns;
    } else {
      build_library(reference, parts_of(reference));
    }
  }

  const Product& build_library(Program& program, const LibraryParts& parts) {
    const bool as_host = aim_ == Aim::check && has_host_form(workload_);
    const auto target = as_host ? DeviceInfo{.kind = DeviceKind::host} : device_;
    const auto unit = library_unit(
        program.sources, library_source(parts, workload_, target.kind == DeviceKind::cuda), target);
    const auto& product = cache_.get(unit);
    for (const auto& [hook, code] : product.ok ? decltype(parts.code){} : parts.code) {
      // The compiler cannot show a line of the spec's, in which each {name} has been replaced.
      const auto key = "\n" + name_of(hook);
      if (!mentions("\n" + product.log, key + ":") && !mentions("\n" + product.log, key + "("))
        continue;
      throw Error(fmt::format("'{}' does not build:\n{}\nIt reads: {}", name_of(hook),
                              compiler_errors(product), trim(code)));
    }
    require(product, unit);
    program.library = product.file;
    return product;
  }

  void check_symbols(const Program& main) const {
    for (const auto& buffer : workload_.buffers) {
      if (buffer.symbol.empty() || main.launches.empty() || main.symbols.contains(buffer.name))
        continue;
      throw SpecError(main.launches[0].at,
                      fmt::format("the source has no __constant__ or __device__ variable '{}', "
                                  "which the buffer '{}' names",
                                  buffer.symbol, buffer.name));
    }
  }

  Case& bench_;
  Workload& workload_;
  const DeviceInfo& device_;
  Aim aim_;
  Cache& cache_;
  std::vector<SpecError>& faults_;
};

}  // namespace

std::vector<Built> build_cases(const std::vector<Case*>& cases, const DeviceInfo& device, Aim aim,
                               const std::function<void(const std::string&)>& announce) {
  std::vector<Built> built(cases.size());
  BuildCommands commands(announce);

  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (!cases[i]->skip_reason.empty() || cases[i]->workload.builtin) continue;
    built[i].failure = commands.run(*cases[i]);
  }

  Cache cache([&](const std::string& label) { announce("compiling " + label); });
  std::vector<std::vector<SpecError>> faults(cases.size());
  cache.for_each(cases.size(), [&](std::size_t i) {
    faults[i].clear();
    if (!cases[i]->skip_reason.empty() || !built[i].failure.empty()) return;
    try {
      built[i].code = CaseBuilder(*cases[i], device, aim, cache, faults[i]).build();
      built[i].inputs = cache.take_inputs();
    } catch (const SpecError& fault) {
      faults[i].push_back(fault);
    } catch (const Error& error) {
      if (error.code() == ExitCode::bad_input) throw;
      built[i].failure = error.what();
    }
  });

  Diagnostics diagnostics;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (const auto& fault : faults[i]) diagnostics.add(fault.at, fault.what());
  }
  diagnostics.throw_if_any();
  return built;
}

}  // namespace gpubench::compile
