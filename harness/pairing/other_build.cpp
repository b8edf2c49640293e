#include "pairing/other_build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "compile/cache_key.hpp"
#include "compile/digest.hpp"
#include "pairing/build_inputs.hpp"
#include "pairing/cmake_settings.hpp"
#include "pairing/origins.hpp"
#include "process/command.hpp"
#include "spec/link_sets.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"

namespace gpubench::pairing {
namespace {

constexpr double cmake_timeout_ns = 4 * 3600 * second;
constexpr std::size_t most_kept_builds = 4;
/// A file that is made before anything is built.
constexpr const char* birth_mark = "gpubench-made";
/// A file that is written each time a build starts.
constexpr const char* build_mark = "gpubench-built";

void drop_oldest_builds(const fs::path& shelf) {
  std::error_code ignored;
  std::multimap<fs::file_time_type, fs::path> builds;
  for (const auto& entry : fs::directory_iterator(shelf, ignored))
    builds.emplace(entry.last_write_time(ignored), entry);
  while (builds.size() > most_kept_builds)
    fs::remove_all(builds.extract(builds.begin()).mapped(), ignored);
}

/// A setting or a cached search can lead the build to a header or a library of today's.
void require_own_inputs(const fs::path& build, const Relocation& relocation) {
  Origins origins(relocation);
  for (const auto& path : paths_used_by(build)) {
    const auto name = fs::path(path).filename().string();
    if (kind_of_source(name) == SourceKind::other && !name.starts_with("lib")) continue;
    if (const auto& why = origins.why_todays(path); !why.empty())
      throw InputError(fmt::format(
          "the baseline revision's CMake build uses {}, which {}. Each revision needs its own: let "
          "the project make it, or leave out --build-dir and give the bench a 'build' command",
          display_path(path), why));
  }
}

}  // namespace

OtherBuild::OtherBuild(const spec::BuildFolder& today, spec::BuildUse use,
                       const Relocation& relocation, const std::string& commit,
                       const Announce& announce) {
  const auto own_source = cmake_source_of(today.path);
  const auto source = own_source.empty() ? fs::path() : relocation.counterpart(own_source);
  if (!own_source.empty() && source.empty())
    throw InputError(
        fmt::format("--build-dir: {} is the build of {}, which does not hold the specs",
                    display_path(today.path), display_path(own_source)));
  auto arguments = source.empty() ? Strings{} : cmake_settings(today.path, relocation);
  append(arguments, {"-S", source});
  auto settings = compile::compiler_environment();
  append(settings, arguments);
  folder_.path =
      relocation.other / (".gpubench-build-" + compile::digest_all(settings).substr(0, 8));
  const auto kept =
      cache_folder() / "builds" / compile::digest_all({folder_.path, commit}).substr(0, 16);
  if (!commit.empty()) kept_ = kept;
  take_kept(relocation.other);
  if (source.empty()) return;

  // The name of a link set ends with its configuration.
  const auto dot = today.link_set.rfind('.');
  const auto configuration = dot == std::string::npos ? "" : today.link_set.substr(dot + 1);
  append(arguments, {"-B", folder_.path});
  if (!fs::exists(folder_.path / "cmake_install.cmake") || commit.empty()) {
    announce("configuring the baseline revision");
    run_cmake(arguments, relocation);
  }
  folder_.link_set = !spec::link_sets_in(folder_.path, today.link_set).empty() ? today.link_set
                     : dot == std::string::npos                                ? "*"
                                                : "*." + configuration;
  Strings build{"--build", folder_.path, "--parallel",
                std::to_string(std::max(std::thread::hardware_concurrency(), 1U))};
  if (!configuration.empty()) append(build, {"--config", configuration});
  const auto mark = folder_.path / build_mark;
  if (has_backdated_inputs(folder_.path, mark, commit.empty() ? folder_.path : relocation.other)) {
    auto clean = build;
    append(clean, {"--target", "clean"});
    run_cmake(clean, relocation);
  }
  write_file(mark, "");
  const auto sets = spec::link_sets_in(folder_.path, folder_.link_set);
  if (use != spec::BuildUse::whole && sets.empty()) return;
  for (const auto& set : use == spec::BuildUse::whole ? decltype(sets){} : sets)
    append(build, {"--target", set.target});
  announce("building the baseline revision");
  run_cmake(build, relocation);
  require_own_inputs(folder_.path, relocation);
}

OtherBuild::~OtherBuild() {
  if (kept_.empty()) return;
  std::error_code ignored;
  fs::create_directories(kept_.parent_path(), ignored);
  fs::last_write_time(folder_.path, fs::file_time_type::clock::now(), ignored);
  fs::rename(folder_.path, kept_, ignored);
  drop_oldest_builds(kept_.parent_path());
}

/// A folder that is in use is not on the shelf, so no two runs share one, and a run that is killed
/// leaves none half made.
void OtherBuild::take_kept(const fs::path& tree) {
  std::error_code error;
  if (!kept_.empty()) fs::rename(kept_, folder_.path, error);
  if (kept_.empty() || error) {
    fs::create_directories(folder_.path, error);
    if (error)
      throw InputError(fmt::format("cannot make the baseline revision's build folder {}: {}",
                                   display_path(folder_.path), error.message()));
    if (!kept_.empty()) write_file(folder_.path / birth_mark, "");
  }
  if (kept_.empty()) return;
  // Each checkout has new dates, and the same contents as the one that was built.
  const auto made = fs::last_write_time(folder_.path / birth_mark);
  for (fs::recursive_directory_iterator at(tree); at != fs::end(at); ++at) {
    if (at->path() == folder_.path || at->path().filename() == ".git")
      at.disable_recursion_pending();
    if (!at->is_symlink() && at->is_regular_file()) fs::last_write_time(*at, made);
  }
}

void OtherBuild::run_cmake(const Strings& arguments, const Relocation& relocation) const {
  process::Command command{{"cmake"}, folder_.path, relocation.environment()};
  append(command.argv, arguments);
  const auto done = process::run(command, cmake_timeout_ns);
  if (done.ok()) return;
  constexpr std::size_t most_bytes = 4000;
  const auto& said = done.output;
  throw InputError(fmt::format("the baseline revision does not build; cmake ended with {}:\n{}",
                               done.exit.describe(),
                               trim(said.substr(said.size() - std::min(said.size(), most_bytes)))));
}

}  // namespace gpubench::pairing
