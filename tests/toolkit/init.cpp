#include "support/host_spec.hpp"

namespace gpubench::test {

TEST_CASE("init prints a spec that check accepts, with its guesses marked") {
  const HostBox box;
  box.write("src/k.cuh", R"(struct Pair { int a, b; };
__global__ void saxpy(int n, float a, const float* x, float* y) { y[n] += a * x[n]; }
__global__ void by_struct(Pair pair) {}
namespace ns { template <class T, int TILE> __global__ void __launch_bounds__(128) tiled(T* data) { static_assert(TILE < 8); data[TILE] = 0; } }
)");
  const auto spec = box.run({"init", "src/k.cuh"}).exits(0).out;
  CHECK_HAS(spec, R"(args = ["n", "a", "x", "y"])");
  CHECK_HAS(spec, R"(x = { type = "f32", count = "elements", role = "in" }  # guess)");
  CHECK_HAS(spec, R"(kernel = "ns::tiled<float, 4>"  # guess: ns::tiled<T, TILE>)");
  CHECK_HAS(spec, "# by_struct(Pair) is left out");
  box.write("k.toml", spec);
  CHECK_HAS(box.run({"check", "k.toml", "--no-counters"}).exits(0).out, "k/tiled");

  box.write("none.cu", "int main() {}\n");
  CHECK_HAS(box.run({"init", "none.cu"}).exits(2).err, "has no kernel");
}

}  // namespace gpubench::test
