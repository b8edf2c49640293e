#include "util/folder_search.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "util/text.hpp"

namespace gpubench {

std::vector<FoundFile> search_folder(const fs::path& folder, std::string_view extension,
                                     const std::function<bool(const fs::path&)>& skip) {
  std::vector<FoundFile> files;
  std::set<fs::path> seen;
  const auto top = resolved(folder);
  // Links wait at the back, so that a folder is found under its own name if it can be.
  for (std::deque<FoundFile> open{{folder}}; !open.empty();) {
    const auto [at, linked] = open.front();
    open.pop_front();
    const auto real = resolved(at);
    if (!seen.insert(real).second || (linked && is_below(top, real))) continue;
    for (const auto& entry : fs::directory_iterator(at)) {
      if (skip && skip(entry.path())) continue;
      std::error_code ignored;
      const std::string own = entry.path().extension();
      if (!entry.is_directory(ignored)) {
        if (lower(own) == extension) files.push_back({entry.path(), linked || own != extension});
      } else if (entry.is_symlink()) {
        open.push_back({entry.path(), true});
      } else {
        open.push_front({entry.path(), linked});
      }
    }
  }
  std::ranges::sort(files, {}, &FoundFile::path);
  return files;
}

bool is_hidden(const fs::path& path) { return path.filename().string().starts_with('.'); }

}  // namespace gpubench
