#include "store/baseline_store.hpp"
#include "store/protocol.hpp"
#include "store/results_file.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {
namespace {

std::string file_with(const std::string& cases) {
  return R"({"format": "gpubench", "version": 1, "device": {"kind": "cuda", "name": "X", "key": "x"}, "cases": [)" +
         cases + "]}";
}

std::string refusal_of(const std::string& text) {
  return error_of([&] { store::parse_results(text, "f.json"); });
}

}  // namespace

TEST_CASE("a file with only the required fields reads with the defaults") {
  const auto results = store::parse_results(
      file_with(R"({"id": "s/b", "status": "ok", "timing": {"time_ns": 5}})"), "f");
  const auto& timing = results.cases.at(0).timing.value();
  CHECK(timing.setup.method == Method::graph);
  CHECK(timing.setup.cache == Cache::warm);
  CHECK(timing.rounds_ns == std::vector{5.0});
}

TEST_CASE("fields that this release does not know survive a rewrite, at every level") {
  auto text =
      file_with(R"({"id": "s/b", "owner": {"team": 1}, "timing": {"time_ns": 5, "later": [2]}})");
  text.insert(1, R"("note": "keep me",)");
  const auto rewritten = store::to_json(store::parse_results(text, "f"));
  for (const char* part : {R"("note": "keep me")", R"("team": 1)", R"("later": [)"})
    CHECK_HAS(rewritten, part);
  CHECK_EQ(store::to_json(store::parse_results(rewritten, "f")), rewritten);
}

TEST_CASE("a damaged file is named for what it is") {
  const auto good = file_with(R"({"id": "s/b", "timing": {"time_ns": 5}})");
  CHECK_EQ(refusal_of(good), "");
  CHECK_EQ(refusal_of(" \n"), "f.json is empty");
  CHECK_HAS(refusal_of(good.substr(0, 70)), "f.json is truncated");
  CHECK_HAS(refusal_of("[1]"), "not a gpubench file");
  CHECK_HAS(refusal_of(std::string(1000, '[')), "nested more than 64 deep");
  CHECK_HAS(refusal_of(replace_all(good, R"("version": 1)", R"("version": 2)")),
            "from a newer gpubench");
  CHECK_HAS(refusal_of(replace_all(good, "5", R"("5")")),
            "cases[0].timing.time_ns must be a number");
  CHECK_HAS(refusal_of(replace_all(good, "5", "-5")), "has a negative time");
  CHECK_HAS(refusal_of(file_with(R"({"id": "s/b"})")), R"(is "ok" but has no "timing")");
  CHECK_HAS(refusal_of(file_with(
                R"({"id": "s/b", "status": "failed"}, {"id": "s/b", "status": "failed"})")),
            "is there twice");
}

TEST_CASE("a device key cannot steer a write out of the baselines' folder") {
  for (const char* key : {"..", "../x", "/etc", ""}) {
    CHECK_HAS(error_of([&] { store::baseline_path("b", key, "s"); }), "cannot name a folder");
  }
}

TEST_CASE("a job reaches the worker whole, zeros included") {
  Task task{.id = "s/b", .timing = {.chunk = 3, .warmup_ns = 0}};
  task.workload.buffers = {{.name = "x", .count = 1LL << 40, .low = 0, .high = 0}};
  const auto read = store::parse_job(store::to_json(Job{{task}})).tasks.at(0);
  CHECK_EQ(read.timing.warmup_ns, 0);
  CHECK_EQ(read.timing.chunk.value(), 3);
  CHECK_EQ(read.workload.buffers.at(0).count, 1LL << 40);
  CHECK_EQ(read.workload.buffers.at(0).low, 0);
}

}  // namespace gpubench::test
