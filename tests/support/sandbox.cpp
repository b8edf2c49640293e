#include "support/sandbox.hpp"

#include <algorithm>
#include "process/git.hpp"
#include "store/results_file.hpp"

namespace gpubench::test {

namespace {

Ran run_to_end(const process::Command& command) {
  const auto done = process::run(command, 800 * second, process::Child::Output::errors_apart);
  return {done.exit.signal != 0 ? 128 + done.exit.signal : done.exit.code, done.output,
          done.errors};
}

}  // namespace

std::string excerpt(const std::string& text, const std::string& part) {
  return mentions(text, part) ? part : text;
}

const Ran& Ran::exits(int expected) const {
  INFO(all());
  REQUIRE_EQ(code, expected);
  return *this;
}

Results Ran::results() const { return store::parse_results(out, "standard output"); }

const CaseResult& case_of(const Results& results, const std::string& id) {
  for (const auto& result : results.cases) {
    if (result.id == id || result.id.ends_with("/" + id)) return result;
  }
  throw std::runtime_error("the results have no case " + id);
}

fs::path program() { return fs::read_symlink("/proc/self/exe").parent_path() / "gpubench"; }

fs::path project_file(const std::string& path) {
  return (fs::exists("specs/memset.toml") ? fs::current_path() : fs::path(GPUBENCH_SOURCE_DIR)) /
         path;
}

Sandbox::Sandbox() { environment["GPUBENCH_CACHE"] = path(".cache"); }

fs::path Sandbox::write(const std::string& name, std::string_view content) const {
  fs::create_directories(path(name).parent_path());
  write_file(path(name), content);
  return path(name);
}

std::string Sandbox::read(const std::string& name) const { return read_bytes(path(name)); }

process::Command Sandbox::command(const Strings& arguments) const {
  process::Command command{{program()}, path(), environment};
  append(command.argv, arguments);
  return command;
}

Ran Sandbox::run(const Strings& arguments) const { return run_to_end(command(arguments)); }

Ran Sandbox::in_shell(const std::string& line, const Strings& arguments) const {
  auto shell = command(arguments);
  shell.argv.insert(shell.argv.begin(), {"bash", "-c", line, "-"});
  return run_to_end(shell);
}

Ran Sandbox::limited(int megabytes, const Strings& arguments) const {
  return is_sanitized
             ? run(arguments)
             : in_shell("ulimit -v " + std::to_string(1000 * megabytes) + R"(; "$@")", arguments);
}

Results Sandbox::results(Strings arguments, int expected_code) const {
  arguments.insert(std::ranges::find(arguments, "--"), {"--report", "json"});
  return run(arguments).exits(expected_code).results();
}

std::string Sandbox::git(const Strings& arguments) const {
  Strings all{"-c", "user.name=test",       "-c", "user.email=test@example.invalid",
              "-c", "commit.gpgsign=false", "-c", "protocol.file.allow=always"};
  append(all, arguments);
  const auto done = process::git(path(), all);
  INFO(done.errors);
  REQUIRE(done.ok());
  return trim(done.output);
}

}  // namespace gpubench::test
