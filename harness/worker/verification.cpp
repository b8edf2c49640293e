#include "worker/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "model/array_file.hpp"
#include "worker/comparison.hpp"
#include "worker/tolerance.hpp"

namespace gpubench::worker {
namespace {

using Place = Buffers::Zone::Place;

constexpr const char* under_test = "the operation";
// All ones is a NaN in every floating-point type. Any byte is a valid integer, so those have two.
constexpr std::uint8_t real_poison = 0xFF;
constexpr std::uint8_t whole_poison = 0xA5;
constexpr std::uint8_t other_whole_poison = 0x5A;

/// Host copies of buffers, by their index. Touching fresh pages takes several times as long as the
/// copy, so the memory of a few small ones goes on to the next trial.
class Copies {
 public:
  Copies() = default;
  Copies(const Copies&) = delete;
  Copies& operator=(const Copies&) = delete;
  ~Copies() {
    constexpr std::size_t most_bytes = 64 << 20;
    for (auto& [index, bytes] : held) {
      const auto smallest = std::ranges::min_element(spares(), {}, &std::string::capacity);
      if (bytes.capacity() <= most_bytes && bytes.capacity() > smallest->capacity())
        smallest->swap(bytes);
    }
  }

  void take(Buffers& buffers, std::size_t index) {
    auto& spare = *std::ranges::max_element(spares(), {}, &std::string::capacity);
    held[index] = buffers.download(buffers.addresses()[index], buffers.specs()[index].bytes(),
                                   std::exchange(spare, {}));
  }

  std::map<std::size_t, std::string> held;

 private:
  static std::array<std::string, 2>& spares() {
    static std::array<std::string, 2> all;
    return all;
  }
};

/// Runs of the operation, held against one of its reference, on the data that the buffers hold.
class Trial {
 public:
  Trial(Instance& instance, std::uint8_t poison)
      : instance_(instance),
        buffers_(instance.buffers()),
        verify_(instance.workload().verify),
        poison_(poison) {}

  void check(const Operation& operation) {
    // The operation goes first, so that it cannot inherit the reference's results.
    execute(operation, under_test);
    require_written(operation);
    Copies outputs;
    for (std::size_t i = 0; i < buffers_.specs().size(); ++i) {
      const auto& spec = buffers_.specs()[i];
      if (spec.role != Role::out && spec.role != Role::inout) continue;
      // What is the same as the last time need not be compared again.
      const auto digest = instance_.device().digest(buffers_.addresses()[i], spec.bytes());
      const auto [earlier, is_first] = digests_.try_emplace(i, digest);
      if (!is_first && earlier->second == digest) continue;
      if (!is_first && spec.role == Role::inout && digest == buffers_.original_digest(i))
        throw WrongOutput(fmt::format("'{}' was left as it was", spec.name));
      if (verify_.expect.contains(spec.name) ||
          (instance_.workload().reference && verify_.tolerances.contains(spec.name)))
        outputs.take(buffers_, i);
    }
    if (!instance_.condition_holds())
      throw WrongOutput(fmt::format("'verify.check' {}: {}", check_is_false, trim(verify_.check)));
    if (instance_.workload().reference && expected_.held.empty()) {
      execute(instance_.reference(), "the reference");
      for (const auto& [index, output] : outputs.held) expected_.take(buffers_, index);
    }
    for (const auto& [index, output] : outputs.held) compare_output(index, output);
  }

  /// Checks a run that directly follows another, as in a chunk.
  void check_repeat(const Operation& operation) {
    instance_.restore();
    instance_.device().synchronize();
    instance_.run_once(operation);
    check(operation);
  }

 private:
  std::string contents(std::size_t index) {
    return buffers_.download(buffers_.addresses()[index], buffers_.specs()[index].bytes());
  }

  std::optional<std::uint8_t> poison_of(const Buffer& spec) const {
    if (spec.role != Role::out) return std::nullopt;
    return is_real(spec.type) ? real_poison : poison_;
  }

  void execute(const Operation& operation, const std::string& who) {
    instance_.restore();
    for (std::size_t i = 0; i < buffers_.specs().size(); ++i) {
      if (const auto byte = poison_of(buffers_.specs()[i])) buffers_.poison(i, *byte);
    }
    instance_.device().synchronize();
    try {
      instance_.run_once(operation);
    } catch (const Error& error) {
      if (who == under_test) throw;
      throw Error(fmt::format("in {}: {}", who, error.what()));
    }
    check_untouched(instance_, who);
  }

  bool is_unwritten(std::size_t index) {
    const auto& spec = buffers_.specs()[index];
    const auto byte = poison_of(spec);
    const auto all_poison = [&](std::size_t bytes) {
      return buffers_.download(buffers_.addresses()[index], bytes)
                 .find_first_not_of(static_cast<char>(*byte)) == std::string::npos;
    };
    return byte && all_poison(size_of(spec.type)) && all_poison(spec.bytes());
  }

  void require_written(const Operation& operation) {
    for (std::size_t i = 0; i < buffers_.specs().size(); ++i) {
      const auto& spec = buffers_.specs()[i];
      if (!is_unwritten(i)) continue;
      // An integer result may be the poison by chance, but not two poisons.
      poison_ = poison_ == whole_poison ? other_whole_poison : whole_poison;
      execute(operation, under_test);
      if (!is_unwritten(i)) continue;
      throw WrongOutput(
          fmt::format("the output '{0}' was not written: from {0}[0] on, all its {1} elements are "
                      "as they were poisoned",
                      spec.name, spec.count));
    }
  }

  void compare_output(std::size_t index, const std::string& output) {
    const auto& spec = buffers_.specs()[index];
    const Elements got{spec.type, output};
    Elements expected{spec.type, expected_.held[index]};
    if (const auto golden = verify_.expect.find(spec.name); golden != verify_.expect.end()) {
      const auto layout = inspect_array(golden->second, spec.type);
      if (std::cmp_not_equal(layout.count, spec.count)) {
        throw Error(fmt::format("{} holds {} elements, but '{}' has {}",
                                display_path(golden->second), layout.count, spec.name, spec.count));
      }
      expected = {layout.type, expected_.held[index] = read_array(golden->second, layout)};
    }
    const auto& given = verify_.tolerances.at(spec.name);
    const auto scaled = scaled_tolerance(given, got, expected);
    const auto fault = compare(spec.name, got, expected, scaled, poison_of(spec));
    if (fault.empty()) return;
    if (scaled.atol == given.atol ||
        !compare(spec.name, got, expected, given, poison_of(spec)).empty())
      throw WrongOutput(fault);
    if (!is_rounding_error(index, expected))
      throw WrongOutput(fault +
                        "; the default atol shrinks with the expected values, so set 'atol' if "
                        "this error is fine");
  }

  /// Whether what is expected of a buffer is zero but for rounding.
  bool is_rounding_error(std::size_t index, const Elements& expected) {
    const auto& output = buffers_.specs()[index];
    std::map<std::size_t, std::string> inputs;
    double input_size = 0;
    instance_.restore();
    for (std::size_t i = 0; i < buffers_.specs().size(); ++i) {
      const auto& spec = buffers_.specs()[i];
      if (is_real(spec.type) && (spec.role == Role::in || spec.role == Role::inout))
        input_size = std::max(input_size, largest_of({spec.type, inputs[i] = contents(i)}));
    }
    if (verify_.expect.contains(output.name) || input_size == 0)
      return looks_like_rounding(expected, output.type, input_size > 0 ? input_size : 1);
    const bool changed = keeps_changing(expected, [&](int steps) {
      for (const auto& [i, values] : inputs)
        upload(i, nudged({buffers_.specs()[i].type, values}, steps));
      instance_.remember();
      execute(instance_.reference(), "the reference");
      return contents(index);
    });
    for (const auto& [i, values] : inputs) upload(i, values);
    instance_.remember();
    return changed;
  }

  void upload(std::size_t index, const std::string& bytes) {
    instance_.device().copy(buffers_.addresses()[index], bytes.data(), bytes.size());
    instance_.device().synchronize();
  }

  Instance& instance_;
  Buffers& buffers_;
  const Verification& verify_;
  std::uint8_t poison_;
  std::map<std::size_t, std::uint64_t> digests_;  ///< Of the outputs of the first run.
  Copies expected_;
};

}  // namespace

void check_untouched(Instance& instance, const std::string& who) {
  auto& buffers = instance.buffers();
  const auto* damaged = buffers.damaged_zone();
  if (damaged == nullptr) return;
  // Only a digest of the zone was kept, so its old contents are made again.
  const auto zone = *damaged;
  const auto& spec = buffers.specs()[zone.buffer];
  const auto now_bytes = buffers.download(zone.data, zone.bytes);
  instance.refill(instance.seed());
  const auto old_bytes = buffers.download(zone.data, zone.bytes);
  const Elements now{spec.type, now_bytes};
  const Elements old{spec.type, old_bytes};
  std::size_t first = 0;
  std::size_t count = 0;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (now.raw(i) != old.raw(i) && count++ == 0) first = i;
  }

  const auto origin = zone.place == Place::before  ? -std::ssize(now)
                      : zone.place == Place::after ? spec.count
                                                   : 0;
  const auto detail = count == 0
                          ? ""
                          : fmt::format(": {}[{}] is {}, was {}; {} changed", spec.name,
                                        origin + static_cast<std::int64_t>(first), now.text(first),
                                        old.text(first), count_of(count, "element"));
  if (zone.place == Place::inside) {
    throw WrongOutput(fmt::format(
        R"({} changed the read-only input '{}'{}. If it should, give the buffer the role "out" or "inout")",
        who, spec.name, detail));
  }
  throw WrongOutput(fmt::format("{} wrote out of bounds, {} of '{}', which has {}{}", who,
                                zone.place == Place::before ? "before the start" : "past the end",
                                spec.name,
                                count_of(static_cast<std::size_t>(spec.count), "element"), detail));
}

std::optional<Audit> verify_before_timing(Instance& instance, Method method) {
  Trial trial(instance, whole_poison);
  trial.check(instance.operation());
  std::optional<Audit> audit;
  bool replayed = false;
  try {
    if (method == Method::graph) {
      trial.check_repeat(instance.device().fuse(instance.operation()));
      replayed = true;
    }
  } catch (const WrongOutput& fault) {
    audit = {.method = Method::stream,
             .why = fmt::format("its graph gives a wrong result when it is replayed ({})",
                                fault.what())};
  } catch (const MethodUnavailable&) {
    // The timing loop meets this too, and falls back.
    replayed = false;
  }
  try {
    if (!replayed) trial.check_repeat(instance.operation());
  } catch (const WrongOutput& fault) {
    throw WrongOutput(fmt::format("right the first time, but wrong when repeated: {}. {}",
                                  fault.what(), state_remedy));
  }
  instance.refill(instance.seed());
  return audit;
}

void verify_after_timing(Instance& instance, Method method) {
  // A golden file belongs to the data of the spec's own seed.
  const bool fresh = instance.workload().verify.expect.empty();
  instance.refill(fresh ? ~instance.seed() : instance.seed());
  try {
    Trial(instance, other_whole_poison)
        .check(method == Method::graph ? instance.device().fuse(instance.operation())
                                       : instance.operation());
  } catch (const WrongOutput& fault) {
    throw WrongOutput(fmt::format("right before timing, but wrong after it{}: {}",
                                  fresh ? ", on fresh data" : "", fault.what()));
  }
}

}  // namespace gpubench::worker
