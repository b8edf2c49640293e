#include "worker/buffers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/array_file.hpp"
#include "util/quantities.hpp"

namespace gpubench::worker {
namespace {

// Wide enough for a row that overruns, and a multiple of any alignment that code may rely on.
constexpr std::size_t guard_bytes = 64 << 10;

/// A buffer's data depends on its name and not its place, so adding one changes no other.
std::uint64_t seed_of(const std::string& name, std::uint64_t seed) {
  seed = scramble(seed);
  for (const char c : name) seed = scramble(seed + static_cast<unsigned char>(c));
  return seed;
}

/// Ordinary values that differ between zones, so that a stray copy or sum shows like a stray store.
Pattern guard_pattern(const Buffer& spec, std::uint64_t seed) {
  const bool real = is_real(spec.type);
  return {spec.type == Element::boolean ? Element::u8 : spec.type, Fill::random, real ? 2.0 : 64.0,
          real ? 4.0 : 127.0, seed_of(spec.name + " guard", seed)};
}

}  // namespace

Buffers::Buffers(Device& device, std::vector<Buffer> specs, Mode mode)
    : device_(device),
      specs_(std::move(specs)),
      mode_(mode),
      guard_bytes_(mode == Mode::guarded ? guard_bytes : 0) {
  for (const auto& spec : specs_) {
    Slot slot{allocate(spec, spec.bytes() + 2 * guard_bytes_, spec.memory)};
    if (spec.role == Role::inout && mode != Mode::plain)
      slot.original = allocate(spec, spec.bytes(), spec.memory);
    addresses_.push_back(static_cast<std::byte*>(slot.whole.get()) + guard_bytes_);
    slots_.push_back(std::move(slot));
  }
}

Allocation Buffers::allocate(const Buffer& spec, std::size_t bytes, Memory where) {
  if (auto memory = device_.allocate(bytes, where)) return memory;
  Strings sizes;
  for (const auto& each : specs_) {
    sizes.push_back(fmt::format("{} {}{}", each.name,
                                format_bytes(static_cast<double>(each.bytes())),
                                each.role == Role::inout ? " twice, to restore it" : ""));
  }
  throw Error(fmt::format("out of memory at buffer '{}': the case needs {}, and {} is left",
                          spec.name, join(sizes, ", "),
                          format_bytes(static_cast<double>(device_.free_bytes()))));
}

void Buffers::write(void* data, std::size_t count, const Pattern& pattern) {
  if (mode_ != Mode::plain || repeated_byte(pattern)) return device_.fill(data, count, pattern);
  std::vector<std::uint64_t> staged(count * size_of(pattern.type) / sizeof(std::uint64_t) + 1);
  for (std::size_t i = 0; i < count; ++i) write_element(staged.data(), i, pattern);
  device_.copy(data, staged.data(), count * size_of(pattern.type));
  device_.synchronize();
}

void Buffers::load_file(const Buffer& spec, void* data) {
  const auto layout = inspect_array(spec.file, spec.type);
  if (layout.type != spec.type || std::cmp_not_equal(layout.count, spec.count)) {
    throw Error(fmt::format("{} holds {} of {}, which does not fit '{}'", display_path(spec.file),
                            layout.count, name_of(layout.type), spec.name));
  }
  const auto bytes = read_array(spec.file, layout);
  device_.copy(data, bytes.data(), bytes.size());
  device_.synchronize();
}

void Buffers::fill(std::uint64_t seed) {
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const auto& spec = specs_[i];
    auto& slot = slots_[i];
    auto* data = static_cast<std::byte*>(addresses_[i]);
    if (guard_bytes_ > 0) {
      for (auto* zone : {data - guard_bytes_, data + spec.bytes()})
        write(zone, guard_bytes_ / size_of(spec.type), guard_pattern(spec, seed));
    }
    if (slot.kept) continue;
    if (slot.from_setup) {
      device_.copy(data, slot.from_setup.get(), spec.bytes());
    } else if (spec.fill == Fill::file) {
      load_file(spec, data);
    } else {
      write(data, static_cast<std::size_t>(spec.count),
            {spec.type, spec.fill, spec.low, spec.high, seed_of(spec.name, seed)});
    }
    slot.kept = spec.role == Role::scratch;
  }
  // The user's code may use any stream.
  device_.synchronize();
}

void Buffers::keep_changed() {
  if (mode_ != Mode::guarded) return;
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const auto& spec = specs_[i];
    if (spec.role != Role::in && spec.role != Role::inout) continue;
    if (device_.digest(addresses_[i], spec.bytes()) == slots_[i].digest) continue;
    auto copy = allocate(spec, spec.bytes(), spec.memory);
    device_.copy(copy.get(), addresses_[i], spec.bytes());
    slots_[i].from_setup = std::move(copy);
  }
}

void Buffers::remember() {
  zones_.clear();
  if (mode_ != Mode::guarded) return;
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const auto& spec = specs_[i];
    auto* data = static_cast<std::byte*>(addresses_[i]);
    if (spec.role == Role::inout) device_.copy(slots_[i].original.get(), data, spec.bytes());
    if (spec.role == Role::in || spec.role == Role::inout)
      slots_[i].digest = device_.digest(data, spec.bytes());
    if (spec.role == Role::in)
      zones_.push_back({i, Zone::Place::inside, data, spec.bytes(), slots_[i].digest});
    for (const auto& [place, zone] : {std::pair{Zone::Place::before, data - guard_bytes_},
                                      {Zone::Place::after, data + spec.bytes()}}) {
      zones_.push_back({i, place, zone, guard_bytes_, device_.digest(zone, guard_bytes_)});
    }
  }
}

void Buffers::restore() {
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    if (slots_[i].original)
      device_.copy(addresses_[i], slots_[i].original.get(), specs_[i].bytes());
  }
}

void Buffers::poison(std::size_t index, std::uint8_t byte) {
  device_.fill(addresses_[index], specs_[index].bytes(),
               {Element::u8, Fill::constant, static_cast<double>(byte)});
}

const Buffers::Zone* Buffers::damaged_zone() {
  const auto found = std::ranges::find_if(zones_, [&](const Zone& zone) {
    return device_.digest(zone.data, zone.bytes) != zone.digest;
  });
  return found == zones_.end() ? nullptr : &*found;
}

std::string Buffers::download(const void* data, std::size_t bytes, std::string room) {
  room.resize(bytes);
  device_.copy(room.data(), data, bytes);
  device_.synchronize();
  return room;
}

std::vector<void*> Buffers::with_inputs_elsewhere() {
  auto addresses = addresses_;
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const auto bytes = specs_[i].bytes() + 2 * guard_bytes_;
    if (!specs_[i].is_plain_input() || bytes > device_.room_for_copies()) continue;
    const auto& copy = elsewhere_.emplace_back(allocate(specs_[i], bytes, specs_[i].memory));
    device_.copy(copy.get(), slots_[i].whole.get(), bytes);
    addresses[i] = static_cast<std::byte*>(copy.get()) + guard_bytes_;
  }
  device_.synchronize();
  return addresses;
}

Allocation Buffers::shared_copy(std::size_t index) {
  const auto& spec = specs_[index];
  auto copy = device_.allocate(spec.bytes(), Memory::pinned);
  if (!copy)
    throw Error(fmt::format("out of host memory for a copy of '{}', {}", spec.name,
                            format_bytes(static_cast<double>(spec.bytes()))));
  device_.copy(copy.get(), addresses_[index], spec.bytes());
  device_.synchronize();
  return copy;
}

}  // namespace gpubench::worker
