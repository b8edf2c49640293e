#include "compile/code_identity.hpp"
#include "compile/host_inputs.hpp"
#include "compile/host_link.hpp"
#include "compile/kernels.hpp"
#include "compile/library_source.hpp"
#include "compile/option_words.hpp"
#include "compile/project_flags.hpp"
#include "compile/units.hpp"
#include "kinds/code/fingerprint.hpp"
#include "kinds/code/reading.hpp"
#include "util/cpp_text.hpp"
#include "util/regex.hpp"

namespace gpubench::kinds {
namespace {

class CodeBuilder {
 public:
  CodeBuilder(const UserCode& code, const Case& bench, Toolchain& tools)
      : code_(code), bench_(bench), tools_(tools) {}

  Built build() && {
    const auto& main = code_.program;
    auto& load = built_.load = {
        .buffers = code_.buffers, .variables = code_.variables, .verify = code_.verify};
    const auto bound = bind(main);
    load.program = bound.program;
    if (!main.launches.empty()) {
      built_.code = compile::code_of_launches(code_, bound.kernels);
      built_.code.compiler = bound.compiler;
      built_.images = bound.kernels;
    }
    if (code_.reference) load.reference = bind(*code_.reference).program;

    auto parts = parts_of(main);
    if (!code_.prepare.empty()) parts.code[Hook::prepare] = code_.prepare;
    if (!code_.verify.check.empty()) parts.code[Hook::check] = code_.verify.check;
    if (code_.reference && !code_.reference->call.empty())
      add_reference_call(*code_.reference, parts);
    if (!parts.code.empty() || !parts.setup.empty()) {
      const auto library = build_library(main, parts);
      load.program->library = library.product.file;
      if (code_.is_call()) describe_call(library);
    }
    built_.code.sources = compile::project_sources(
        main.sources, code_.is_call() || !compile::links_device_code_apart(main.sources));
    const auto cc = static_cast<int>(target().cc);
    const auto arch = compile::project_arch(main.sources, cc);
    built_.code.project_arch = arch == compile::arch_for(main.sources, cc) ? as_built : arch;
    check_symbols();
    load.seed = bench_.data.seed;
    built_.fingerprint = fingerprint_of(load, ingredients_);
    return std::move(built_);
  }

 private:
  compile::BoundKernels bind(const Program& program) {
    if (program.launches.empty()) return {.program = {.is_call = true}};
    auto bound = compile::bind_kernels(program, code_.buffers, tools_.device, tools_.cache);
    append(tools_.faults, bound.faults);
    append(ingredients_.launched, bound.kernels);
    for (const auto& note : bound.notes) add_unique(built_.notes, note);
    return bound;
  }

  void describe_call(const compile::HostCode& library) {
    const auto& sources = code_.program.sources;
    const auto& product = library.product;
    built_.images = kernels_of(library, sources, static_cast<int>(target().cc));
    built_.code = compile::code_of_call(code_, product, built_.images);
    const Regex pattern(code_.kernels);
    std::erase_if(built_.images,
                  [&](const auto& kernel) { return !pattern.is_in(kernel.signature.name); });
    built_.code.compiler = product.compiler;
    built_.kernels = code_.kernels;
    if (!product.cubin) built_.code.optimisation = compile::project_optimisation(sources);
    const auto is_unit = [](const std::string& file) { return file.ends_with(".cu"); };
    if (std::ranges::count_if(sources.files, is_unit) > 1 &&
        compile::links_device_code_apart(sources))
      built_.notes.emplace_back(
          "a call's sources are compiled as one unit, where functions can be inlined that the "
          "project only links; to time the code that ships, 'link' its library");
  }

  DeviceInfo target() const {
    return tools_.device_is_absent && has_cpu_implementation(code_)
               ? DeviceInfo{.kind = DeviceKind::host}
               : tools_.device;
  }

  compile::LibraryParts parts_of(const Program& program) const {
    compile::LibraryParts parts{program.setup};
    if (!program.call.empty()) parts.code[Hook::call] = program.call;
    if (!program.returns.empty()) parts.returns[Hook::call] = program.returns;
    const auto& files = program.sources.files;
    parts.symbols = !files.empty() && kind_of_source(files[0]) != SourceKind::prebuilt &&
                    program.sources == code_.program.sources;
    return parts;
  }

  /// A reference from the same sources shares their library, and what `setup` declares.
  void add_reference_call(const Program& reference, compile::LibraryParts& parts) {
    if (reference.sources == code_.program.sources && reference.setup == code_.program.setup) {
      parts.code[Hook::reference] = reference.call;
      if (!reference.returns.empty()) parts.returns[Hook::reference] = reference.returns;
    } else {
      built_.load.reference->library = build_library(reference, parts_of(reference)).product.file;
    }
  }

  compile::HostCode build_library(const Program& program, const compile::LibraryParts& parts) {
    auto library = compile::host_code_of(program.sources,
                                         library_source(parts, code_, target().can().run_kernels),
                                         target(), tools_.cache);
    const auto& product = library.product;
    for (const auto& [hook, text] : product.ok ? decltype(parts.code){} : parts.code) {
      // The compiler cannot show a line of the spec's, in which each {name} has been replaced.
      const auto key = "\n" + name_of(hook);
      if (!mentions("\n" + product.log, key + ":") && !mentions("\n" + product.log, key + "("))
        continue;
      throw Error(fmt::format("'{}' does not build:\n{}\nIt reads: {}", name_of(hook),
                              compiler_errors(product), trim(text)));
    }
    require(product, library.unit);
    ingredients_.libraries.push_back(compile::fingerprint_of(library.unit, product, root()));
    if (!library.is_program) return library;
    if (!built_.load.executable.empty())
      throw Error(
          "both the call and its reference link code that is not position-independent, and one "
          "process can hold only one such; give both the same sources and 'setup', or build the "
          "reference's library with POSITION_INDEPENDENT_CODE");
    built_.binary = built_.load.executable = product.file;
    return library;
  }

  fs::path root() const {
    const auto& folder = code_.program.sources.folder;
    if (!bench_.relocation.other.empty()) return bench_.relocation.other;
    const auto tree = work_tree_of(folder);
    return tree.empty() ? fs::path(folder) : tree;
  }

  void check_symbols() const {
    const auto& launches = code_.program.launches;
    for (const auto& buffer : code_.buffers) {
      if (buffer.symbol.empty() || launches.empty() ||
          built_.load.program->symbols.contains(buffer.name))
        continue;
      throw SpecError(launches[0].at, fmt::format("the source has no __constant__ or __device__ "
                                                  "variable '{}', which the buffer '{}' names",
                                                  buffer.symbol, buffer.name));
    }
  }

  const UserCode& code_;
  const Case& bench_;
  Toolchain& tools_;
  Ingredients ingredients_;
  Built built_;
};

/// Visits the sources of the program, and those of its reference.
void each_sources(auto& code, const auto& visit) {
  visit(code.program.sources);
  if (code.reference) visit(code.reference->sources);
}

class CodeWorkload final : public Workload {
 public:
  explicit CodeWorkload(UserCode code) : code_(std::move(code)) {}

  Built build(const Case& bench, Toolchain& tools) const override {
    auto built = CodeBuilder(code_, bench, tools).build();
    built.group = built.load.executable;
    // Of two libraries with one soname, a process would load only the first.
    each_sources(code_, [&](const Sources& sources) {
      for (const auto& library : sources.link)
        built.group += fmt::format(" {} {}", bench.old_side ? "old" : "new",
                                   mentions(library, "/") ? library : "");
      for (const auto& flag : sources.flags) {
        if (flag.starts_with("-L") || flag.starts_with("-Wl,") || mentions(flag, ".so"))
          built.group += " " + sources.folder + " " + flag;
      }
    });
    return built;
  }

  std::shared_ptr<const Workload> moved(const Relocation& relocation) const override {
    auto there = code_;
    for (auto& buffer : there.buffers) buffer.file = relocation.moved(buffer.file);
    for (auto& [name, file] : there.verify.expect) file = relocation.moved(file);
    each_sources(there, [&](Sources& sources) {
      sources.relocation = relocation;
      if (!sources.compile_commands.empty()) {
        const auto listed = relocation.moved(compile::database_of(sources));
        if (listed != compile::database_of(sources)) sources.compile_commands = listed;
      }
      for (auto* texts : {&sources.files, &sources.includes, &sources.flags, &sources.link}) {
        for (auto& text : *texts) text = relocation.moved_within(text);
      }
    });
    return code_workload(std::move(there));
  }

  CodeSource code_source() const override { return CodeSource::built; }

  std::vector<fs::path> named_code() const override {
    std::vector<fs::path> paths;
    each_sources(code_, [&](const Sources& sources) {
      if (!sources.compile_commands.empty()) paths.push_back(compile::database_of(sources));
      for (const auto* words : {&sources.files, &sources.includes, &sources.flags, &sources.link}) {
        for (const auto& path : compile::possible_paths(*words))
          paths.push_back(fs::path(sources.folder) / path);
      }
    });
    return paths;
  }

 private:
  UserCode code_;
};

}  // namespace

std::shared_ptr<const Workload> code_workload(UserCode code) {
  return std::make_shared<CodeWorkload>(std::move(code));
}

}  // namespace gpubench::kinds
