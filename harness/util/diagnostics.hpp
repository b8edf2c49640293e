#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>

#include "util/error.hpp"
#include "util/text.hpp"

namespace gpubench {

/// The text of a spec, or of a flag that stands in for part of one.
struct Source {
  std::string name;
  Strings lines;
};

/// A place in a source; lines and columns count from 1, and columns in code points.
struct Position {
  std::shared_ptr<const Source> source;
  std::size_t line = 1;
  std::size_t column = 1;
};

/// A fault in a spec.
struct SpecError : std::runtime_error {
  SpecError(Position where, const std::string& message)
      : std::runtime_error(message), at(std::move(where)) {}
  Position at;
};

/// Thrown for a value that cannot be had, though nothing more is to be reported: it needs a device
/// and none is known, or its fault has been reported already.
struct Unavailable : std::exception {
  explicit Unavailable(bool for_device = false) : needs_device(for_device) {}
  bool needs_device;
};

/// All the faults of some specs.
struct SpecFaults : InputError {
  SpecFaults(const std::string& message, std::vector<SpecError> all)
      : InputError(message), faults(std::move(all)) {}
  std::vector<SpecError> faults;
};

/// Collects faults, so that the user gets all of them at once.
class Diagnostics {
 public:
  /// Records a fault, unless that place has one already.
  void add(const Position& at, const std::string& message);

  /// Runs `step`, records its fault if it has one, and says whether it got through.
  template <class Step>
  bool attempt(const Step& step, const std::string& context = {}) {
    try {
      step();
      return true;
    } catch (const SpecError& error) {
      add(error.at, error.what() + context);
    } catch (const Unavailable&) {
      return false;
    }
    return false;
  }

  /// Throws a `SpecFaults` that shows every fault in its line, if there are any.
  void throw_if_any() const;

 private:
  std::map<std::tuple<std::string, std::size_t, std::size_t>, SpecError> faults_;
};

/// The byte offset of a column in a line.
std::size_t offset_of_column(std::string_view line, std::size_t column);

}  // namespace gpubench
