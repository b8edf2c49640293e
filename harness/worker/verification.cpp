#include "worker/verification.hpp"

#include <fmt/core.h>

#include "core/array_file.hpp"
#include "worker/comparison.hpp"

namespace gpubench::worker {
namespace {

using Place = Buffers::Zone::Place;

constexpr const char* under_test = "the operation";
// All ones is a NaN in every floating-point type. Any byte is a valid integer, so those have two.
constexpr std::uint8_t real_poison = 0xFF;
constexpr std::uint8_t whole_poison = 0xA5;
constexpr std::uint8_t other_whole_poison = 0x5A;

/// One run of the operation, and of its reference, on the data that the buffers hold.
class Trial {
 public:
  Trial(Instance& instance, Operation operation, std::uint8_t poison)
      : instance_(instance),
        buffers_(instance.buffers()),
        verify_(instance.workload().verify),
        operation_(std::move(operation)),
        poison_(poison) {}

  void run() {
    // The operation goes first, so that it cannot inherit the reference's results.
    execute(operation_, under_test);
    require_written();
    std::map<std::size_t, std::string> outputs;
    for (std::size_t i = 0; i < buffers_.specs().size(); ++i) {
      const auto& name = buffers_.specs()[i].name;
      if (verify_.expect.contains(name) || (verify_.reference && verify_.tolerances.contains(name)))
        outputs[i] = contents(i);
    }
    if (!instance_.condition_holds())
      throw WrongOutput(fmt::format("'verify.check' {}: {}", check_is_false, trim(verify_.check)));
    if (verify_.reference) execute(instance_.reference(), "the reference");
    for (const auto& [index, output] : outputs) compare_output(index, output);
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
      operation();
      instance_.device().synchronize();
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

  void require_written() {
    for (std::size_t i = 0; i < buffers_.specs().size(); ++i) {
      const auto& spec = buffers_.specs()[i];
      if (!is_unwritten(i)) continue;
      // An integer result may be the poison by chance, but not two poisons.
      poison_ = poison_ == whole_poison ? other_whole_poison : whole_poison;
      execute(operation_, under_test);
      if (!is_unwritten(i)) continue;
      throw WrongOutput(
          fmt::format("the output '{0}' was not written: from {0}[0] on, all its {1} elements are "
                      "as they were poisoned",
                      spec.name, spec.count));
    }
  }

  void compare_output(std::size_t index, const std::string& output) {
    const auto& spec = buffers_.specs()[index];
    Element type = spec.type;
    std::string expected;
    if (const auto golden = verify_.expect.find(spec.name); golden != verify_.expect.end()) {
      const auto layout = inspect_array(golden->second, spec.type);
      if (std::cmp_not_equal(layout.count, spec.count)) {
        throw Error(fmt::format("{} holds {} elements, but '{}' has {}",
                                display_path(golden->second), layout.count, spec.name, spec.count));
      }
      type = layout.type;
      expected = read_array(golden->second, layout);
    } else {
      expected = contents(index);
    }
    const auto fault = compare(spec.name, {spec.type, output}, {type, expected},
                               verify_.tolerances.at(spec.name), poison_of(spec));
    if (!fault.empty()) throw WrongOutput(fault);
  }

  Instance& instance_;
  Buffers& buffers_;
  const Verification& verify_;
  Operation operation_;
  std::uint8_t poison_;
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

void verify_before_timing(Instance& instance) {
  Trial(instance, instance.operation(), whole_poison).run();
  instance.refill(instance.seed());
}

void verify_after_timing(Instance& instance, Method method) {
  // A golden file belongs to the data of the spec's own seed.
  const bool fresh = instance.workload().verify.expect.empty();
  instance.refill(fresh ? ~instance.seed() : instance.seed());
  try {
    Trial(instance,
          method == Method::graph ? instance.device().fuse(instance.operation())
                                  : instance.operation(),
          other_whole_poison)
        .run();
  } catch (const WrongOutput& fault) {
    throw WrongOutput(fmt::format("right before timing, but wrong after it{}: {}",
                                  fresh ? ", on fresh data" : "", fault.what()));
  }
}

}  // namespace gpubench::worker
