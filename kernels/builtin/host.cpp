#include "kernels/builtin/host.hpp"

#include <cstring>

#include "kernels/builtin/shape.hpp"
#include "util/enums.hpp"
#include "util/error.hpp"
#include "util/quantities.hpp"

namespace gpubench::builtin {
namespace {

void saxpy(float* __restrict y, const float* __restrict x, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) y[i] += saxpy_scale * x[i];
}

void spin(double ns) {
  for (const double end = now_ns() + ns; now_ns() < end;) {
  }
}

}  // namespace

void run_on_host(const Builtin& builtin, const std::vector<void*>& buffers) {
  const auto size = static_cast<std::size_t>(builtin.size);
  switch (builtin.kind) {
    case BuiltinKind::memset:
      std::memset(buffers[0], memset_byte, size);
      return;
    case BuiltinKind::memcpy:
      std::memcpy(buffers[0], buffers[1], size);
      return;
    case BuiltinKind::saxpy:
      return saxpy(static_cast<float*>(buffers[0]), static_cast<const float*>(buffers[1]), size);
    case BuiltinKind::spin:
      return spin(static_cast<double>(size));
    case BuiltinKind::empty:
      return;
    default:
      throw Error("builtin:" + name_of(builtin.kind) + " has no host form");
  }
}

}  // namespace gpubench::builtin
