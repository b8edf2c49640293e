#include <bit>
#include <cmath>

#include "model/array_file.hpp"
#include "model/trace.hpp"
#include "support/npy.hpp"
#include "support/sandbox.hpp"
#include "util/spans.hpp"
#include "worker/comparison.hpp"

namespace gpubench::test {
namespace {

std::string differ(const std::vector<float>& got, const std::vector<float>& expected,
                   const Tolerance& tolerance = {}) {
  return worker::compare("x", {Element::f32, bytes_of(got)}, {Element::f32, bytes_of(expected)},
                         tolerance, 0xFF);
}

}  // namespace

TEST_CASE("a difference gives the first bad index, both values and the count") {
  CHECK_EQ(differ({1, 2.5, 3, 9}, {1, 2, 3, 4}),
           "x[1] is 2.5, expected 2; 2 of 4 elements differ, by up to 5 (rtol 0, atol 0)");
  CHECK_EQ(differ({101}, {100}, {.rtol = 0.011}), "");
  CHECK_NE(differ({102}, {100}, {.rtol = 0.011}), "");
  CHECK_EQ(differ({0.5}, {0}, {.atol = 0.5}), "");
}

TEST_CASE("NaN matches only when the spec says so, and poison only poison") {
  const float nan = std::nanf("");
  const auto poison = std::bit_cast<float>(~0U);
  CHECK_HAS(differ({nan}, {nan}), R"(nan = "equal")");
  CHECK_EQ(differ({nan, HUGE_VALF}, {nan, HUGE_VALF}, {.nan_matches = true}), "");
  CHECK_NE(differ({1}, {HUGE_VALF}, {.rtol = 1}), "");
  CHECK_EQ(differ({poison, 1}, {poison, 1}), "");
  CHECK_HAS(differ({poison}, {nan}, {.nan_matches = true}), "x[0] is unwritten");
  CHECK_HAS(differ({1}, {poison}), "expected unwritten");
}

TEST_CASE("a norm averages small errors, but not a NaN") {
  CHECK_EQ(differ({1, 1, 1, 1.3F}, {1, 1, 1, 1}, {.rtol = 0.1, .norm = Norm::mean}), "");
  CHECK_HAS(differ({1, 1, 1, 1.3F}, {1, 1, 1, 1}, {.rtol = 0.1, .norm = Norm::l2}),
            "the l2 error is 0.15 where 0.1 is allowed");
  CHECK_HAS(differ({1, std::nanf("")}, {1, 1}, {.rtol = 9, .norm = Norm::mean}), "x[1] is nan");
}

TEST_CASE("integers are compared exactly, however large") {
  const auto a = bytes_of<std::int64_t>({-(1LL << 60) - 1});
  const auto b = bytes_of<std::int64_t>({-(1LL << 60)});
  CHECK_HAS(worker::compare("x", {Element::i64, a}, {Element::i64, b}, {}, {}),
            "is -1152921504606846977, expected -1152921504606846976");
}

TEST_CASE("a .npy file is read by its header, and refused for what would be misread") {
  const Sandbox box;
  const auto inspect = [&](const std::string& bytes, std::optional<Element> type = {}) {
    return inspect_array(box.write("a.npy", bytes), type);
  };
  const auto layout = inspect(npy("<f4", "2, 3", std::string(24, 'x')));
  CHECK(layout.type == Element::f32);
  CHECK_EQ(layout.count, 6);
  CHECK_EQ(layout.offset, 128);
  CHECK_EQ(inspect(npy("|b1", "", "x")).count, 1);
  CHECK(inspect(npy("<V2", "1,", "xx"), Element::bf16).type == Element::bf16);
  CHECK_HAS(error_of([&] { inspect(npy("<f4", "2,", "xxxx")); }), "are not 2 elements of f32");
  CHECK_HAS(error_of([&] { inspect(npy(">f4", "1,", "xxxx")); }), "big-endian");
  CHECK_HAS(error_of([&] { inspect(npy("|u1", "2, 2", "xxxx", "True")); }), "Fortran order");
  CHECK_HAS(error_of([&] { inspect(npy("|O", "1,", "")); }), "dtype");
  CHECK_HAS(error_of([&] { inspect(npy("|u1", "4294967296, 4294967296", "")); }), "shape");
  CHECK_HAS(error_of([&] { inspect("plain text, too"); }), "not a .npy file");
  CHECK_HAS(error_of([&] { inspect("version https://git-lfs.github.com/spec/v1\n"); }), "Git LFS");
}

TEST_CASE("overlapping work on the GPU is counted once") {
  const std::array<Activity, 4> work{{{100, 110}, {10, 30}, {20, 40}, {12, 14}}};
  CHECK_EQ(covered_ns<Activity>({work.data(), &work[1], &work[2], &work[3]}), 40);
}

}  // namespace gpubench::test
