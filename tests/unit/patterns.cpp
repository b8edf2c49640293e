#include <algorithm>
#include <limits>

#include "stats/summary.hpp"
#include "support/sandbox.hpp"
#include "worker/device.hpp"

namespace gpubench::test {
namespace {

template <class T>
std::vector<T> filled(const Pattern& pattern, std::size_t count) {
  std::vector<T> data(count);
  for (std::size_t i = 0; i < count; ++i) write_element(data.data(), i, pattern);
  return data;
}

}  // namespace

TEST_CASE("small floats have their standard bits") {
  CHECK_EQ(encode(small_float(Element::f16), 1), 0x3C00);
  CHECK_EQ(encode(small_float(Element::f16), 65504), 0x7BFF);
  CHECK_EQ(encode(small_float(Element::f16), 65520), 0x7C00);
  CHECK_EQ(encode(small_float(Element::f16), 0x1p-24), 1);
  CHECK_EQ(encode(small_float(Element::f16), 2049), 0x6800);
  CHECK_EQ(encode(small_float(Element::bf16), -2.5), 0xC020);
  CHECK_EQ(encode(small_float(Element::f8e4m3), 1e9), 0x7E);
  CHECK_EQ(decode(small_float(Element::f8e4m3), 0x7E), 448);
  CHECK_EQ(decode(small_float(Element::f8e5m2), 0x7B), 57344);
  for (const auto type : {Element::f8e4m3, Element::f8e5m2, Element::f16, Element::bf16}) {
    int wrong = 0;
    for (unsigned bits = 0; bits < 1U << (8 * size_of(type)); ++bits) {
      const double value = decode(small_float(type), bits);
      if (!std::isnan(value) && value != 0 && encode(small_float(type), value) != bits) ++wrong;
    }
    CHECK_EQ(wrong, 0);
  }
}

TEST_CASE("random data keeps to its range and follows its seed") {
  const auto reals = filled<double>({Element::f64, Fill::random, -1, 1, 5}, 10000);
  CHECK(std::ranges::min(reals) >= -1);
  CHECK(std::ranges::max(reals) < 1);
  CHECK(stats::variance(reals) == doctest::Approx(1.0 / 3).epsilon(0.02));
  CHECK(reals != filled<double>({Element::f64, Fill::random, -1, 1, 1 << 20}, 10000));
  CHECK_FALSE(contains(filled<std::uint8_t>({Element::f8e4m3, Fill::random, -1, 1}, 10000), 0x38));

  const auto whole = filled<std::int32_t>({Element::i32, Fill::random, -3, 6}, 1000);
  CHECK_EQ(std::ranges::min(whole), -3);
  CHECK_EQ(std::ranges::max(whole), 6);
  CHECK(stats::variance(filled<double>({Element::f64, Fill::normal}, 10000)) ==
        doctest::Approx(1).epsilon(0.03));
  CHECK_EQ(filled<std::uint8_t>({Element::u8, Fill::iota}, 300).back(), 43);
}

TEST_CASE("a device's key is its model") {
  CHECK_EQ(device_key("NVIDIA H100 80GB HBM3 MIG 1g.10gb"), "nvidia-h100-80gb-hbm3-mig-1g.10gb");
  CHECK_EQ(device_key("host Intel(R) Xeon(R) CPU @ 2.20GHz"), "host-intel-xeon-cpu-2.20ghz");
}

}  // namespace gpubench::test
