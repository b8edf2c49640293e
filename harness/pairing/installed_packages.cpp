#include <algorithm>

#include "pairing/origins.hpp"
#include "util/cpp_text.hpp"

// What `Origins` knows of the files in a Python environment.

namespace gpubench::pairing {
namespace {

/// Whether an install of a project takes the modules of this folder.
bool holds_top_modules(const fs::path& folder) {
  return is_python_project(folder) || (resolved(folder).filename() == "src" &&
                                       is_python_project(resolved(folder).parent_path()));
}

/// By file of a site-packages folder, the one of these archives that has its package's name and
/// version.
std::map<fs::path, fs::path> installed_from_archives(Strings archives, const fs::path& packages) {
  std::erase_if(archives, [](const auto& file) {
    return !file.ends_with(".whl") && !file.ends_with(".tar.gz");
  });
  const auto normal = [](const fs::path& name) {
    return replace_all(lower(name.string()), "-", "_");
  };
  std::map<fs::path, fs::path> files;
  for (const fs::path archive : archives) {
    const auto name = normal(archive.filename());
    for (const auto& entry : fs::directory_iterator(packages)) {
      const auto own = normal(entry.path().stem());
      if (entry.path().extension() != ".dist-info" ||
          (!name.starts_with(own + "_") && name != own + ".tar.gz"))
        continue;
      for (const auto& file : files_of_package(entry)) files[file] = archive;
    }
  }
  return files;
}

}  // namespace

fs::path place_in_packages(const fs::path& file) {
  const auto text = file.string();
  const auto at = text.rfind("-packages/");
  return at == std::string::npos ? "" : text.substr(text.find('/', at) + 1);
}

fs::path packages_of(const fs::path& file) {
  return file.string().substr(0, file.string().size() - place_in_packages(file).string().size());
}

Strings installed_from(const fs::path& tree, const fs::path& packages) {
  Strings files;
  for (const auto& entry : fs::directory_iterator(packages)) {
    if (entry.path().extension() != ".dist-info") continue;
    const auto origin = replace_all(
        replace_all(read_if_present(entry.path() / "direct_url.json"), "%20", " "), "\"", "/");
    const auto url = "file://" + tree.string() + "/";
    const auto at = origin.find(url);
    if (at == std::string::npos || has_third_party_part(origin.substr(at + url.size()))) continue;
    append(files, files_of_package(entry));
  }
  return files;
}

Strings files_of_package(const fs::path& dist_info) {
  Strings files;
  for (const auto& line : split(read_if_present(dist_info / "RECORD"), '\n'))
    files.push_back(split(line, ',')[0]);
  return files;
}

bool is_python_project(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "pyproject.toml", ignored) || fs::exists(folder / "setup.py", ignored);
}

bool is_python_environment(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "pyvenv.cfg", ignored) || fs::exists(folder / "conda-meta", ignored);
}

bool Origins::is_installed_copy(const fs::path& file) {
  const auto place = place_in_packages(file);
  if (place.empty() || !fs::is_regular_file(file) || is_below(resolved(file), relocation_.other))
    return false;
  // A folder or a script may be named after the framework that it is about.
  const bool may_be_chance = !place.has_parent_path() || place.filename() == "__init__.py";
  const auto has_changed_below = [&](const fs::path& folder) {
    return std::ranges::any_of(changed_files(), [real = resolved(folder)](const auto& each) {
      return is_below(each, real);
    });
  };
  return std::ranges::any_of(sources_named(place.filename()), [&](const fs::path& source) {
    const auto is_copy = [&](const fs::path& of) {
      return fs::file_size(file) > 0 && read_if_present(file) == read_if_present(of);
    };
    const bool is_either = is_copy(source) || is_copy(relocation_.counterpart(source));
    if (is_either && differs(source) && place_in_packages(source).empty()) return true;
    const auto text = source.string();
    if (!text.ends_with("/" + place.string()) || !place_in_packages(source).empty()) return false;
    const fs::path above = text.substr(0, text.size() - place.string().size());
    if (fs::exists(above / "__init__.py")) return false;
    if (is_third_party(source, tree_)) return has_changed_below(above);
    return !may_be_chance || is_either || (differs(source) && holds_top_modules(above));
  });
}

Strings Origins::copies_in(const fs::path& packages) {
  Strings copies;
  for (const fs::path source : changed_files()) {
    if (source.extension() != ".py") continue;
    for (auto top = source.parent_path(); is_in_todays_tree(top); top = top.parent_path()) {
      const auto copy = packages / source.lexically_relative(top);
      if (is_installed_copy(copy)) copies.push_back(copy);
    }
  }
  return copies;
}

bool Origins::is_copy_of_old_version(const fs::path& file) {
  // Another package may have had the same boilerplate all along.
  std::error_code ignored;
  if (file.extension() != ".py" || is_below(resolved(file), relocation_.other) ||
      fs::last_write_time(file, ignored) < start_)
    return false;
  const auto text = read_if_present(file);
  return !text.empty() &&
         std::ranges::any_of(sources_named(file.filename()), [&](const fs::path& source) {
           return (file.stem() != "__init__" ||
                   file.parent_path().filename() == source.parent_path().filename()) &&
                  read_if_present(relocation_.counterpart(source)) == text && differs(source);
         });
}

fs::path Origins::changed_package_of(const fs::path& file) {
  const auto place = place_in_packages(file);
  if (place.empty() || is_below(file, relocation_.other)) return {};
  const auto [known, added] = from_changed_packages_.try_emplace(packages_of(file));
  if (added) known->second = installed_from_archives(changed_files(), known->first);
  return known->second.contains(place) ? known->second.at(place) : fs::path();
}

bool Origins::is_archived_copy(const fs::path& file) {
  std::error_code ignored;
  auto archive = file;
  while (archive.has_relative_path() && !fs::exists(archive, ignored))
    archive = archive.parent_path();
  if (archive == file || !fs::is_regular_file(archive) ||
      is_below(resolved(archive), relocation_.other))
    return false;
  const auto place = "/" + file.lexically_relative(archive).replace_extension(".py").string();
  return std::ranges::any_of(changed_files(),
                             [&](const std::string& source) { return source.ends_with(place); });
}

bool Origins::is_installed_extension(const fs::path& file) {
  const auto place = place_in_packages(file);
  if (place.empty() || !mentions(file.filename().string(), ".so") ||
      is_below(resolved(file), relocation_.other))
    return false;
  const auto packages = packages_of(file);
  const auto top = *place.begin();
  // An editable install leaves a package's Python files in the tree.
  const bool completes_a_package =
      !fs::exists(packages / top / "__init__.py") &&
      std::ranges::any_of(sources_named("__init__.py"),
                          [&](const auto& init) { return init.parent_path().filename() == top; });
  if (!installed_.contains(packages)) installed_[packages] = installed_from(tree_, packages);
  if (!completes_a_package && !contains(installed_[packages], place.string())) return false;
  return !changed_build_file().empty() ||
         std::ranges::any_of(changed_sources(), [](const fs::path& source) {
           return kind_of_source(source.string()) < SourceKind::prebuilt ||
                  contains(Strings{".pyx", ".pxd", ".rs"}, source.extension().string());
         });
}

bool Origins::is_others_package(const fs::path& file) {
  const auto place = place_in_packages(file);
  if (place.empty()) return false;
  if (!names_) {
    names_.emplace();
    for (const auto& [name, source] : sources())
      names_->insert({source.stem(), source.parent_path().filename()});
  }
  // An extension module that stands alone may have any name.
  return (place.has_parent_path() || place.extension() == ".py") &&
         !names_->contains(split(place.begin()->string(), '.')[0]);
}

}  // namespace gpubench::pairing
