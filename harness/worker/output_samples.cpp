#include "worker/output_samples.hpp"

#include <algorithm>
#include <cmath>

#include "worker/comparison.hpp"

namespace gpubench::worker {
namespace {

/// No result is likely to consist of this byte, whatever its type.
constexpr std::uint8_t unwritten = 0xA5;

/// An `inout` buffer may be a counter or a lock, which other code need not use.
bool is_result(const Buffer& spec, const WorkerLoad& workload) {
  constexpr std::int64_t most_counters = 1024;
  const auto is_larger_output = [&](const Buffer& other) {
    return other.role == Role::out && other.count >= spec.count;
  };
  return spec.role == Role::out || (spec.role == Role::inout && spec.count > most_counters &&
                                    std::ranges::none_of(workload.buffers, is_larger_output));
}

/// The windows lie at irregular distances, so that no stride of the code matches theirs.
std::string sample_of(Buffers& buffers, std::size_t index) {
  constexpr std::size_t windows = 32;
  constexpr std::size_t window_bytes = 2048;
  const auto* data = static_cast<const std::byte*>(buffers.addresses()[index]);
  const auto bytes = buffers.specs()[index].bytes();
  const auto all = bytes / window_bytes;
  if (all < 2 * windows) return buffers.download(data, bytes);
  std::string sample;
  for (std::size_t i = 0; i < windows; ++i) {
    const auto window = i * all / windows + scramble(i) % (all / windows);
    sample += buffers.download(data + window * window_bytes, window_bytes);
  }
  return sample;
}

OutputSummary summary_of(const std::string& name, const Elements& before, const Elements& after) {
  double written = 0;
  double finite = 0;
  double mean = 0;
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (after.raw(i) == before.raw(i)) continue;
    ++written;
    if (std::isfinite(after.at(i))) mean += (std::abs(after.at(i)) - mean) / ++finite;
  }
  return {name, round_digits(written / std::max(static_cast<double>(after.size()), 1.0), 3),
          round_digits(mean, 3)};
}

}  // namespace

WorkDone sample_work(Instance& instance) {
  auto& buffers = instance.buffers();
  const auto& workload = instance.workload();
  WorkDone done{.is_verified = workload.reference || !workload.verify.expect.empty()};
  std::map<std::size_t, std::string> before;
  instance.restore();
  for (std::size_t i = 0; i < buffers.specs().size(); ++i) {
    const auto& spec = buffers.specs()[i];
    if (spec.role == Role::scratch) continue;
    done.add(static_cast<double>(spec.count), static_cast<double>(size_of(spec.type)));
    if (spec.role == Role::out) buffers.poison(i, unwritten);
    if (is_result(spec, workload)) before[i] = sample_of(buffers, i);
  }
  if (!before.empty()) instance.run_once(instance.operation());
  for (const auto& [i, sample] : before) {
    const auto& spec = buffers.specs()[i];
    done.outputs.push_back(
        summary_of(spec.name, {spec.type, sample}, {spec.type, sample_of(buffers, i)}));
  }
  return done;
}

}  // namespace gpubench::worker
