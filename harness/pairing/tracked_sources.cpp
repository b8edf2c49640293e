#include "pairing/tracked_sources.hpp"

#include <algorithm>
#include <optional>

#include "pairing/binary_names.hpp"
#include "pairing/make_flags.hpp"
#include "pairing/origins.hpp"
#include "process/git.hpp"
#include "util/cpp_text.hpp"
#include "util/folder_search.hpp"
#include "workload/build_rules.hpp"

namespace gpubench::pairing {
namespace {

/// `foo` for `libfoo.so.1`, `foo.abi3.so` and `foo.ptx`.
std::string plain_name(const fs::path& binary) {
  const auto stem = split(binary.filename().string(), '.')[0];
  return stem.starts_with("lib") && binary.has_extension() ? stem.substr(3) : stem;
}

std::ptrdiff_t count_shared(const std::set<std::string>& few, const std::set<std::string>& many) {
  return std::ranges::count_if(few, [&](const auto& name) { return many.contains(name); });
}

std::ptrdiff_t shared_depth(const fs::path& one, const fs::path& other) {
  return std::distance(one.begin(), std::ranges::mismatch(one, other).in1);
}

/// Some files, and all that they lead to.
template <class Next>
TrackedSources::Files closure_of(TrackedSources::Files files, const Next& next_of) {
  for (std::vector<fs::path> open(files.begin(), files.end()); !open.empty();) {
    const auto file = std::move(open.back());
    open.pop_back();
    for (const auto& next : next_of(file)) {
      if (files.insert(next).second) open.push_back(next);
    }
  }
  return files;
}

}  // namespace

bool is_version_of(const fs::path& copy, const fs::path& source) {
  const auto names_of = [](const fs::path& file) {
    auto tokens = cpp_tokens(replace_all(read_if_present(file), "#", " "));
    std::erase_if(tokens, [](const std::string& token) { return token.size() < 2; });
    return std::set(tokens.begin(), tokens.end());
  };
  const auto theirs = names_of(copy);
  return 2 * count_shared(theirs, names_of(source)) > std::ssize(theirs);
}

TrackedSources::TrackedSources(fs::path tree) : tree_(std::move(tree)) {
  for (const auto& file : process::tracked_files(tree_)) by_name_.emplace(file.filename(), file);
}

std::vector<fs::path> TrackedSources::named(const std::string& name) const {
  std::vector<fs::path> files;
  for (auto [at, last] = by_name_.equal_range(name); at != last; ++at) files.push_back(at->second);
  return files;
}

TrackedSources::Files TrackedSources::own_files(const std::string& glob) const {
  Files files;
  for (const auto& [name, file] : by_name_) {
    if (glob_match(glob, name) && !has_third_party_part(file.lexically_relative(tree_)))
      files.insert(file);
  }
  return files;
}

const std::set<std::string>& TrackedSources::compiled_names(const fs::path& binary) {
  const auto [known, added] = compiled_.try_emplace(binary);
  if (added) known->second = compiled_files(binary);
  return known->second;
}

bool TrackedSources::has(const fs::path& file) const {
  return std::ranges::count(named(file.filename()), file) > 0;
}

const std::set<std::string>& TrackedSources::functions_of(const fs::path& unit) {
  const auto [known, added] = functions_.try_emplace(unit);
  if (added) known->second = defined_functions(read_if_present(unit));
  return known->second;
}

TrackedSources::Files TrackedSources::units_by_name(const fs::path& binary, bool is_at_home) {
  const auto& names = compiled_names(binary);
  const bool is_mostly_ours =
      2 * std::ranges::count_if(names, [&](const auto& name) { return by_name_.contains(name); }) >=
      std::ssize(names);
  std::optional<std::set<std::string>> functions;
  Files units;
  for (const auto& name : names) {
    const auto namesakes = named(name);
    if (namesakes.empty()) continue;
    if (is_at_home && namesakes.size() == 1) {
      units.insert(namesakes[0]);
      continue;
    }
    if (!functions) functions = all_functions(binary);
    const auto fit = [&](const fs::path& unit) {
      return std::tuple(count_shared(functions_of(unit), *functions), shared_depth(unit, binary));
    };
    const auto best = std::ranges::max(namesakes, {}, fit);
    // Somebody else's library may share a file's name and one function's by chance.
    if (std::get<0>(fit(best)) >= (is_at_home || is_mostly_ours ? 1 : 2) &&
        std::ranges::count(namesakes, fit(best), fit) == 1)
      units.insert(best);
  }
  return units;
}

TrackedSources::Files TrackedSources::units_by_function(const fs::path& binary) {
  const auto functions = global_functions(binary);
  const auto name = plain_name(binary);
  std::map<std::string, Files> definers;
  Files namesakes;
  for (const auto& [file_name, unit] : by_name_) {
    if (!is_translation_unit(file_name) || has_third_party_part(unit.lexically_relative(tree_)))
      continue;
    if (unit.stem() == name || mentions(read_if_present(unit), "_MODULE(" + name + ","))
      namesakes.insert(unit);
    if (functions.empty()) continue;
    for (const auto& function : functions_of(unit)) {
      if (functions.contains(function)) definers[function].insert(unit);
    }
  }
  if (definers.empty() && functions.size() <= 1 && namesakes.size() == 1) return namesakes;
  Files units;
  for (const auto& [function, files] : definers) {
    if (files.size() == 1 && 2 * definers.size() > functions.size()) units.insert(*files.begin());
  }
  return units;
}

TrackedSources::Files TrackedSources::units_of(const fs::path& binary) {
  const auto home = is_below(binary, tree_) ? tree_ : BuildRules::folder_of(binary);
  const bool is_at_home = !home.empty() && !has_third_party_part(binary.lexically_relative(home));
  auto units = units_by_name(binary, is_at_home);
  // Stripping, unity builds and link-time optimisation leave no file's name.
  return units.empty() && is_at_home ? units_by_function(binary) : units;
}

const TrackedSources::Files& TrackedSources::includes_of(const fs::path& file) {
  const auto [known, added] = includes_.try_emplace(file);
  if (!added) return known->second;
  for (const auto& include : plain_includes(read_if_present(file))) {
    const auto name = include.substr(1);
    const bool is_quoted = include.starts_with('"');
    const auto beside = (file.parent_path() / name).lexically_normal();
    auto matches = named(beside.filename());
    std::erase_if(matches, [&](const auto& each) { return !each.string().ends_with("/" + name); });
    if (is_quoted && has(beside)) {
      known->second.insert(beside);
    } else if (matches.size() == 1 &&
               (is_quoted || mentions(name, "/") || !fs::exists("/usr/include/" + name))) {
      known->second.insert(matches[0]);
    }
  }
  return known->second;
}

TrackedSources::Files TrackedSources::with_includes(Files files) {
  return closure_of(std::move(files), [&](const fs::path& file) {
    auto headers = includes_of(file);
    std::erase_if(headers, [](const fs::path& header) { return !header.has_extension(); });
    return headers;
  });
}

TrackedSources::Files TrackedSources::makefiles_of(const Files& units) const {
  Files files;
  for (const auto& [name, file] : by_name_) {
    if ((contains(Strings{"Makefile", "makefile", "GNUmakefile", "setup.py"}, name) ||
         name.ends_with(".mk")) &&
        std::ranges::any_of(units, [folder = file.parent_path()](const auto& unit) {
          return is_below(unit, folder);
        }))
      files.insert(file);
  }
  return closure_of(std::move(files), [&](const fs::path& makefile) {
    Files included;
    for (const auto& name : included_makefiles(read_if_present(makefile))) {
      // Its folder may be a variable.
      const auto beside = (makefile.parent_path() / name).lexically_normal();
      const auto namesakes = named(beside.filename());
      const auto file = mentions(name, "$") && namesakes.size() == 1 ? namesakes[0] : beside;
      if (has(file)) included.insert(file);
    }
    return included;
  });
}

fs::path TrackedSources::original_of(const fs::path& place) const {
  // A folder of tests or a script may be named after the framework that it is about.
  const auto is_installed_from = [](const fs::path& folder) {
    return is_python_project(folder) || (contains(Strings{"src", "python"}, folder.filename()) &&
                                         is_python_project(folder.parent_path()));
  };
  const bool is_package = place.extension() != ".py";
  for (const auto& file : named(is_package ? "__init__.py" : place.filename())) {
    auto original = is_package ? file.parent_path() : file;
    const auto text = original.string();
    if (text.ends_with("/" + place.string()) &&
        is_installed_from(text.substr(0, text.size() - place.string().size() - 1)) &&
        !has_third_party_part(original.lexically_relative(tree_)))
      return original;
  }
  return {};
}

fs::path TrackedSources::package_like(const fs::path& copy) const {
  const auto modules = search_folder(copy, ".py");
  std::multimap<std::ptrdiff_t, fs::path, std::greater<>> by_fit;
  for (const auto& init : own_files("__init__.py")) {
    const auto folder = init.parent_path();
    if (has(folder.parent_path() / "__init__.py")) continue;
    const auto shared = std::ranges::count_if(modules, [&](const FoundFile& module) {
      return has(folder / module.path.lexically_relative(copy));
    });
    if (2 * shared > std::ssize(modules))
      by_fit.emplace(2 * shared + (folder.filename() == copy.filename() ? 1 : 0), folder);
  }
  return !by_fit.empty() && by_fit.count(by_fit.begin()->first) == 1 ? by_fit.begin()->second
                                                                     : fs::path();
}

fs::path TrackedSources::header_installed_as(const fs::path& copy) const {
  const auto text = copy.string();
  const auto at = text.rfind("/include/");
  if (at == std::string::npos) return {};
  // A name with no folder of its own, such as config.h, may be anybody's.
  const auto place =
      text.substr(copy.parent_path().filename() == "include" ? at : text.find('/', at + 1));
  auto matches = named(copy.filename());
  std::erase_if(matches, [&](const fs::path& file) {
    return !file.string().ends_with(place) || has_third_party_part(file.lexically_relative(tree_));
  });
  return matches.size() == 1 ? matches[0] : fs::path();
}

TrackedSources::Files TrackedSources::files_in(const fs::path& original) const {
  Files modules;
  for (const auto& [name, file] : by_name_) {
    // An install may write the version anew.
    if (!mentions(lower(name), "version") && kind_of_source(name) >= SourceKind::prebuilt &&
        is_below(file, original))
      modules.insert(file);
  }
  return modules;
}

}  // namespace gpubench::pairing
