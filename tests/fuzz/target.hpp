#pragma once

#include <cstdint>
#include <string>

#include "util/error.hpp"

namespace gpubench::test {

/// Each target defines this. An `Error` is the right answer to bad input; anything else is a find.
void fuzz(const std::string& input);

}  // namespace gpubench::test

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's entry.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    gpubench::test::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const gpubench::Error&) {
    return 0;
  }
  return 0;
}
