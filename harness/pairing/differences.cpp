// The part of `Origins` that tells in which files the two trees differ.

#include <unistd.h>

#include "pairing/origins.hpp"
#include "util/folder_search.hpp"

namespace gpubench::pairing {
namespace {

bool is_repointed(const fs::path& link, const Relocation& relocation) {
  const auto before = relocation.counterpart(link.parent_path()) / link.filename();
  return fs::is_symlink(link) && fs::is_symlink(before) &&
         fs::read_symlink(link) != fs::read_symlink(before);
}

/// Visits what the other side has, with today's place for it. It enters the folders that both have.
void walk_other_side(const Relocation& relocation,
                     const std::function<void(const fs::path&, const fs::path&)>& visit) {
  for (const auto& [top, todays_top] : {std::pair(relocation.other, relocation.today),
                                        {relocation.other_build, relocation.todays_build}}) {
    if (top.empty()) continue;
    search_folder(top, "", [&](const fs::path& entry) {
      const auto name = entry.filename();
      if (name == "CMakeFiles" || name == "__pycache__" || entry == relocation.today ||
          ::access(entry.c_str(), R_OK) != 0 || is_python_environment(entry))
        return true;
      const auto own = todays_top / entry.lexically_relative(top);
      visit(entry, own);
      std::error_code ignored;
      return is_hidden(entry) || fs::is_symlink(entry) || !fs::is_directory(own, ignored);
    });
  }
}

}  // namespace

bool Origins::differs(const fs::path& todays_file) const {
  const auto other = relocation_.counterpart(todays_file);
  return other.empty() || !fs::exists(other) || is_same_file(other, todays_file) ||
         read_if_present(other) != read_if_present(todays_file);
}

Strings Origins::changed_sources() {
  Strings changed;
  for (const auto& [name, file] : sources()) {
    if (fs::is_regular_file(file) && differs(file)) changed.push_back(file);
  }
  return changed;
}

const Strings& Origins::changed_files() {
  if (changed_files_) return *changed_files_;
  changed_files_ = changed_sources();
  for (const auto& [name, link] : sources()) {
    if (!fs::is_directory(link) || !is_repointed(link, relocation_)) continue;
    for (const auto& entry : fs::recursive_directory_iterator(link)) {
      if (entry.is_regular_file() && differs(entry)) changed_files_->push_back(resolved(entry));
    }
  }
  return *changed_files_;
}

const Origins::OtherFiles& Origins::other_files() {
  if (other_files_) return *other_files_;
  auto& [built_twice, lacking] = other_files_.emplace();
  walk_other_side(relocation_, [&](const fs::path& entry, const fs::path& own) {
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(own, ignored))) {
      lacking[own] = entry;
      return;
    }
    if (fs::is_symlink(entry) || is_hidden(entry) || entry.extension() == ".o" ||
        !fs::is_regular_file(entry) || !fs::is_regular_file(own, ignored) ||
        contains(sources_named(own.filename()), own) || ::access(own.c_str(), R_OK) != 0)
      return;
    // Older data in a folder that the user has given may be a data set, with too many files to
    // watch.
    const bool is_kept =
        !relocation_.other_build.empty() && is_below(entry, relocation_.other_build);
    if ((is_kept || fs::last_write_time(entry) >= start_ || holds_code(entry)) &&
        !has_third_party_part(
            entry.lexically_relative(is_kept ? relocation_.other_build : relocation_.other)))
      built_twice.push_back(own);
  });
  return *other_files_;
}

}  // namespace gpubench::pairing
