#include "compile/units.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/compilers.hpp"
#include "compile/fatbin.hpp"
#include "compile/linked_code.hpp"
#include "compile/option_words.hpp"
#include "compile/project_flags.hpp"
#include "model/architecture.hpp"
#include "model/library_abi.hpp"
#include "util/cpp_text.hpp"
#include "util/error.hpp"

namespace gpubench::compile {
namespace {

/// The compute capability that sources are built for.
int target_cc(const Sources& sources, const DeviceInfo& device) {
  return parse_arch(sources.arch).value_or(static_cast<int>(device.cc));
}

// An enum is passed as the integer behind it.
constexpr const char* probe_support = R"(#include <type_traits>
template <class T, bool = std::is_enum<T>::value> struct gpubench_plain { using type = T; };
template <class T> struct gpubench_plain<T, true> : std::underlying_type<T> {};
template <class... A> __global__ void gpubench_signature(A...) {}
template <class... A> constexpr auto gpubench_twin(void (*)(A...)) {
  return &gpubench_signature<typename gpubench_plain<A>::type...>;
}
)";

// Such a unit is in the cache only if the plain one failed, so no flags may give the same one.
constexpr const char* needed_mark = "// The device code calls into a library.\n";

std::string in_work(std::string_view name) { return fmt::format("{}/{}", work_folder, name); }

std::string gencode(const Sources& sources, const DeviceInfo& device) {
  const auto arch = arch_for(sources, static_cast<int>(device.cc)).substr(3);
  const int cc = target_cc(sources, device);
  const bool runs = runs_on(cc, static_cast<int>(device.cc), arch.ends_with('a'));
  // Without its suffix the code would lose all that its macro guards, and might still build.
  if (!runs && (arch.ends_with('a') || arch.ends_with('f')))
    throw Error(fmt::format(
        R"(code for sm_{} does not run on sm_{}; leave 'arch' out, or keep the bench to its own cards with requires = "device.cc == {}")",
        arch, device.cc, cc));
  if (!runs && cc < device.cc) {
    // Code for an older generation is compiled as such, and assembled for this one.
    return fmt::format("-gencode=arch=compute_{},code=sm_{}", cc, device.cc);
  }
  return fmt::format("-gencode=arch=compute_{0},code=sm_{0}", arch);
}

std::string label_of(const Sources& sources) {
  Strings names;
  for (const auto& file : sources.files) names.push_back(fs::path(file).filename());
  return names.empty() ? "a call" : join(names, ", ");
}

/// Generated C++ as a system header, which no warning that the user has asked for applies to. Each
/// `#line` keeps that, so the file includes itself.
std::string as_system_header(const std::string& theirs, const std::string& generated,
                             const std::string& file) {
  if (generated.empty()) return theirs;
  return fmt::format(
      "#ifndef GPUBENCH_GENERATED\n#define GPUBENCH_GENERATED\n{}#include \"{}\"\n#else\n"
      "#pragma GCC system_header\n{}\n#endif\n",
      theirs, file, generated);
}

/// The headers of the narrow types that some C++ names.
std::string headers_for(const std::string& code) {
  std::string text;
  for (const auto& [type, header] :
       {std::pair{"__half", "fp16"}, {"__nv_bfloat16", "bf16"}, {"__nv_fp8", "fp8"}}) {
    if (mentions(code, type)) text += fmt::format("#include <cuda_{}.h>\n", header);
  }
  return text;
}

/// A program starts the worker, which then calls back into it.
std::string program_start() {
  return fmt::format(R"(
#include <dlfcn.h>
#include <cstdio>
int main(int count, char** words) {{
  void* const worker = count > 1 ? dlopen(words[1], RTLD_NOW) : nullptr;
  void* const serve = worker != nullptr ? dlsym(worker, "{0}") : nullptr;
  if (serve != nullptr)
    return reinterpret_cast<int (*)(int, char**, decltype(&{1}))>(serve)(count - 1, words + 1, &{1});
  std::fprintf(stderr, "%s\n", count > 1 ? dlerror() : "gpubench starts this program");
  return 3;
}}
)",
                     program_entry, library_entry);
}

/// The user's files in one translation unit, with a `main` of theirs out of the way.
std::string including(const Sources& sources) {
  std::string text = "#define main gpubench_unused_main\n";
  for (const auto& file : sources.files) text += fmt::format("#include \"{}\"\n", file);
  return text + "#undef main\n";
}

/// Ours come first, and only where the user's do not set the same thing.
Strings compile_flags(const Sources& sources, bool for_nvcc) {
  Strings theirs;
  if (!sources.compile_commands.empty())
    theirs = project_flags(sources, for_nvcc ? nvcc() : cpp_compiler(sources), for_nvcc);
  for (const auto& folder : sources.includes) append(theirs, {"-I", folder});
  for (const auto& macro : sources.defines) {
    // nvcc would take a comma for the start of another macro.
    theirs.push_back("-D" + (for_nvcc ? replace_all(macro, ",", "\\,") : macro));
  }
  const auto own = with_response_files(sources.flags, sources.folder);
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (!skip_dependency_option(own, i)) theirs.push_back(own[i]);
  }
  const auto given = [&](std::string_view start) {
    return std::ranges::any_of(theirs, [&](const auto& flag) { return flag.starts_with(start); });
  };

  Strings flags{"-I", sources.folder,       "-MD", "-MF", in_work(dependencies_name),
                "-o", in_work(product_name)};
  if (!given("-O")) flags.emplace_back("-O3");
  if (!for_nvcc && !given("-std")) flags.emplace_back("-std=c++20");
  if (for_nvcc) append(flags, {"-Xptxas=-v", "--extended-lambda", "--expt-relaxed-constexpr"});
  if (for_nvcc && !given("-G") && takes_line_info()) flags.emplace_back("-lineinfo");
  append(flags, theirs);
  return flags;
}

bool is_relocatable(const Strings& flags) {
  const auto line = replace_all(" " + join(flags, " ") + " ", "=", " ");
  return mentions(line, " -rdc true ") || mentions(line, " --relocatable-device-code true ");
}

Unit prebuilt_unit(const Sources& sources, const DeviceInfo& device) {
  const fs::path file = sources.files[0];
  auto code = read_bytes(file);
  if (file.extension() == ".fatbin") code = pick_from_fatbin(code, static_cast<int>(device.cc));
  if (file.extension() == ".cubin" || code.starts_with("\177ELF"))
    return {label_of(sources), "input.ptx", code};
  return ptx_unit(sources, code, false, device);
}

void add_libraries(const Sources& sources, Unit& unit) {
  const auto search = [&](const fs::path& folder) {
    append(unit.command, {"-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder});
  };
  for (const auto& library : sources.link) {
    if (library.starts_with("-Wl,")) {
      for (const auto& word : split(library.substr(4), ','))
        append(unit.command, {"-Xlinker", word});
      continue;
    }
    // The device linker sees only nvcc's own inputs.
    if (unit.input_name.ends_with(".cu") && is_separable(library)) {
      if (!contains(unit.command, library)) unit.command.push_back(library);
      if (library.ends_with(".o")) continue;
    }
    if (!library.starts_with('/')) {
      unit.command.push_back(library.starts_with('-') ? library : "-l" + library);
      continue;
    }
    // nvcc refuses a versioned file name, such as libx.so.1, as an input.
    search(fs::path(library).parent_path());
    append(unit.command, {"-Xlinker", library});
  }
  // The library that was linked must be the one that is loaded, unless it is only a stub.
  const auto words = unit.command;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with("-L")) continue;
    const auto given = words[i] == "-L" && i + 1 < words.size() ? words[i + 1] : words[i].substr(2);
    const auto folder = (fs::path(sources.folder) / given).lexically_normal();
    if (!mentions(given, "stubs") && std::ranges::count(words, folder.string()) < 2)
      append(unit.command, {"-Xlinker", "-rpath", "-Xlinker", folder});
  }
  if (toolkit().empty()) return;
  search(toolkit() / "lib64");
  search(toolkit() / "lib");
  append(unit.command, {"-L", toolkit() / "lib64/stubs", "-L", toolkit() / "lib/stubs"});
}

}  // namespace

std::string probe_table(std::size_t index) {
  return fmt::format("{}probe_{}", generated_prefix, index);
}

std::string address_of(const std::string& kernel) {
  const auto [name, parameters] = parse_signature(kernel);
  return parameters ? fmt::format("static_cast<void (*)({})>(&{})", join(*parameters, ", "), name)
                    : "&" + name;
}

bool links_device_code_apart(const Sources& sources) {
  if (toolkit().empty() ||
      (!sources.files.empty() && kind_of_source(sources.files[0]) == SourceKind::prebuilt))
    return false;
  const auto flags = compile_flags(sources, true);
  return is_relocatable(flags) && !contains(flags, "-dlto");
}

Unit cubin_unit(const Sources& sources, const Strings& probes, const DeviceInfo& device,
                Linkage linkage) {
  if (kind_of_source(sources.files.at(0)) == SourceKind::prebuilt)
    return prebuilt_unit(sources, device);
  Unit unit{label_of(sources),
            "input.cu",
            "",
            {nvcc(), "-cubin", gencode(sources, device)},
            sources.folder};
  unit.environment = search_paths(sources);
  std::string tables;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (probes[i].empty()) continue;
    tables += fmt::format(
        "#line {0} \"{1}\"\nextern \"C\" {{ __device__ void* {2}[] = {{(void*){3}, "
        "(void*)gpubench_twin({3})}}; }}\n",
        i + 1, kernel_name_file, probe_table(i), address_of(probes[i]));
    unit.label += " for " + probes[i];
  }
  unit.input = as_system_header(including(sources),
                                tables.empty() ? "" : headers_for(tables) + probe_support + tables,
                                unit.input_name);
  if (linkage == Linkage::needed) unit.input += needed_mark;
  const auto flags = compile_flags(sources, true);
  append(unit.command, flags);
  // Relocatable code, as child kernels need, cannot be loaded until it is linked.
  if (linkage == Linkage::whole && is_relocatable(flags))
    append(unit.command, {"-dlink", "-lcudadevrt"});
  if (linkage != Linkage::whole && !is_relocatable(flags)) unit.command.emplace_back("-rdc=true");
  unit.command.push_back(in_work(unit.input_name));
  return unit;
}

Unit layout_unit(const Sources& sources, const std::string& generated, const DeviceInfo& device) {
  auto unit = cubin_unit(sources, {}, device, Linkage::relocatable);
  unit.label = "the parameters in " + unit.label;
  unit.input = as_system_header(unit.input, headers_for(generated) + probe_support + generated,
                                unit.input_name);
  return unit;
}

Unit ptx_unit(const Sources& sources, const std::string& ptx, bool relocatable,
              const DeviceInfo& device) {
  Unit unit{label_of(sources),
            "input.ptx",
            ptx,
            {nvcc(), "-cubin", gencode(sources, device), "-Xptxas=-v", "-o", in_work(product_name),
             in_work("input.ptx")}};
  if (relocatable) unit.command.emplace_back("-rdc=true");
  return unit;
}

Unit device_link_unit(const Sources& sources, const Strings& images, const DeviceInfo& device) {
  Unit unit{label_of(sources),
            "input.cubin",
            images.at(0),
            {fs::path(nvcc()).replace_filename("nvlink"),
             "--arch=" + split(gencode(sources, device), '=').back(), "-o", in_work(product_name),
             in_work("input.cubin")},
            sources.folder};
  for (std::size_t i = 1; i < images.size(); ++i) {
    const auto name = fmt::format("more{}.cubin", i);
    unit.more_inputs[name] = images[i];
    unit.command.push_back(in_work(name));
  }
  const auto flags = compile_flags(sources, true);
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (const auto passed = value_of(flags, i, {"-Xnvlink", "--nvlink-options"}))
      append(unit.command, split(*passed, ','));
    if (flags[i].starts_with("-l") && flags[i] != "-lineinfo") unit.command.push_back(flags[i]);
    if (const auto folder = value_of(flags, i, {"-L"})) append(unit.command, {"-L", *folder});
  }
  append(unit.command, {"-L", toolkit() / "lib64", "-L", toolkit() / "lib", "-lcudadevrt"});
  return unit;
}

Unit library_unit(const Sources& sources, const std::string& generated, const DeviceInfo& device,
                  HostLinking linking) {
  const bool on_gpu = device.can().run_kernels;
  const bool all_cpp = !sources.files.empty() && !mentions(generated, "<<<") &&
                       std::ranges::all_of(sources.files, [](const auto& file) {
                         return kind_of_source(file) == SourceKind::cpp;
                       });
  const bool use_nvcc = on_gpu && (!all_cpp || std::ranges::any_of(sources.link, is_separable));
  const bool prebuilt =
      !sources.files.empty() && kind_of_source(sources.files[0]) == SourceKind::prebuilt;
  Unit unit{label_of(sources),
            use_nvcc ? "input.cu" : "input.cpp",
            "",
            {use_nvcc ? nvcc() : cpp_compiler(sources), !linking.as_program ? "-shared"
                                                        : use_nvcc          ? "-Xcompiler=-no-pie"
                                                                            : "-no-pie"},
            sources.folder,
            true};
  unit.environment = search_paths(sources);
  unit.input = as_system_header(prebuilt ? "" : including(sources),
                                (use_nvcc ? headers_for(generated) : "") + generated +
                                    (linking.as_program ? program_start() : ""),
                                unit.input_name);
  if (linking.relocatable && use_nvcc) {
    unit.input += needed_mark;
    unit.command.emplace_back("-rdc=true");
  }

  // Hidden symbols keep two copies of a library from sharing their statics, and let the linker
  // drop an unused `main` with all that only it needs.
  for (const std::string flag :
       {"-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections", "-pthread"}) {
    unit.command.push_back(use_nvcc ? "-Xcompiler=" + flag : flag);
  }
  if (use_nvcc) {
    append(unit.command,
           {gencode(sources, device), "-Xcompiler=-fno-gnu-unique", "--default-stream=per-thread",
            "--keep", "--keep-dir", in_work("temporaries")});
  } else {
    if (!is_clang(unit.command[0], unit.folder)) unit.command.emplace_back("-fno-gnu-unique");
    if (!toolkit().empty())
      append(unit.command,
             {"-idirafter", toolkit_headers(), "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"});
  }
  append(unit.command, compile_flags(sources, use_nvcc));
  append(unit.command,
         {in_work(unit.input_name), "-Xlinker", "--gc-sections", "-Xlinker", "--no-undefined"});
  // As in the user's own program, a function of theirs wins over the runtime's of the same name.
  append(unit.command, {"-Xlinker", "-Bsymbolic-functions"});
  // With the old tags our search path beats LD_LIBRARY_PATH, which might name the other side's
  // build.
  append(unit.command, {"-Xlinker", "--disable-new-dtags", "-Xlinker",
                        "--dependency-file=" + in_work(link_dependencies_name)});
  add_libraries(sources, unit);
  if (on_gpu && !use_nvcc) append(unit.command, {"-lcudart_static", "-ldl", "-lrt"});
  if (linking.as_program) unit.command.emplace_back("-ldl");
  return unit;
}

}  // namespace gpubench::compile
