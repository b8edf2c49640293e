#include "workload/build.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/digest.hpp"
#include "process/command.hpp"
#include "util/folder_search.hpp"
#include "workload/leftovers.hpp"

namespace gpubench {
namespace {

constexpr double build_timeout_ns = 4 * 3600 * second;

/// Why a case's `build` command failed; empty if it did not.
std::string run_build_command(const Case& bench, const BuildListener& listener) {
  try {
    const auto done = process::run(
        {bench.build, bench.build_folder, bench.relocation.environment()}, build_timeout_ns);
    if (listener) listener(done.output);
    return done.ok() ? ""
                     : fmt::format("the build command ended with {}:\n{}", done.exit.describe(),
                                   trim(done.output));
  } catch (const Error& error) {
    return error.what();
  }
}

/// The programs and shared libraries that a built case will load, with their hashes.
std::map<fs::path, std::string> loaded_code(const Case& bench, const Built& built) {
  auto files = bench.workload->named_code();
  for (const auto& inputs : built.inputs) {
    std::ranges::copy_if(*inputs, std::back_inserter(files), [](const auto& file) {
      return mentions(fs::path(file).filename().string(), ".so") &&
             !resolved(file).string().starts_with("/usr/");
    });
  }
  std::map<fs::path, std::string> hashes;
  for (const auto& file : files) {
    if (fs::is_regular_file(file) && (built.server || mentions(file.filename().string(), ".so")))
      hashes[file] = compile::digest(read_if_present(file));
  }
  return hashes;
}

/// The shared libraries in a case's work tree that were written since some time, with their hashes.
/// An interpreter or a program may load any of them.
std::map<fs::path, std::string> libraries_written(const Case& bench, fs::file_time_type since) {
  const auto tree = work_tree_of(bench.build_folder);
  std::map<fs::path, std::string> hashes;
  for (const auto& found : search_folder(
           tree.empty() ? fs::path(bench.build_folder) : tree, ".so", [](const fs::path& entry) {
             return entry.filename() == ".git" || entry.filename() == "CMakeFiles" ||
                    (fs::is_symlink(entry) && !fs::is_regular_file(entry));
           })) {
    if (fs::last_write_time(found.path) >= since)
      hashes[found.path] = compile::digest(read_if_present(found.path));
  }
  return hashes;
}

class Builder {
 public:
  Builder(const std::vector<Case*>& cases, const DeviceInfo& device, const Announce& announce,
          bool device_is_absent)
      : cases_(cases),
        device_(device),
        announce_(announce),
        device_is_absent_(device_is_absent),
        built_(cases.size()) {}

  std::vector<Built> build(const BuildListener& listener) && {
    // Each distinct command runs once, one after the other.
    std::map<std::pair<std::string, Strings>, std::size_t> places;
    std::vector<Indices> groups;
    Indices rest;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      if (!cases_[i]->skip_reason.empty()) continue;
      if (cases_[i]->build.empty()) {
        rest.push_back(i);
        continue;
      }
      const auto [place, added] =
          places.try_emplace({cases_[i]->build_folder, cases_[i]->build}, groups.size());
      (added ? groups.emplace_back() : groups[place->second]).push_back(i);
    }
    for (const auto& group : groups) {
      announce_("running the spec's build command");
      // A file's time comes from a clock that is some milliseconds behind.
      const auto start = fs::file_time_type::clock::now() - std::chrono::milliseconds(20);
      if (const auto failure = run_build_command(*cases_[group[0]], listener); !failure.empty()) {
        for (const auto i : group) built_[i].failure = failure;
      } else {
        append(rest, &group == &groups.back() ? group : compile_early(group, start));
      }
    }
    std::ranges::sort(rest);
    Diagnostics diagnostics;
    for (const auto& [i, faults] : compile_cases(rest)) {
      for (const auto& fault : faults) {
        if (cases_[i]->fails_alone) {
          built_[i].failure = fault.what();
        } else {
          diagnostics.add(fault.at, fault.what());
        }
      }
    }
    diagnostics.throw_if_any();
    compare_with_cmake();
    require_unreplaced();
    return std::move(built_);
  }

 private:
  using Indices = std::vector<std::size_t>;

  /// Returns the faults of the spec, by case.
  std::map<std::size_t, std::vector<SpecError>> compile_cases(const Indices& some) {
    compile::Cache cache([&](const std::string& label) { announce_("compiling " + label); });
    std::map<std::size_t, std::vector<SpecError>> faults;
    cache.for_each(some.size(), [&](std::size_t place) {
      const auto i = some[place];
      Toolchain tools{device_, device_is_absent_, cache, faults[i] = {}};
      try {
        built_[i] = cases_[i]->workload->build(*cases_[i], tools);
        built_[i].inputs = cache.take_inputs();
      } catch (const SpecError& fault) {
        faults[i].push_back(fault);
      } catch (const Error& error) {
        if (error.code() == ExitCode::bad_input) throw;
        built_[i].failure = error.what();
      }
    });
    return faults;
  }

  /// A later command may write other code into the same files. Returns the cases that cannot be
  /// built yet, as they may need what that command makes.
  Indices compile_early(const Indices& group, fs::file_time_type start) {
    Indices later;
    try {
      for (const auto& [i, faults] : compile_cases(group)) {
        if (!faults.empty() || !built_[i].failure.empty()) {
          later.push_back(i);
        } else if (seen_.emplace(cases_[i]->build, cases_[i]->workload->named_code()).second) {
          loaded_[i] = loaded_code(*cases_[i], built_[i]);
        }
      }
    } catch (const InputError&) {
      return group;
    }
    const auto served =
        std::ranges::find_if(group, [&](auto i) { return built_[i].server != nullptr; });
    if (served != group.end()) loaded_[*served].merge(libraries_written(*cases_[*served], start));
    return later;
  }

  /// Refuses leftovers, and notes which of a case's sources its libraries' project compiles.
  void compare_with_cmake() {
    Leftovers leftovers;
    std::set<compile::Inputs> seen_inputs;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      if (!cases_[i]->skip_reason.empty()) continue;
      auto files = cases_[i]->workload->named_code();
      files.push_back(built_[i].binary);
      for (const auto& inputs : built_[i].inputs) {
        if (seen_inputs.insert(inputs).second)
          files.insert(files.end(), inputs->begin(), inputs->end());
      }
      for (const auto& file : files)
        leftovers.refuse(cases_[i]->id, file, !cases_[i]->undiscovered);
      if (built_[i].server) continue;
      for (const auto& [name, is_compiled] :
           leftovers.compiled_sources(cases_[i]->workload->named_code()))
        built_[i].code.sources.try_emplace(name, is_compiled ? as_built : not_built);
    }
  }

  void require_unreplaced() const {
    for (const auto& [i, hashes] : loaded_) {
      for (const auto& [file, hash] : hashes) {
        if (compile::digest(read_if_present(file)) != hash)
          throw InputError(
              fmt::format("{} runs {}, which another 'build' command has replaced with other code; "
                          "give each its own output folder",
                          cases_[i]->id, display_path(file)));
      }
    }
  }

  const std::vector<Case*>& cases_;
  const DeviceInfo& device_;
  const Announce& announce_;
  bool device_is_absent_;
  std::vector<Built> built_;
  std::set<std::pair<Strings, std::vector<fs::path>>> seen_;
  std::map<std::size_t, std::map<fs::path, std::string>> loaded_;
};

}  // namespace

std::vector<Built> build_cases(const std::vector<Case*>& cases, const DeviceInfo& device,
                               const Announce& announce, bool device_is_absent,
                               const BuildListener& listener) {
  return Builder(cases, device, announce, device_is_absent).build(listener);
}

}  // namespace gpubench
