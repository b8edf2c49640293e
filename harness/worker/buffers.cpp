#include "worker/buffers.hpp"

#include <fmt/core.h>

#include "core/quantities.hpp"

namespace gpubench::worker {
namespace {

/// A buffer's data depends on its name and not its place, so adding one changes no other.
std::uint64_t seed_of(const Buffer& buffer, std::uint64_t seed) {
  seed = scramble(seed);
  for (const char c : buffer.name) seed = scramble(seed + static_cast<unsigned char>(c));
  return seed;
}

}  // namespace

Buffers::Buffers(Device& device, std::vector<Buffer> specs)
    : device_(device), specs_(std::move(specs)) {
  for (const auto& spec : specs_) {
    memory_.push_back(device_.allocate(spec.bytes(), spec.memory));
    if (memory_.back()) continue;
    memory_.clear();
    Strings sizes;
    for (const auto& each : specs_)
      sizes.push_back(each.name + " " + format_bytes(static_cast<double>(each.bytes())));
    throw Error(fmt::format("out of memory at buffer '{}': the case needs {}, and {} is free",
                            spec.name, join(sizes, ", "),
                            format_bytes(static_cast<double>(device_.free_bytes()))));
  }
}

void Buffers::fill(std::uint64_t seed) {
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const auto& spec = specs_[i];
    device_.fill(memory_[i].get(), static_cast<std::size_t>(spec.count),
                 {spec.type, spec.fill, spec.low, spec.high, seed_of(spec, seed)});
  }
}

std::vector<void*> Buffers::addresses() const {
  std::vector<void*> addresses;
  for (const auto& allocation : memory_) addresses.push_back(allocation.get());
  return addresses;
}

}  // namespace gpubench::worker
