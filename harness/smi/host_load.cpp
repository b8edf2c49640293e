#include "smi/host_load.hpp"

#include <sys/times.h>
#include <unistd.h>

#include <algorithm>

#include "util/files.hpp"
#include "util/quantities.hpp"
#include "util/text.hpp"

namespace gpubench::smi {
namespace {

/// The CPU time of the whole machine since it started, less our own.
double others_cpu_seconds() {
  auto fields = split(split(read_if_present("/proc/stat"), '\n')[0], ' ');
  std::erase(fields, "");
  constexpr std::size_t user = 1, nice = 2, system = 3, stolen = 8;
  if (fields.size() <= stolen) return 0;
  tms own{};
  ::times(&own);
  auto ticks =
      -static_cast<double>(own.tms_utime + own.tms_stime + own.tms_cutime + own.tms_cstime);
  for (const auto field : {user, nice, system, stolen})
    ticks += parse_double(fields[field]).value_or(0);
  return ticks / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

}  // namespace

HostLoad::HostLoad() : start_ns_(now_ns()), others_s_(others_cpu_seconds()) {}

double HostLoad::other_cores() const {
  return std::max(0.0, (others_cpu_seconds() - others_s_) * second / (now_ns() - start_ns_));
}

}  // namespace gpubench::smi
