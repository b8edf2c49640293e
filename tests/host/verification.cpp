#include "support/host_spec.hpp"
#include "support/npy.hpp"

namespace gpubench::test {

TEST_CASE(
    "each way of being wrong fails for its own reason, and the cases beside it keep their "
    "results") {
  const HostBox box;
  box.write("f.cpp", R"(#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>
void twice(float* out, const float* in, int n) { for (int i = 0; i < n; ++i) out[i] = 2 * in[i]; }
int run(std::string fault, float* out, float* in, int n) {
  static int calls = 0;
  static const std::vector<float> first(in, in + n);
  ++calls;
  if (fault == "nothing") return 0;
  twice(out, fault == "cached" ? first.data() : in, fault == "partly" ? n - 2 : n);
  if (fault == "value" || (fault == "late" && calls > 10)) out[7] = out[9] = 1000;
  if (fault == "past") out[n] = in[n];
  if (fault == "before") out[-1] += 1;
  if (fault == "input") in[3] = 5;
  if (fault == "throws") throw std::runtime_error("no plan");
  if (fault == "crashes") std::abort();
  if (fault == "exits") std::exit(0);
  return fault == "returns" ? 7 : 0;
}
int main() { return run("", nullptr, nullptr, 0); }
)");
  box.write("s.toml", std::string(steady_defaults) + R"-([[bench]]
name = "b"
source = "f.cpp"
call = "run(fault, out, in, n)"
returns = 0
rounds = 2
params.n = 100
axes.fault = ["none", "nothing", "partly", "value", "late", "cached", "past", "before", "input", "throws", "crashes", "exits", "returns", "none again"]
buffers.in = { type = "f32", count = "n" }
buffers.out = { type = "f32", count = "n", role = "out" }
verify.call = "twice(out, in, n)"
)-");
  const auto ran = box.host({"run", "s.toml", "--report", "json"}).exits(3);
  CHECK_EQ(ran.err.find("compiling"), ran.err.rfind("compiling"));
  const auto results = ran.results();
  const std::pair<const char*, const char*> expected[] = {
      {"none", "ok: "},
      {"none again", "ok: "},
      {"nothing", "wrong_output: the output 'out' was not written"},
      {"partly", "wrong_output: out[98] is unwritten, expected"},
      {"value", "wrong_output: out[7] is 1000, expected"},
      {"value", "2 of 100 elements differ"},
      {"late", "wrong_output: right before timing, but wrong after it"},
      {"cached", "wrong after it, on fresh data: out[0] is"},
      {"past",
       "wrong_output: the operation wrote out of bounds, past the end of 'out', which has 100 "
       "elements: out[100] is"},
      {"before", "before the start of 'out', which has 100 elements: out[-1] is"},
      {"input", "wrong_output: the operation changed the read-only input 'in': in[3] is 5, was"},
      {"throws", "failed: 'call' threw: no plan"},
      {"crashes", "crashed: the worker ended with signal 6"},
      {"exits", "crashed: the worker ended with exit status 0"},
      {"returns", "failed: 'call' returned 7, not 0"},
  };
  for (const auto& [fault, reason] : expected) {
    const auto& result = case_of(results, std::string("fault=") + fault);
    CHECK_HAS(name_of(result.status) + ": " + result.reason, reason);
  }
}

TEST_CASE("golden files, conditions and tolerances for each buffer") {
  const HostBox box;
  box.write("in.npy", npy("<f4", "2, 2", bytes_of<float>({1, 2, 3, 4})));
  box.write("golden.npy", npy("<f8", "4,", bytes_of<double>({2, 4, 6, 8})));
  box.write("sum.bin", bytes_of<std::uint8_t>({0xA5}));
  box.write("s.toml", std::string(steady_defaults) + R"-([[bench]]
name = "b"
call = "for (int i = 0; i < 4; ++i) out[i] = in[i] * factor; *sum = 0xA5;"
rounds = 1
axes.factor = [2.001, 2.1, -2.1]
buffers.in = { file = "in.npy" }
buffers.out = { type = "f32", count = 4, role = "out" }
buffers.sum = { type = "u8", count = 1, role = "out" }
verify = { expect = { out = "golden.npy", sum = "sum.bin" }, rtol = { out = 0.01 }, check = "std::is_sorted(out, out + 4)" }
)-");
  const auto results = box.results({"run", "s.toml", "--device", "host"}, 3);
  CHECK_EQ(case_of(results, "factor=2.001").reason, "");
  CHECK_EQ(case_of(results, "factor=2.001").timing.value().setup.fill, "in=in.npy");
  CHECK_HAS(case_of(results, "factor=2.1").reason, "out[0] is 2.1, expected 2; 4 of 4");
  CHECK_EQ(case_of(results, "factor=-2.1").reason,
           "'verify.check' is false: std::is_sorted(out, out + 4)");
}

TEST_CASE("small expected values do not let a constant pass, and a zero but for rounding does") {
  const HostBox box;
  box.write("f.cpp", R"(#include <string>
float value(const std::string& how, float x) {
  const volatile float sum = x + 3.3F;
  if (how == "positive") return (2 + x) * 1e-6F;
  if (how == "nearly") return (2 + x) * 1.00002e-6F;
  if (how == "signed") return x * 1e-9F;
  if (how == "mean") return 2e-6F;
  if (how == "residue") return sum - 3.3F - x;
  return 0;
}
)");
  box.write("s.toml", std::string(steady_defaults) + R"-(source = "f.cpp"
rounds = 1
call = "for (int i = 0; i < 999; ++i) out[i] = value(got, in[i]);"
verify.call = "for (int i = 0; i < 999; ++i) out[i] = value(wanted, in[i]);"
buffers.in = { type = "f32", count = 999 }
buffers.out = { type = "f32", count = 999, role = "out" }
[[bench]]
name = "max"
axes = { got = ["zero", "mean", "nearly", "residue"], wanted = ["zero", "positive", "signed", "residue", "mean"] }
[[bench]]
name = "l2"
params = { got = "zero", wanted = "positive" }
verify.norm = "l2"
[[bench]]
name = "explicit"
params = { got = "zero", wanted = "positive" }
verify.atol = 1e-5
)-");
  const auto results = box.results({"run", "s.toml", "--device", "host"}, 3);
  for (const char* id : {"got=zero/wanted=positive", "got=mean/wanted=positive",
                         "got=zero/wanted=signed", "got=zero/wanted=mean", "l2"})
    CHECK_HAS(case_of(results, id).reason, "the default atol shrinks with the expected values");
  for (const char* id : {"got=nearly/wanted=positive", "got=zero/wanted=residue",
                         "got=residue/wanted=zero", "got=mean/wanted=mean", "explicit"})
    CHECK_EQ(case_of(results, id).reason, "");
}

TEST_CASE("nor do small values pass that jump at their inputs, or whose squares underflow") {
  const HostBox box;
  box.write("f.cpp", R"(#include <string>
double value(const std::string& kind, float x) {
  if (kind == "steps") return 1e-14 * (int(x) % 7);
  if (kind == "spike") return x == 1 ? 1e-13 : 0;
  return 1e-200 * x;
}
)");
  box.write("s.toml", std::string(steady_defaults) + R"-(rounds = 1
source = "f.cpp"
call = "std::fill_n(out, 256, 0)"
verify.call = "for (int i = 0; i < 256; ++i) out[i] = value(kind, in[i]);"
buffers.in = { type = "f32", count = 256, fill = "iota" }
buffers.out = { type = "f64", count = 256, role = "out" }
[[bench]]
name = "b"
axes.kind = ["steps", "spike"]
[[bench]]
name = "l2"
params.kind = "tiny"
verify.norm = "l2"
)-");
  const auto results = box.results({"run", "s.toml", "--device", "host"}, 3);
  for (const char* id : {"kind=steps", "kind=spike", "l2"})
    CHECK_HAS(case_of(results, id).reason, "the default atol shrinks with the expected values");
}

TEST_CASE("a golden file of small values does not let zeros pass, and one of rounding error does") {
  const HostBox box;
  std::vector<float> small;
  std::vector<float> residue;
  for (int i = -20; i < 20; ++i) {
    small.push_back(static_cast<float>(i) * 1.2345e-8F);
    residue.push_back(static_cast<float>(i % 3) * 0x1p-23F);
  }
  box.write("small.bin", bytes_of(small));
  box.write("residue.bin", bytes_of(residue));
  box.write("s.toml",
            "[[bench]]\nname = 'b'\ncall = 'std::fill_n(out, 40, 0)'\nrounds = 1\naxes.file = "
            "['small', 'residue']\n"
            "buffers.out = { type = 'f32', count = 40, role = 'out' }\nverify.expect.out = "
            "'{file}.bin'\n");
  const auto results = box.results({"run", "s.toml", "--device", "host"}, 3);
  CHECK(case_of(results, "file=small").status == Status::wrong_output);
  CHECK_EQ(case_of(results, "file=residue").reason, "");
}

}  // namespace gpubench::test
