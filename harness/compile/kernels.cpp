#include "compile/kernels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "compile/arguments.hpp"
#include "compile/declarations.hpp"
#include "compile/fatbin.hpp"
#include "compile/units.hpp"
#include "util/cpp_text.hpp"

namespace gpubench::compile {
namespace {

constexpr std::size_t max_listed = 20;

std::string listing(Strings names) {
  if (names.size() > max_listed) {
    const auto more = fmt::format("and {} more", names.size() - max_listed);
    names.resize(max_listed);
    names.push_back(more);
  }
  return "\n        " + join(names, "\n        ");
}

/// Whether a signature hides a type that a number could be converted to.
bool has_hidden_types(const KernelImage& kernel) {
  if (!kernel.signature.parameters) return !kernel.parameter_sizes.empty();
  return std::ranges::any_of(*kernel.signature.parameters, [](const auto& type) {
    const auto parameter = classify(type);
    return !parameter.pointer && !parameter.element;
  });
}

/// PTX says which parameters are floating-point, though not which are pointers.
bool add_ptx_types(const std::string& ptx, const std::string& symbol, Launch& launch) {
  const auto entry = ptx.find(".entry " + symbol + "(");
  if (entry == std::string::npos) return false;
  const auto parameters = split(ptx.substr(entry, ptx.find(')', entry) - entry), ',');
  for (std::size_t i = 0; i < std::min(parameters.size(), launch.args.size()); ++i) {
    if (mentions(parameters[i], ".f32") || mentions(parameters[i], ".f64"))
      launch.args[i].written_as_real = true;
    if (mentions(parameters[i], ".u") || mentions(parameters[i], ".s"))
      launch.args[i].written_as_real = false;
  }
  return true;
}

class KernelBinder {
 public:
  KernelBinder(const Program& program, const std::vector<Buffer>& buffers, const DeviceInfo& device,
               Cache& cache)
      : program_(program),
        buffers_(buffers),
        device_(device),
        cache_(cache),
        prebuilt_(kind_of_source(program.sources.files.at(0)) == SourceKind::prebuilt) {}

  BoundKernels bind() {
    // A plain name is looked up among all of a file's kernels, so that they share one build.
    for (const auto& launch : program_.launches) {
      if (!prebuilt_ && launch.kernel.find_first_of("<(") != std::string::npos)
        add_unique(probes_, qualified(launch.kernel));
    }
    const auto* product = &build();
    const auto probed_before = probes_.size();
    for (const auto& launch : program_.launches) {
      const auto found = candidates(*product->cubin, launch);
      if (!prebuilt_ && found.size() == 1 && has_hidden_types(found[0]))
        add_unique(probes_, qualified(launch.kernel));
    }
    if (probes_.size() > probed_before) product = &build();

    const auto& cubin = *product->cubin;
    if (!runs_on(cubin.cc, static_cast<int>(device_.cc))) {
      throw Error(
          fmt::format("the code is for sm_{}, which does not run on sm_{}; with no GPU, `check "
                      "--arch` chooses the target",
                      cubin.cc, device_.cc));
    }
    bound_.program.cubin = product->file;
    bound_.program.has_variables = cubin.has_global_variables;
    bound_.compiler = product->compiler;
    for (const auto& launch : program_.launches) choose(cubin, launch);
    for (const auto& buffer : buffers_) find_symbol(cubin, buffer);
    return std::move(bound_);
  }

 private:
  const std::vector<Declaration>& declarations() {
    if (declarations_) return *declarations_;
    declarations_.emplace();
    for (const auto& file : prebuilt_ ? Strings{} : program_.sources.files)
      append(*declarations_, declared_kernels(read_if_present(file)));
    return *declarations_;
  }

  /// The name with the namespace that the user left out, where only one can be meant.
  std::string qualified(const std::string& typed) {
    const auto rest = std::min(typed.find_first_of("<("), typed.size());
    Strings names;
    for (const auto& declared : declarations()) {
      if (Signature{declared.name}.is_meant_by({typed.substr(0, rest)}))
        add_unique(names, declared.name);
    }
    return names.size() == 1 ? names[0] + typed.substr(rest) : typed;
  }

  const Product& build() {
    unit_ = cubin_unit(program_.sources, probes_, device_);
    const auto& product = cache_.get(unit_);
    if (product.ok) return product;
    // If the first error is in the kernel's name, the spec is at fault and not the code.
    const auto lines = split(product.log, '\n');
    const auto first =
        std::ranges::find_if(lines, [](const auto& line) { return mentions(line, ": error"); });
    for (std::size_t i = 0; i < probes_.size() && first != lines.end(); ++i) {
      if (!first->starts_with(fmt::format("{}({}):", kernel_name_file, i + 1))) continue;
      const auto launch = std::ranges::find(program_.launches, probes_[i], [&](const Launch& each) {
        return qualified(each.kernel);
      });
      const auto& bare = cache_.get(cubin_unit(program_.sources, {}, device_));
      if (bare.ok)
        fail_unknown(*bare.cubin, *launch, " (" + first->substr(first->find(": error") + 2) + ")");
    }
    require(product, unit_);
    return product;
  }

  std::vector<KernelImage> candidates(const Cubin& cubin, const Launch& launch) {
    if (const auto probe = std::ranges::find(probes_, qualified(launch.kernel));
        probe != probes_.end()) {
      return {probed_kernel(cubin, static_cast<std::size_t>(probe - probes_.begin()))};
    }
    const auto typed = parse_signature(launch.kernel);
    std::vector<KernelImage> found;
    for (const auto& kernel : cubin.kernels) {
      if (kernel.symbol == launch.kernel || kernel.signature.is_meant_by(typed))
        found.push_back(kernel);
    }
    // As in C++, a name that is complete does not also mean its namesakes in namespaces.
    const auto exact = [&](const KernelImage& kernel) {
      return kernel.signature.name == typed.name;
    };
    if (std::ranges::any_of(found, exact)) std::erase_if(found, std::not_fn(exact));
    return found;
  }

  [[noreturn]] void fail_unknown(const Cubin& cubin, const Launch& launch,
                                 const std::string& detail) {
    Strings known;
    Strings names;
    for (const auto& kernel : cubin.kernels) {
      if (kernel.signature.name.starts_with(generated_prefix)) continue;
      known.push_back(kernel.signature.text());
      names.push_back(kernel.signature.name);
    }
    for (const auto& declared : declarations()) {
      if (declared.is_template)
        add_unique(known, declared.text() + ", a template: give its arguments");
    }
    throw SpecError(launch.at, fmt::format("no kernel matches '{}'{}{}\n      {}", launch.kernel,
                                           detail, did_you_mean(launch.kernel, names),
                                           known.empty() ? "the source has no kernels"
                                                         : "the candidates are:" + listing(known)));
  }

  /// Of overloads, takes the one that the arguments fit.
  void choose(const Cubin& cubin, Launch launch) {
    auto found = candidates(cubin, launch);
    if (found.empty()) fail_unknown(cubin, launch, "");
    if (found.size() > 1) {
      Strings all;
      for (const auto& kernel : found) all.push_back(kernel.signature.text());
      std::erase_if(found, [&](const KernelImage& kernel) {
        return !bind_arguments(launch, kernel, buffers_).faults.empty();
      });
      if (found.size() != 1) {
        throw SpecError(
            launch.at,
            fmt::format("the arguments fit {} of the kernels named '{}'; name one in full:{}",
                        found.empty() ? "none" : "several", launch.kernel, listing(all)));
      }
    }
    const auto& kernel = bound_.kernels.emplace_back(found[0]);
    if (kernel.launches_more) bound_.program.launches_more = true;
    if (!kernel.signature.parameters && !add_ptx_types(unit_.input, kernel.symbol, launch)) {
      if (std::ranges::any_of(launch.args, [](const Argument& argument) {
            return !argument.buffer && !argument.type;
          })) {
        bound_.notes.push_back(
            kernel.symbol +
            R"( is extern "C", so its file has no types: 2 is passed as an integer and 2.0 as a real; { f32 = "x" } names a type)");
      }
    }
    const auto arguments = bind_arguments(launch, kernel, buffers_);
    append(bound_.faults, arguments.faults);
    bound_.program.launches.push_back({launch.kernel, kernel.symbol, launch.grid, launch.block,
                                       launch.cluster, launch.shared_bytes, launch.cooperative,
                                       arguments.values});
    check_launch_limits(launch, kernel, static_cast<int>(device_.cc));
  }

  /// A symbol that is not here may be in the workload's other code.
  void find_symbol(const Cubin& cubin, const Buffer& buffer) {
    if (buffer.symbol.empty()) return;
    for (const auto& [symbol, size] : cubin.variables) {
      const auto signature = demangle(symbol);
      if (!signature.is_meant_by({buffer.symbol}) ||
          (bound_.program.symbols.contains(buffer.name) && signature.name != buffer.symbol))
        continue;
      if (buffer.bytes() > size) {
        throw SpecError(program_.launches[0].at,
                        fmt::format("the symbol {} has {} bytes, but the buffer '{}' has {}",
                                    buffer.symbol, size, buffer.name, buffer.bytes()));
      }
      bound_.program.symbols[buffer.name] = symbol;
    }
  }

  const Program& program_;
  const std::vector<Buffer>& buffers_;
  const DeviceInfo& device_;
  Cache& cache_;
  bool prebuilt_;
  std::optional<std::vector<Declaration>> declarations_;
  Strings probes_;
  Unit unit_;
  BoundKernels bound_;
};

}  // namespace

std::string compiler_errors(const Product& product) {
  auto lines = split(product.log, '\n');
  std::erase_if(lines, [](const auto& line) {
    return line.starts_with("ptxas info") || mentions(line, "bytes stack frame");
  });
  return trim(join(lines, "\n"));
}

void require(const Product& product, const Unit& unit) {
  if (product.ok) return;
  throw Error(fmt::format("{} does not build:\n{}", unit.label, compiler_errors(product)));
}

KernelImage probed_kernel(const Cubin& cubin, std::size_t index) {
  const auto table = cubin.tables.find(probe_table(index));
  const auto* found = table != cubin.tables.end() && table->second.size() == 2
                          ? cubin.find(table->second[0])
                          : nullptr;
  if (found == nullptr) throw Error("the name is that of a function, but not of a __global__ one");
  auto kernel = *found;
  kernel.signature.parameters = demangle(table->second[1]).parameters;
  return kernel;
}

BoundKernels bind_kernels(const Program& program, const std::vector<Buffer>& buffers,
                          const DeviceInfo& device, Cache& cache) {
  return KernelBinder(program, buffers, device, cache).bind();
}

}  // namespace gpubench::compile
