#include "util/device_launches.hpp"

#include <map>
#include <set>

#include "util/elf.hpp"

namespace gpubench {
namespace {

bool names_a_device_launch(std::string_view text) {
  return mentions(text, "LaunchDevice") || mentions(text, "cudaGraphLaunch");
}

}  // namespace

Strings kernels_with_device_launches(std::string_view cubin) {
  // Frameworks load hundreds of cubins, and hardly any needs to be parsed.
  if (!names_a_device_launch(cubin)) return {};
  const Elf elf(cubin);
  const auto& symbols = elf.symbols();

  // The section holds lists of pairs, each opened by a negative number. The list that -1 opens has
  // a caller and a callee, as indices of symbols.
  std::multimap<std::size_t, std::size_t> callers;
  const auto graph = elf.section(".nv.callgraph");
  bool in_calls = false;
  for (std::size_t at = 0; at + 8 <= graph.size(); at += 8) {
    const auto callee = read_at<std::int32_t>(graph, at + 4);
    if (callee < 0) in_calls = callee == -1;
    if (callee >= 0 && in_calls) callers.emplace(callee, read_at<std::uint32_t>(graph, at));
  }

  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const auto& name = symbols[i].name;
    if ((name.starts_with("__cuda") || name.starts_with("cuda")) && names_a_device_launch(name))
      open.push_back(i);
  }
  std::set<std::size_t> reached;
  Strings kernels;
  for (std::size_t next = 0; next < open.size(); ++next) {
    for (auto [call, end] = callers.equal_range(open[next]); call != end; ++call) {
      const auto caller = call->second;
      if (caller >= symbols.size() || !reached.insert(caller).second) continue;
      open.push_back(caller);
      if (symbols[caller].is_kernel()) kernels.push_back(symbols[caller].name);
    }
  }
  return kernels;
}

}  // namespace gpubench
