#include "pairing/working_folder.hpp"

#include <set>

namespace gpubench::pairing {

WorkingFolder::WorkingFolder(const std::map<fs::path, fs::path>& put_back) {
  const auto mirrored = [root = resolved(root_.path())](const fs::path& path) {
    return root / path.relative_path();
  };
  // The folders above are mirrored too, as `..` would otherwise leave the stand-in.
  std::set<fs::path> folders{"/"};
  const auto add_with_parents = [&](fs::path folder) {
    while (folders.insert(folder).second) folder = folder.parent_path();
  };
  add_with_parents(fs::current_path());
  for (const auto& [place, file] : put_back) add_with_parents(place.parent_path());
  for (const auto& folder : folders) {
    fs::create_directories(mirrored(folder));
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (!folders.contains(entry)) fs::create_symlink(entry, mirrored(entry));
    }
  }
  for (const auto& [place, file] : put_back) {
    if (!fs::is_symlink(mirrored(place)) && !folders.contains(place))
      fs::create_symlink(file, mirrored(place));
  }
  path_ = mirrored(fs::current_path());
}

fs::path WorkingFolder::plain(const fs::path& file) const {
  return is_below(file, resolved(root_.path())) ? resolved(file) : file;
}

}  // namespace gpubench::pairing
