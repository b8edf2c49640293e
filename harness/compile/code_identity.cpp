#include "compile/code_identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "compile/digest.hpp"
#include "util/cpp_text.hpp"
#include "util/elf.hpp"
#include "util/regex.hpp"
#include "util/spans.hpp"

namespace gpubench::compile {
namespace {

constexpr std::size_t max_described = 4;

/// What is timed depends on the data as well as on the code.
Strings data_of(const UserCode& workload) {
  Strings parts{workload.prepare};
  for (const auto& buffer : workload.buffers) {
    parts.push_back(fmt::format("{} {} {} {}", name_of(buffer.type), buffer.count,
                                name_of(buffer.role), name_of(buffer.memory)));
  }
  for (const auto& variable : workload.variables) parts.push_back(variable.value);
  return parts;
}

void add_kernel(Code& code, const KernelImage& kernel) {
  const auto name = kernel.signature.text();
  if (std::ranges::count(code.kernels, name, &KernelUse::name) == 0)
    code.kernels.push_back({name, kernel.resources, 0, kernel.placeless_hash});
}

KernelLaunch launch_of(const Launch& launch, const KernelImage& kernel) {
  auto resources = kernel.resources;
  return {kernel.signature.name,
          launch.grid,
          launch.block,
          static_cast<std::int64_t>(resources["registers"]),
          static_cast<std::int64_t>(resources["static_shared_bytes"]),
          launch.shared_bytes};
}

std::string describe(Strings launches) {
  const auto count = launches.size();
  launches.resize(std::min(count, max_described));
  return join(launches, "; ") +
         (count > max_described ? fmt::format("; and {} more", count - max_described) : "");
}

std::string text_of(const Argument& argument) {
  if (argument.buffer)
    return fmt::format("buffer {}", *argument.buffer) +
           (argument.offset != 0 ? fmt::format(" + {}", argument.offset) : "");
  auto text = argument.digits + argument.enumerator;
  for (const auto& part : argument.parts)
    text += fmt::format("{{{} {}}}", part.member, text_of(part));
  return text;
}

}  // namespace

Code code_of_launches(const UserCode& workload, const std::vector<KernelImage>& kernels) {
  Code code{.makeup = Makeup{}};
  auto parts = data_of(workload);
  Strings shapes;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const auto& launch = workload.program.launches.at(i);
    add_kernel(code, kernels[i]);
    code.makeup->add(Activity::Kind::kernel, kernels[i].signature.name, 1, 0);
    const auto threads = [](const auto& each) {
      return static_cast<double>(volume_of(each.grid)) * static_cast<double>(volume_of(each.block));
    };
    if (!code.main || threads(launch) > threads(*code.main))
      code.main = launch_of(launch, kernels[i]);
    shapes.push_back(format_shape(launch.grid, launch.block, launch.shared_bytes));
    if (!launch.cluster.empty()) shapes.back() += " cluster " + format_extent(launch.cluster);
    append(parts, {kernels[i].hash, shapes.back(), launch.cooperative ? "cooperative" : ""});
    for (const auto& argument : launch.args) parts.push_back(text_of(argument));
  }
  code.hash = digest_all(parts);
  code.launch = describe(shapes);
  return code;
}

Code code_of_call(const UserCode& workload, const Product& library,
                  const std::vector<KernelImage>& kernels) {
  const auto& program = workload.program;
  const auto text = program.setup + program.call;
  Code code{.sets_own_grid = !mentions(text, "<<<") && !mentions(text, "LaunchKernel")};
  auto parts = data_of(workload);
  // The host code counts too, since it decides the kernels' arguments.
  const auto bytes = read_bytes(library.file);
  const Elf elf(bytes);
  append(parts, {program.setup, program.call, library.linked, digest(elf.section(".text"))});
  // nvcc puts the names of its temporary files among the constants.
  if (!library.cubin) append(parts, {digest(elf.section(".rodata")), digest(elf.section(".data"))});

  const Regex pattern(workload.kernels);
  Strings names;
  for (const auto& kernel : library.cubin ? library.cubin->kernels : std::vector<KernelImage>{})
    parts.push_back(kernel.hash);
  for (const auto& kernel : kernels) {
    const auto& name = kernel.signature.name;
    add_unique(names, without_template_arguments(name));
    if (pattern.is_in(name)) add_kernel(code, kernel);
  }
  if (code.kernels.empty() && !workload.kernels.empty() && library.cubin &&
      program.sources.link.empty()) {
    throw SpecError(workload.kernels_at, "'kernels' matches no kernel of the source" +
                                             suggest_or_list(workload.kernels, names));
  }
  code.hash = digest_all(parts);
  return code;
}

Code code_of_command(const std::vector<KernelGroup>& kernels) {
  Code code;
  // Kernels of nearly equal time swap places by chance, so among them the name decides.
  const auto order = [](const KernelLaunch& launch) {
    return std::tie(launch.kernel, launch.grid, launch.block);
  };
  for (const auto& group : kernels) {
    if (group.total_ns >= 0.8 * kernels[0].total_ns &&
        (!code.main || order(group.launch) < order(*code.main)))
      code.main = group.launch;
  }
  std::map<std::string, Metrics> resources;
  Strings shapes;
  for (const auto& [name, grid, block, registers, static_shared, dynamic_shared, unknown] :
       kernels | std::views::transform(&KernelGroup::launch)) {
    // Triton's specialisations share a name.
    for (const auto& [resource, amount] :
         {std::pair{"registers", registers}, {"static_shared_bytes", static_shared}})
      resources[name][resource] = std::max(resources[name][resource], static_cast<double>(amount));
    add_unique(shapes, format_shape(grid, block, dynamic_shared));
  }
  for (const auto& [name, used] : resources) code.kernels.push_back({name, used});
  // The order of the kernels' times varies by chance.
  std::ranges::sort(shapes);
  code.launch = describe(shapes);
  return code;
}

void note_main_launch(Code& code, const std::vector<GpuWork>& work) {
  std::int64_t longest = -1;
  for (const auto& item : work) {
    if (!item.launch || item.end_ns - item.start_ns <= longest) continue;
    longest = item.end_ns - item.start_ns;
    code.main = item.launch;
    code.main->kernel = demangle(item.name).name;
  }
}

void keep_launched(Code& code, const std::vector<GpuWork>& work, const std::string& pattern) {
  // A child kernel has no record, so any kernel may have run.
  if (std::ranges::any_of(work, &GpuWork::launches_more)) return;
  const Regex wanted(pattern);
  std::vector<KernelUse> others;
  for (const auto& item : work) {
    const auto signature = demangle(item.name);
    if (!item.launch || !wanted.is_in(signature.name)) continue;
    const auto name = signature.text();
    auto& list =
        std::ranges::count(code.kernels, name, &KernelUse::name) > 0 ? code.kernels : others;
    auto use = std::ranges::find(list, name, &KernelUse::name);
    if (use == list.end())
      use = list.insert(
          use, {name,
                {{"registers", static_cast<double>(item.launch->registers)},
                 {"static_shared_bytes", static_cast<double>(item.launch->static_shared_bytes)}}});
    use->time_ns += static_cast<double>(std::max<std::int64_t>(item.end_ns - item.start_ns, 1));
  }
  std::erase_if(code.kernels, [](const KernelUse& use) { return use.time_ns == 0; });
  if (code.kernels.empty()) code.kernels = others;
}

Makeup makeup_of(const std::vector<GpuWork>& work) {
  Makeup makeup;
  std::vector<const GpuWork*> items;
  for (const auto& item : work) {
    items.push_back(&item);
    makeup.add(item.launch             ? Activity::Kind::kernel
               : item.name == "memcpy" ? Activity::Kind::copy
                                       : Activity::Kind::memset,
               item.launch ? demangle(item.name).name : "", 1,
               static_cast<double>(item.end_ns - item.start_ns));
  }
  makeup.busy_ns = covered_ns(std::move(items));
  return makeup;
}

void add_launches(Code& code, const std::vector<GpuWork>& work) {
  code.makeup = makeup_of(work);
  Strings parts{code.hash};
  Strings shapes;
  for (const auto& item : work) {
    append(parts, {demangle(item.name).text(), item.shape});
    shapes.push_back(item.shape);
  }
  code.hash = digest_all(parts);
  code.launch = describe(shapes);
}

}  // namespace gpubench::compile
