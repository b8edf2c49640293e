#include "smi/xgmi.hpp"

#include <fmt/core.h>

#include <cmath>

#include "smi/amd_abi.hpp"
#include "util/quantities.hpp"

namespace gpubench::smi {
namespace {

using namespace amd_abi;

constexpr double beat_bytes = 32;

/// A group has fewer counters than events, so the data comes first.
std::vector<std::pair<int, std::string>> events_of(int group) {
  std::vector<std::pair<int, std::string>> events;
  for (int link = 0; group == data_out_group && link < 6; ++link)
    events.emplace_back(data_out_group + link, fmt::format("xgmi_link{}_out_bytes_s", link));
  for (const auto& [event, what] :
       {std::pair{3, "bytes"}, {1, "requests"}, {2, "responses"}, {0, "nops"}}) {
    for (int neighbour = 0; group == link_group && neighbour < 2; ++neighbour)
      events.emplace_back(4 * neighbour + event, fmt::format("xgmi{}_tx_{}_s", neighbour, what));
  }
  return events;
}

}  // namespace

Strings xgmi_names() {
  Strings names;
  for (const int group : {link_group, data_out_group}) {
    for (const auto& [event, reading] : events_of(group)) names.push_back(reading);
  }
  return names;
}

template <class Device>
void XgmiCounters<Device>::read(Metrics& values, Strings& notes) {
  for (const auto& [reading, handle] : running_) {
    CounterValue counted{};
    if (!library_.call(names_.read, handle, &counted) || counted.running_ns == 0) continue;
    values[reading] = std::round(static_cast<double>(counted.value) *
                                 (mentions(reading, "bytes") ? beat_bytes : 1) * second /
                                 static_cast<double>(counted.running_ns));
  }
  // A counter is read only once, so it does not matter whether a release resets it on reading.
  release();
  for (const int group : {link_group, data_out_group}) start_group(group, notes);
}

template <class Device>
void XgmiCounters<Device>::start_group(int group, Strings& notes) {
  std::uint32_t free = 0;
  if (!library_.call(names_.supported, device_, group) ||
      !library_.call(names_.available, device_, group, &free))
    return;
  if (free == 0) add_unique<std::string>(notes, "another program holds XGMI counters");
  for (const auto& [event, reading] : events_of(group)) {
    if (free == 0) return;
    std::uintptr_t handle = 0;
    int status = library_.status(names_.create, device_, event, &handle);
    if (status == 0) {
      status = library_.status(names_.control, handle, start_command, nullptr);
      if (status != 0) library_.call(names_.destroy, handle);
    }
    if (status == names_.no_permission)
      return add_unique<std::string>(notes, "the XGMI counters need root");
    if (status != 0) {
      add_unique(notes, fmt::format("an XGMI counter could not start (error {})", status));
      continue;
    }
    running_.push_back({reading, handle});
    --free;
  }
}

template <class Device>
void XgmiCounters<Device>::release() {
  for (const auto& counter : running_) {
    library_.call(names_.control, counter.handle, stop_command, nullptr);
    library_.call(names_.destroy, counter.handle);
  }
  running_.clear();
}

template class XgmiCounters<std::uint32_t>;
template class XgmiCounters<void*>;

}  // namespace gpubench::smi
