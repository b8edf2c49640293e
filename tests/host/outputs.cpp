#include <fmt/core.h>

#include <csignal>

#include "store/baseline_store.hpp"
#include "store/results_file.hpp"
#include "support/made_results.hpp"
#include "support/repo_box.hpp"

namespace gpubench::test {

TEST_CASE("a report to one of the program's own descriptors is added to its file") {
  const Sandbox box;
  box.write("r.json", store::to_json(run_of({timed("s/a", around(100))})));
  for (const char* target : {"csv=/dev/stdout", "csv=/dev/fd/7", "csv=log"}) {
    box.in_shell(R"({ echo before; "$@" 7>&1; echo after; } >log)",
                 {"report", "r.json", "--report", target})
        .exits(0);
    const auto log = box.read("log");
    CHECK(log.starts_with("before\ncase,"));
    CHECK(log.ends_with("after\n"));
  }
}

TEST_CASE("a run that ends early leaves no earlier results to be taken for its own") {
  const HostBox box;
  const Strings flags{"--out", "r.json", "--report", "junit=r.xml"};
  const auto with_flags = [&](Strings words) { return append(words, flags), words; };
  box.write("slow.toml", "[[bench]]\nname = 'b'\ncall = '1'\nbuild = 'sleep 500'\n");
  for (const int signal : {SIGTERM, SIGKILL, 0}) {
    box.host(with_flags({"run", "s.toml"})).exits(0);
    box.host(with_flags({"run", "absent.toml"})).exits(2);
    box.run({"report", "r.json"}).exits(0);
    if (signal == 0) {
      box.run(with_flags({"run", "s.toml", "--ci"})).exits(3);
    } else {
      process::Child program(box.command(with_flags({"run", "slow.toml", "--device", "host"})));
      while (!mentions(program.output(), "build command"))
        REQUIRE_FALSE(program.wait(now_ns() + 10 * millisecond).has_value());
      ::kill(program.pid(), signal);
      CHECK_EQ(program.wait(now_ns() + 100 * second).value().signal, signal);
    }
    box.run({"report", "r.json"}).exits(3);
    CHECK_EQ(box.read("r.xml"), "");
  }
}

TEST_CASE("nor does one that is killed while it finds its cases, and bad input leaves the files") {
  const HostBox box;
  box.write("slow.toml", "[[bench]]\nname = 'b'\ngbench = ['./bench']\n");
  box.write("bench", "#!/bin/sh\ntouch started\nexec sleep 500\n");
  fs::permissions(box.path("bench"), fs::perms::owner_all);
  const Strings flags{"--out", "r.json", "--report", "junit=r.xml", "--report", "csv=r.csv"};
  const auto with_flags = [&](Strings words) { return append(words, flags), words; };
  box.host(with_flags({"run", "s.toml"})).exits(0);
  fs::remove(box.path("r.csv"));
  const auto earlier = std::pair(box.read("r.xml"), fs::last_write_time(box.path("r.xml")));
  box.host(with_flags({"run", "s.toml", "--against", "absent"})).exits(2);
  CHECK(std::pair(box.read("r.xml"), fs::last_write_time(box.path("r.xml"))) == earlier);
  CHECK_FALSE(fs::exists(box.path("r.csv")));
  box.run({"report", "r.json"}).exits(0);

  process::Child program(box.command(with_flags({"run", "slow.toml", "--device", "host"})));
  while (!fs::exists(box.path("started")))
    REQUIRE_FALSE(program.wait(now_ns() + 10 * millisecond).has_value());
  ::kill(program.pid(), SIGKILL);
  CHECK_EQ(program.wait(now_ns() + 100 * second).value().signal, SIGKILL);
  box.run({"report", "r.json"}).exits(3);
  CHECK_EQ(box.read("r.xml"), "");
}

TEST_CASE("every command that builds withdraws its earlier report first") {
  const RepoBox box;
  box.write("s.toml",
            fmt::format("[[bench]]\nname = 'b'\ncall = '(void)0'\nrounds = 3\nbuild = 'cp {} {}'\n",
                        box.path("r.json").string(), box.path("seen.json").string()));
  box.commit();
  box.write("other", "");
  box.commit();
  for (auto words : {Strings{"check"},
                     {"diff", "--against", "HEAD^"},
                     {"calibrate"},
                     {"bisect", "--good", "HEAD^", "--bad", "HEAD"}}) {
    INFO(words[0]);
    box.write("r.json", "earlier");
    box.write("seen.json", "not built");
    append(words, {"s.toml", "--report", "json=r.json"});
    box.host(words);
    CHECK_EQ(box.read("seen.json"), "");
    CHECK_NE(box.read("r.json"), "earlier");
  }
}

TEST_CASE("a spec that is found in a folder is not overwritten") {
  const HostBox box;
  const auto spec = box.read("s.toml");
  CHECK_HAS(box.host({"run", ".", "--out", "s.toml"}).exits(2).err, "would be overwritten");
  for (const char* command : {"check", "list"})
    CHECK_HAS(box.run({command, ".", "--report", "json=s.toml"}).exits(2).err,
              "would be overwritten");
  CHECK_EQ(box.read("s.toml"), spec);
}

TEST_CASE("nor is a baseline, by a command that does not compare with it") {
  const HostBox box;
  box.host({"baseline", "update", "s.toml"}).exits(0);
  const auto file = store::find_baselines(box.path("baselines"), "s").at(0).string();
  CHECK_HAS(box.host({"calibrate", "s.toml", "--report", "json=" + file}).exits(2).err,
            "would be overwritten");
  box.host({"run", "s.toml", "--ci"}).exits(0);
}

TEST_CASE("unknown fields survive at every depth, through a report and an update") {
  // Every object gets one, but for the maps of names to numbers or text.
  const auto marked = [](std::string json) {
    json = replace_all(json, "{\n", R"({"later": [null],)");
    for (const std::string map :
         {"metrics", "evidence", "params", "resources", "counts", "stalls", "values"})
      json = replace_all(json, '"' + map + R"(": {"later": [null],)", '"' + map + "\": {");
    return json;
  };
  const auto marks = [](const std::string& json) {
    return json.size() - replace_all(json, "\"later\"", "\"late\"").size();
  };
  const HostBox box;
  box.run({"compare", project_file("tests/recorded/sound.json"),
           project_file("tests/recorded/planted.json"), "--out", "judged.json"})
      .exits(1);
  for (const auto& file : {box.path("judged.json"), project_file("tests/recorded/stalls.json"),
                           project_file("tests/recorded/lines.json")}) {
    const auto text = marked(store::to_json(store::read_results(file)));
    CHECK(marks(text) > 20);
    CHECK_EQ(marks(box.run({"report", box.write("r.json", text), "--report", "json"}).out),
             marks(text));
  }
  box.write(
      "s.toml",
      box.read("s.toml") +
          "gate.time_ns.max = '1s'\n[[override]]\ncases = '*'\nmode = 'warn'\nreason = 'r'\n");
  box.host({"baseline", "update", "s.toml"}).exits(0);
  const auto baseline = store::find_baselines(box.path("baselines"), "s").at(0);
  const auto text = marked(read_bytes(baseline));
  write_file(baseline, text);
  box.host({"baseline", "update", "s.toml", "--all"}).exits(0);
  CHECK_EQ(marks(read_bytes(baseline)), marks(text));
}

TEST_CASE("no report lets a name reorder the text around it") {
  const Sandbox box;
  const std::string mark{'\xE2', '\x80', '\xAE'};
  box.write("old.json", store::to_json(run_of({timed("s/a" + mark, around(100))})));
  box.write("new.json", store::to_json(run_of({timed("s/a" + mark, around(500))})));
  for (const auto& format : split("json html markdown csv junit openmetrics ctest github gbench "
                                  "bencher github-action-benchmark",
                                  ' ')) {
    INFO(format);
    const auto text =
        box.run({"compare", "old.json", "new.json", "--report", format}).exits(1).all();
    CHECK_FALSE(mentions(text, mark));
    CHECK_HAS(text, "u202e");
  }
}

TEST_CASE("a small bad file is refused in little memory, and running out of it is a clear error") {
  const Sandbox box;
  const auto file = [&](const std::string& each, int count) {
    std::string text = R"({"format": "gpubench", "version": 1, "device": {"key": "k"}, "cases": [)";
    for (int i = 0; i < count; ++i) text += replace_all(each, "#", std::to_string(i)) + ",";
    return box.write("r.json", text + replace_all(each, "#", "last") + "]}").string();
  };
  CHECK_HAS(box.limited(500, {"report", file("{}", 1'000'000)}).exits(2).err,
            R"(cases[0] has no "id")");
  CHECK_HAS(box.limited(500, {"report", file(R"({"id":"s/a"})", 1'000'000)}).exits(2).err,
            R"(has no "timing")");
  // Each case gets a copy of these.
  const std::string huge(200'000, 'x');
  const auto cases = [](const std::string& each) {
    Strings all;
    for (int i = 0; i < 5000; ++i) all.push_back(replace_all(each, "#", std::to_string(i)));
    return "[" + join(all, ",") + "]";
  };
  for (
      const auto& text :
      {R"({"format": "gpubench", "version": 1, "device": {"key": "k"}, "environment": {"later": ")" +
           huge + R"("}, "cases": )" + cases(R"({"id": "s/#", "status": "skipped"})") + "}",
       R"({"context": {"executable": ")" + huge + R"("}, "benchmarks": )" +
           cases(R"({"name": "b#", "real_time": 1, "time_unit": "ns"})") + "}",
       R"({"meta": {"argv": [")" + huge + R"("]}, "benchmarks": [{"name": "b", "states": )" +
           cases(R"({"device": 0})") + "}]}"})
    CHECK_HAS(box.limited(500, {"report", box.write("r.json", text)}).exits(2).err,
              "too much to keep with each of 5000 cases");
  if (!is_sanitized)
    CHECK_HAS(box.limited(60, {"report", file(R"({"id":"s/#","timing":{"time_ns":1}})", 100'000)})
                  .exits(3)
                  .err,
              "out of memory");
}

}  // namespace gpubench::test
