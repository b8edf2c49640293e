#include <cupti_pcsampling.h>
#include <fmt/core.h>

#include <cstdlib>

#include "cupti/library.hpp"
#include "inject/probe.hpp"

namespace gpubench::inject {
namespace {

std::pair<std::string, std::int64_t> source_of(const std::string& cubin,
                                               const std::string& function, std::int64_t offset) {
  CUpti_GetSassToSourceCorrelationParams place{.size = CUpti_GetSassToSourceCorrelationParamsSize,
                                               .cubin = cubin.data(),
                                               .functionName = function.c_str(),
                                               .cubinSize = cubin.size(),
                                               .pcOffset = static_cast<std::uint64_t>(offset)};
  if (GPUBENCH_CUPTI(cuptiGetSassToSourceCorrelation).attempt(&place) != CUPTI_SUCCESS ||
      place.fileName == nullptr)
    return {};
  const auto file = fs::path(place.dirName == nullptr ? "" : place.dirName) / place.fileName;
  std::free(place.fileName);
  std::free(place.dirName);
  return {file.lexically_normal(), std::uint32_t{place.lineNumber}};
}

}  // namespace

void Cubins::add(std::string_view cubin) {
  CUpti_GetCubinCrcParams checksum{
      .size = CUpti_GetCubinCrcParamsSize, .cubinSize = cubin.size(), .cubin = cubin.data()};
  if (GPUBENCH_CUPTI(cuptiGetCubinCrc).attempt(&checksum) != CUPTI_SUCCESS) return;
  const std::lock_guard lock(mutex_);
  modules_.try_emplace(static_cast<std::uint32_t>(checksum.cubinCrc), Module{std::string(cubin)});
}

void Cubins::annotate(std::uint32_t checksum, const std::string& kernel, const Session& session,
                      ProbeResult& probed) {
  const std::lock_guard lock(mutex_);
  const auto found = modules_.find(checksum);
  if (found == modules_.end()) return;
  auto& module = found->second;
  if (module.file.empty()) {
    module.file = fmt::format("{}-{:x}.cubin", session.stem.filename().string(), checksum);
    write_file(session.folder / module.file, module.bytes);
  }
  probed.cubin = module.file;
  // Each question takes a millisecond or more, which a library's large modules would waste.
  if (!mentions(module.bytes, ".debug_line")) return;
  for (auto& instruction : probed.instructions) {
    const auto& function = instruction.callee.empty() ? kernel : instruction.callee;
    const auto [known, added] = module.lines.try_emplace({function, instruction.offset});
    if (added) known->second = source_of(module.bytes, function, instruction.offset);
    std::tie(instruction.file, instruction.line) = known->second;
  }
}

}  // namespace gpubench::inject
