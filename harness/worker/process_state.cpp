#include "worker/process_state.hpp"

#include <fmt/core.h>
#include <link.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cfenv>
#include <filesystem>
#include <limits>

#include "util/files.hpp"
#include "util/quantities.hpp"
#include "util/text.hpp"

namespace gpubench::worker {

std::string process_state() {
  // This is zero if denormal inputs or results are flushed, as a library built with -ffast-math may
  // arrange when it is loaded.
  const volatile float denormal = std::numeric_limits<float>::denorm_min();
  const volatile float doubled = denormal * 2;
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  std::error_code ignored;
  auto state =
      fmt::format("{} {} {} {} {}", doubled == 0, std::fegetround(), ::getpriority(PRIO_PROCESS, 0),
                  ::sched_getscheduler(0), std::filesystem::current_path(ignored).string());
  state.append(reinterpret_cast<const char*>(&cores), sizeof cores);
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) state += *entry;
  return state;
}

double waited_ns() {
  const auto fields = split(read_if_present("/proc/thread-self/schedstat"), ' ');
  return fields.size() < 2 ? 0 : parse_double(fields[1]).value_or(0);
}

std::set<std::string> loaded_libraries() {
  std::set<std::string> files;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        std::error_code ignored;
        if (std::filesystem::is_regular_file(library->dlpi_name, ignored) &&
            !std::string_view(library->dlpi_name).starts_with("/proc/"))
          static_cast<std::set<std::string>*>(found)->insert(
              std::filesystem::absolute(library->dlpi_name, ignored));
        return 0;
      },
      &files);
  return files;
}

}  // namespace gpubench::worker
