#include "worker/arena.hpp"

#include <doctest/doctest.h>

#include "worker/steps.hpp"

namespace gpubench::test {
namespace {

constexpr std::size_t mib = 1 << 20;

}  // namespace

TEST_CASE("a case's buffers land in the same places after any other case") {
  const auto block = std::make_shared<std::vector<std::byte>>(8 * mib);
  worker::Arena arena({block->data(), [](void* /*data*/) {}}, block->size());
  const auto places_of = [&](const std::vector<std::size_t>& sizes) {
    std::vector<worker::Allocation> held;
    std::vector<std::ptrdiff_t> places;
    for (const auto bytes : sizes) {
      auto* data = static_cast<std::byte*>(held.emplace_back(arena.take(bytes)).get());
      places.push_back(data == nullptr ? -1 : data - block->data());
    }
    return places;
  };
  const std::vector<std::ptrdiff_t> expected{0, 512, 2 * mib};
  CHECK(places_of({100, 1000, 3 * mib}) == expected);
  CHECK(places_of({5 * mib, 3 * mib, 1}) == std::vector<std::ptrdiff_t>{0, -1, 5 * mib});
  CHECK(places_of({100, 1000, 3 * mib}) == expected);
}

TEST_CASE("an arena whose block could not be had gives nothing") {
  CHECK(!worker::Arena(nullptr, mib).take(1));
}

TEST_CASE("only rounds have an arena, and only if their buffers leave room for it") {
  const DeviceInfo gpu{.memory_bytes = std::int64_t{16} << 30};
  Task task{TaskKind::time};
  task.workload.buffers = {{"x", Element::u8, std::int64_t{3} << 30}};
  CHECK_EQ(worker::arena_bytes(task, gpu), 512 * mib);
  task.kind = TaskKind::exec;
  CHECK_EQ(worker::arena_bytes(task, gpu), 0);
  task.kind = TaskKind::time;
  task.workload.buffers[0].role = Role::inout;
  CHECK_EQ(worker::arena_bytes(task, gpu), 0);
}

TEST_CASE("a worker that runs out of host memory says so") {
  const auto result = worker::attempt_task({}, [](auto& /*result*/) { throw std::bad_alloc(); });
  CHECK(result.status == Status::failed);
  CHECK(result.reason.starts_with("out of host memory"));
}

}  // namespace gpubench::test
