#include "workload/leftovers.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>

#include "util/cpp_text.hpp"
#include "util/error.hpp"

namespace gpubench {
namespace {

/// The target that makes a file of this name by default; empty for a source.
std::string target_of(const std::string& name) {
  if (!name.starts_with("lib")) return kind_of_source(name) == SourceKind::other ? name : "";
  const auto end = name.ends_with(".a") ? name.size() - 2 : name.rfind(".so");
  return end == std::string::npos ? name : name.substr(3, end - 3);
}

/// The target in whose folder an object lies; empty for any other file.
std::string owner_of(const fs::path& file) {
  const auto folder = std::ranges::find(file, ".dir", &fs::path::extension);
  return file.extension() == ".o" && folder != file.end() ? folder->stem() : "";
}

/// Whether a file was written where it is, and was not unpacked there with an earlier date.
bool was_made_in_place(const fs::path& file) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 && status.st_ctime - status.st_mtime <= 1;
}

}  // namespace

Leftovers::Build::Build(const fs::path& place) : folder(place), rules(place) {
  const auto outputs = rules.outputs();
  // With Make, a project that compiles nothing has no rules.
  if (outputs.empty() && !fs::exists(folder / "CMakeFiles/Makefile2")) return;
  std::error_code ignored;
  // Each target leaves a folder of its name, even once it is gone.
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied,
                                           ignored);
       at != fs::end(at); at.increment(ignored)) {
    if (at->path().extension() == ".dir") compiled[at->path().stem()] = fs::file_time_type::max();
    if (at->path().extension() == ".dir" ||
        (at->is_directory(ignored) && BuildRules::folder_of(at->path() / "") != folder))
      at.disable_recursion_pending();
  }
  for (const auto& target : rules.target_folders())
    compiled[fs::path(target).stem()] = fs::file_time_type::min();
  for (const auto& output : outputs) {
    const auto own = compiled.find(owner_of(output));
    if (own == compiled.end()) continue;
    const auto written = fs::last_write_time(output, ignored);
    own->second = std::max(own->second, written);
    last_compiled = std::max(last_compiled, written);
  }
}

bool Leftovers::Build::compiles(const fs::path& source) {
  return std::ranges::any_of(rules.outputs(), [&](const fs::path& object) {
    const auto name = object.filename().string();
    return !owner_of(object).empty() &&
           (name.starts_with(source.stem().string()) || name.starts_with("unity_")) &&
           std::ranges::any_of(rules.inputs_of(object),
                               [&](const auto& input) { return is_same_file(input, source); });
  });
}

bool Leftovers::Build::has_dropped(const fs::path& file) {
  if (compiled.empty() || rules.makes(file)) return false;
  // A copy that is kept up to date has no rule either. Installing drops the fraction of its second.
  auto written = fs::last_write_time(file);
  if (written == std::chrono::floor<std::chrono::seconds>(written))
    written += std::chrono::seconds(1);
  const auto target = compiled.find(target_of(file.filename()));
  if ((target == compiled.end() || written >= target->second) && !rules.has_logged(file) &&
      !has_relinked(file, written))
    return false;
  const auto bytes = read_if_present(file);
  if (rules.copies_if_different() &&
      std::ranges::any_of(rules.outputs(), [&](const fs::path& output) {
        return output.filename() == file.filename() && read_if_present(output) == bytes;
      }))
    return false;
  const auto start = bytes.substr(0, 4);
  return start == "\177ELF" || start == "!<ar" || start == "!<th";
}

bool Leftovers::Build::has_relinked(const fs::path& file, fs::file_time_type written) {
  // The output's own date proves nothing, as it may have been stripped after it was copied.
  const auto is_newer = [&](const fs::path& input) {
    std::error_code ignored;
    return fs::last_write_time(input, ignored) > written;
  };
  return std::ranges::any_of(rules.outputs(), [&](const fs::path& output) {
    return output.filename() == file.filename() && is_newer(output) &&
           std::ranges::any_of(rules.inputs_of(output), is_newer) &&
           read_if_present(output) != read_if_present(file);
  });
}

/// A source that is newer than the whole build proves nothing: a build that comes from another
/// machine meets a fresh checkout, and may be configured there again.
fs::path Leftovers::Build::passed_over(const fs::path& file) {
  std::error_code ignored;
  if (!fs::exists(file, ignored)) return {};
  const auto made = fs::last_write_time(file);
  auto last_run = last_compiled;
  if (was_made_in_place(file))
    last_run =
        std::max(last_run, fs::last_write_time(folder / "CMakeFiles/cmake.check_cache", ignored));
  std::set<fs::path> met;
  for (std::vector open{file}; !open.empty();) {
    const auto product = std::move(open.back());
    open.pop_back();
    const auto inputs = rules.inputs_of(product);
    const bool is_object = !owner_of(product).empty();
    // Any command but a compiler or a linker may leave its output alone if that would be the same.
    if (!is_object && std::ranges::all_of(inputs, &std::string::empty, owner_of)) continue;
    for (const auto& input : inputs) {
      if (!met.insert(input).second) continue;
      if (input.extension() == ".o" || input.extension() == ".a") {
        open.push_back(input);
      } else if (is_object) {
        const auto changed = fs::last_write_time(input, ignored);
        if (made < changed && changed < last_run && !is_below(resolved(input), folder))
          return input;
      } else if (mentions(input.filename().string(), ".so") && libraries.insert(input).second) {
        // It is loaded anew each time, so only its own date counts.
        if (auto source = passed_over(resolved(input)); !source.empty()) return source;
      }
    }
  }
  return {};
}

std::map<std::string, bool> Leftovers::compiled_sources(const std::vector<fs::path>& files) {
  std::map<std::string, bool> found;
  for (auto& [folder, build] : builds_) {
    const auto is_its = [&, &place = folder](const fs::path& file) {
      return file.filename().string().starts_with("lib") && is_below(resolved(file), place);
    };
    if (build.compiled.empty() || std::ranges::none_of(files, is_its)) continue;
    for (const auto& file : files) {
      if (!is_translation_unit(file.string())) continue;
      auto& is_compiled = found[file.filename()];
      is_compiled = is_compiled || build.compiles(file);
    }
  }
  return found;
}

void Leftovers::refuse(const std::string& id, const fs::path& file, bool is_run) {
  std::error_code ignored;
  if (target_of(file.filename()).empty() || !seen_.emplace(file, is_run).second ||
      !fs::is_regular_file(file, ignored))
    return;
  const auto real = resolved(file);
  const auto folder = BuildRules::folder_of(real);
  if (folder.empty()) return;
  auto& build = builds_.try_emplace(folder, folder).first->second;
  const auto old_code = [&](const std::string& why) {
    return InputError(fmt::format("{} uses {}, which is old code: {}", id,
                                  display_path(file.lexically_normal()), why));
  };
  if (build.has_dropped(real))
    throw old_code(
        "the CMake build no longer makes it. Delete it, and name the file that its target makes "
        "now");
  if (const auto source = is_run ? build.passed_over(real) : fs::path(); !source.empty())
    throw old_code(fmt::format(
        "{} has changed, and CMake has run since without making it again. Build its target, by "
        "name if it has EXCLUDE_FROM_ALL",
        display_path(source)));
}

}  // namespace gpubench
