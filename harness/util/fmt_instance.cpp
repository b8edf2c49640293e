// The one place that compiles fmt's formatting engine. Other files include <fmt/core.h> alone,
// which saves seconds on each and still needs no shared library.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace gpubench {

// Taking the addresses makes the compiler emit these inline functions for the linker.
std::string (*fmt_vformat)(fmt::string_view, fmt::format_args) = &fmt::vformat;
void (*fmt_assert_fail)(const char*, int, const char*) = &fmt::detail::assert_fail;

}  // namespace gpubench
