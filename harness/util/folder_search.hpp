#pragma once

#include <functional>
#include <vector>

#include "util/files.hpp"

namespace gpubench {

/// A file that a search found.
struct FoundFile {
  fs::path path;
  bool unusual = false;  ///< It lies behind a link to a folder, or its extension has capitals.
};

/// The files in and below a folder with an extension, in any letter case, sorted. Links are
/// followed, and a folder is searched once however it is reached. Entries that `skip` accepts are
/// left out.
std::vector<FoundFile> search_folder(const fs::path& folder, std::string_view extension,
                                     const std::function<bool(const fs::path&)>& skip = {});

/// Whether the last part of a path starts with a dot.
bool is_hidden(const fs::path& path);

}  // namespace gpubench
