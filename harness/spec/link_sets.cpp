#include "spec/link_sets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "util/error.hpp"

namespace gpubench::spec {
namespace {

/// Each line is a key, an equals sign and a CMake list.
LinkSet read_link_set(const fs::path& file) {
  std::map<std::string, Strings> lists;
  for (const auto& line : split(read_bytes(file), '\n')) {
    const auto equals = line.find('=');
    for (const auto& item : split(line.substr(equals + 1), ';')) {
      if (!item.empty()) add_unique(lists[line.substr(0, equals)], item);
    }
  }
  LinkSet set{file.stem(),
              join(lists["target"], ""),
              join(lists["link_line"], ""),
              {lists["specs"].begin(), lists["specs"].end()},
              {lists["includes"], lists["defines"]}};
  for (const std::string year : {"20", "23"}) {
    if (contains(lists["features"], "cxx_std_" + year) ||
        contains(lists["features"], "cuda_std_" + year))
      set.targets.standard = file.extension() == ".CUDA" ? "20" : year;
  }
  return set;
}

/// The first line is the linker's working folder, and each other is one word of its command.
Strings libraries_in(const std::string& link_line, const std::string& own_target) {
  const auto words = split(link_line, '\n');
  const fs::path folder = words[0];
  Strings link;
  bool is_past_output = false;
  for (std::size_t i = 2; i < words.size(); ++i) {
    const auto& word = words[i];
    if (word == "-o") {
      is_past_output = true;
      ++i;
    } else if (word.starts_with("-L") && word.size() > 2) {
      link.push_back("-L" + (folder / word.substr(2)).string());
    } else if (word == "-fopenmp" || word == "-pthread") {
      link.emplace_back(word == "-pthread" ? "-lpthread" : "-lgomp");
    } else if (word.starts_with("-l") || (is_past_output && word.starts_with("-Wl,")) ||
               word.starts_with("-Wl,-u,") || word.starts_with("-Wl,--undefined=")) {
      link.push_back(word);
    } else if (!word.starts_with('-') && fs::is_regular_file(folder / word) &&
               (is_past_output || word.ends_with(".o")) && !mentions(word, own_target)) {
      link.push_back((folder / word).lexically_normal());
    }
  }
  return link;
}

}  // namespace

std::vector<LinkSet> link_sets_in(const fs::path& build_dir, const std::string& glob) {
  std::map<std::string, fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(build_dir / "gpubench-links", ignored)) {
    const auto& file = entry.path();
    // There is a file for each language, and CUDA's has what kernels need.
    if (glob_match(glob, file.stem().string()) &&
        (file.extension() == ".CUDA" ||
         (file.extension() == ".CXX" && !files.contains(file.stem()))))
      files[file.stem()] = file;
  }
  std::vector<LinkSet> sets;
  for (const auto& [name, file] : files) sets.push_back(read_link_set(file));
  return sets;
}

LinkedTargets targets_for(const fs::path& spec, const std::vector<LinkSet>& sets) {
  Strings names;
  const LinkSet* found = nullptr;
  for (const auto& set : sets) {
    const auto has_it = [&](const fs::path& named) {
      return is_below(resolved(spec), resolved(named)) ||
             is_below(spec.lexically_normal(), named.lexically_normal());
    };
    if (std::ranges::none_of(set.specs, has_it)) continue;
    found = &set;
    names.push_back(set.name);
  }
  if (found == nullptr) return {};
  if (names.size() > 1)
    throw InputError(
        fmt::format("the build folder links {} in several ways; choose one with "
                    "--link-set: {}",
                    display_path(spec), join(names, ", ")));
  const auto link_line = read_if_present(found->link_line);
  if (link_line.empty())
    throw InputError(
        fmt::format("the libraries of {} are not built; build the project, or its "
                    "target {}",
                    display_path(spec), found->target));
  auto targets = found->targets;
  targets.link = libraries_in(link_line, found->target);
  return targets;
}

}  // namespace gpubench::spec
