#pragma once

#include <string>
#include <string_view>

#include "util/text.hpp"

namespace gpubench::compile {

/// A 128-bit hash, as hexadecimal. It tells contents apart; it is no defence against forgery.
std::string digest(std::string_view bytes);
/// The hash of a list, in which the borders between parts count.
std::string digest_all(const Strings& parts);

}  // namespace gpubench::compile
