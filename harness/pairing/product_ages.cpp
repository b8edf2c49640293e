#include "pairing/product_ages.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "compile/digest.hpp"
#include "pairing/binary_names.hpp"
#include "pairing/make_flags.hpp"
#include "pairing/origins.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"
#include "util/folder_search.hpp"
#include "workload/build_rules.hpp"

namespace gpubench::pairing {
namespace {

fs::file_time_type file_time(std::int64_t seconds, std::int64_t ns = 0) {
  return std::chrono::file_clock::from_sys(
             std::chrono::sys_seconds(std::chrono::seconds(seconds))) +
         std::chrono::nanoseconds(ns);
}

std::string product_name(const fs::path& binary) {
  const auto name = binary.filename().string();
  return is_shared_library(binary) ? split(name, '.')[0] : name;
}

/// For a link, the later of its own date and its target's.
fs::file_time_type saved_at(const fs::path& file) {
  struct stat status{};
  if (::lstat(file.c_str(), &status) != 0) return fs::file_time_type::min();
  const auto own = file_time(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  std::error_code ignored;
  return S_ISLNK(status.st_mode) ? std::max(own, fs::last_write_time(file, ignored)) : own;
}

/// Whether a file has been moved to its place since. A new mode or hard link changes the file's
/// status too, but not its folder.
bool is_moved_since(const fs::path& file, fs::file_time_type time) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return false;
  const auto changed = file_time(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  const auto tick = std::chrono::milliseconds(10);
  return changed > time && saved_at(file.parent_path()) >= std::max(time, changed - tick);
}

}  // namespace

bool may_be_product(const fs::path& file) {
  const auto kind = kind_of_source(file.string());
  if (kind < SourceKind::prebuilt) return false;
  // Of a package in an environment, only the top and the extension modules can be the tree's.
  if (const auto place = place_in_packages(file); !place.empty()) {
    if (file.extension() == ".py") return !top_module_of(file).empty();
    return !file.filename().string().starts_with("lib") || std::ranges::distance(place) <= 2;
  }
  return !is_of_the_system(file);
}

ProductAges::ProductAges(const fs::path& tree, Relocation relocation)
    : tree_(resolved(tree)), relocation_(std::move(relocation)), sources_(tree_) {}

const Strings& ProductAges::built_programs() {
  if (programs_) return *programs_;
  programs_.emplace();
  search_folder(tree_, "", [&](const fs::path& entry) {
    const auto name = entry.filename();
    if (name.extension() == ".o") objects_.emplace(split(name.string(), '.')[0], entry);
    if (is_translation_unit(name.string())) unit_names_.insert(name);
    if (is_hidden(entry) || name == "CMakeFiles" || has_third_party_part(name) ||
        ::access(entry.c_str(), R_OK | X_OK) != 0 || fs::is_symlink(entry))
      return true;
    if (fs::is_directory(entry)) return is_python_environment(entry);
    if (fs::is_regular_file(entry) && !sources_.has(entry)) programs_->push_back(entry);
    return true;
  });
  return *programs_;
}

std::string ProductAges::why_objects_are_behind(const Files& units, const Files& makefiles) {
  built_programs();
  for (const auto& unit : units) {
    const auto [first, last] = objects_.equal_range(split(unit.filename().string(), '.')[0]);
    // Any of several may be the one that was linked.
    if (first != last && std::all_of(first, last, [&](const auto& object) {
          return !first_newer(object.second, makefiles).empty();
        }))
      return why_behind(first->second, makefiles);
  }
  return {};
}

const process::History& ProductAges::history() {
  return history_ ? *history_ : history_.emplace(process::history_of(tree_));
}

fs::path ProductAges::first_newer(const fs::path& binary, const Files& sources) {
  constexpr std::int64_t year = 365LL * 24 * 3600;
  struct stat status{};
  if (::stat(binary.c_str(), &status) != 0) return {};
  auto written = file_time(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  const auto is_saved_later = [&](const fs::path& source) { return saved_at(source) > written; };
  const auto is_edited = [&](const fs::path& source) {
    return std::ranges::any_of(history().edited,
                               [&](const fs::path& edited) { return is_below(source, edited); });
  };
  const bool was_unpacked = status.st_ctime - status.st_mtime > 1;
  // A file that is moved over another keeps its date, and no build system notices. Git must know of
  // a later change too.
  Strings moved;
  for (const auto& source : sources) {
    if (was_unpacked || !is_moved_since(source, written) || is_saved_later(source)) continue;
    if (is_edited(source)) return source;
    moved.push_back(source);
  }
  if (!moved.empty() && status.st_mtime <= process::last_authored(tree_, moved)) return moved[0];
  if (std::ranges::none_of(sources, is_saved_later)) return {};
  // A fresh checkout dates all files anew, and may meet a build from elsewhere. That can have any
  // commit that had been written by then, however it has been merged since.
  const auto arrived = was_unpacked || !is_below(binary, tree_)
                           ? process::last_authored(tree_, {sources.begin(), sources.end()})
                           : history().checked_out;
  // A reproducible build has its commit's date, or a fixed one long ago.
  if (was_unpacked && (status.st_mtime == arrived || status.st_mtime < arrived - year))
    written = file_time(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  const auto found = std::ranges::find_if(sources, [&](const fs::path& source) {
    return is_saved_later(source) && (written < file_time(arrived + 1) || is_edited(source));
  });
  return found == sources.end() ? fs::path() : *found;
}

std::string ProductAges::why_behind(const fs::path& binary, const Files& sources) {
  // These tools go by content, and leave an output alone if its objects come out the same.
  if (mentions(binary.string(), "/bazel-out/") || fs::exists(tree_ / ".sconsign.dblite")) return {};
  const auto is_twin = [&](const fs::path& other) {
    return other.filename() == binary.filename() &&
           read_if_present(other) == read_if_present(binary);
  };
  // setuptools copies a module from its build folder anew, though it has not compiled it again.
  const auto is_original = [&](const fs::path& other) {
    return mentions(other.string(), "/build/lib.") && is_twin(other);
  };
  auto made = binary;
  if (binary.extension() == ".so" && !binary.filename().string().starts_with("lib")) {
    const auto found = std::ranges::find_if(built_programs(), is_original);
    if (found != built_programs().end()) made = *found;
  }
  const auto source = first_newer(made, sources);
  // `copy_if_different` leaves a copy alone if it is as good as the new file.
  const auto is_fresh_twin = [&](const fs::path& other) {
    return made == binary && is_twin(other) && first_newer(other, sources).empty();
  };
  if (source.empty() || std::ranges::any_of(built_programs(), is_fresh_twin)) return {};
  return fmt::format("{} is older than {}", display_path(made), display_path(source));
}

std::vector<Product> ProductAges::submodules_behind(const fs::path& file) {
  std::vector<Product> products;
  for (const auto& [folder, pinned] : history().behind_their_pins) {
    if (is_below(resolved(file), folder))
      products.push_back({.name = folder.lexically_relative(tree_),
                          .sources = pinned,
                          .behind = fmt::format("the submodule {} lacks the commit that is pinned",
                                                display_path(folder)),
                          .unlike_other_side = true});
  }
  return products;
}

Product ProductAges::describe(std::string name, const Files& sources, const Reader& read) const {
  Product product{std::move(name)};
  Strings contents;
  for (const auto& source : sources) {
    const auto content = read(source);
    contents.push_back(compile::digest(content));
    product.unlike_other_side =
        product.unlike_other_side ||
        (!relocation_.other.empty() && read(relocation_.counterpart(source)) != content);
  }
  product.sources = compile::digest_all(contents);
  return product;
}

const std::vector<fs::path>& ProductAges::lately_removed() {
  return removed_ ? *removed_ : removed_.emplace(process::lately_removed(tree_));
}

Product ProductAges::holding_removed(const fs::path& file, const fs::path& source) {
  return {.name = "what is left in " + file.filename().string(),
          .sources = source.filename(),
          .behind = fmt::format("{} still holds {}, which has been removed", display_path(file),
                                display_path(source)),
          .unlike_other_side = true};
}

fs::path ProductAges::removed_unit_of(const fs::path& binary) {
  for (const auto& name : sources_.compiled_names(binary)) {
    if (std::ranges::any_of(sources_.named(name),
                            [](const auto& file) { return fs::exists(file); }))
      continue;
    const auto removed = std::ranges::find(lately_removed(), fs::path(name), &fs::path::filename);
    if (removed == lately_removed().end() ||
        has_third_party_part(removed->lexically_relative(tree_)))
      continue;
    built_programs();
    if (!unit_names_.contains(name)) return *removed;
  }
  return {};
}

Product ProductAges::examine_list(const fs::path& binary, const Files& units,
                                  const Files& makefiles) {
  Strings stems;
  for (const auto& unit : units) stems.push_back(split(unit.filename().string(), '.')[0]);
  std::string ours;
  std::string theirs;
  for (const auto& file : makefiles) {
    ours += read_if_present(file) + "\n";
    theirs +=
        read_if_present(relocation_.other.empty() ? file : relocation_.counterpart(file)) + "\n";
  }
  const auto choice = choice_of_sources(ours, stems);
  return {.sources = compile::digest(choice),
          .behind = why_behind(binary, makefiles),
          .unlike_other_side = choice != choice_of_sources(theirs, stems)};
}

std::vector<Product> ProductAges::examine_binary(const fs::path& binary) {
  // A JIT compiler's cache goes by content, so its dates say nothing.
  if (is_below(binary, resolved(cache_folder())) ||
      mentions(lower(binary.parent_path().lexically_relative(tree_).string()), "cache"))
    return {};
  const auto units = sources_.units_of(binary);
  if (units.empty()) return {};
  const auto examine = [&](const std::string& name, const Files& sources, const Reader& read) {
    auto product = describe(name, sources, read);
    product.behind = why_behind(binary, sources);
    return product;
  };
  const auto name = product_name(binary);
  const auto sources = sources_.with_includes(units);
  std::vector products{examine(name, sources, read_if_present)};
  if (products[0].behind.empty()) products[0].behind = why_of_other_checkout(binary, sources);
  if (!products[0].behind.empty()) products[0].hash = compile::digest(read_if_present(binary));
  // CMake builds again when a flag changes, and Make and setuptools do not.
  if (const auto makefiles = sources_.makefiles_of(units);
      !makefiles.empty() && BuildRules::folder_of(binary).empty()) {
    products.push_back(examine("the flags of " + name, makefiles, [&](const fs::path& file) {
      return code_flags_in(file, binary, units);
    }));
    if (products[1].behind.empty()) products[1].behind = why_objects_are_behind(units, makefiles);
    products.push_back(examine_list(binary, units, makefiles));
    products[2].name = "the list of sources of " + name;
    products[1].hash = products[2].hash = products[0].hash;
  }
  if (const auto removed = removed_unit_of(binary); !removed.empty())
    products.push_back(holding_removed(binary, removed));
  for (const auto& source : has_submodules(tree_) ? sources : Files{})
    append(products, submodules_behind(source));
  return products;
}

std::vector<Product> ProductAges::built_with(const BuildFlags& flags, const fs::path& file) {
  const auto binary = resolved(file);
  const auto& known = products_in(binary);
  if (std::ranges::count(known, "the flags of " + product_name(binary), &Product::name) == 0)
    return {};
  const Files spec{tree_ / flags.spec};
  return {{.name = "the build command of " + product_name(binary),
           .sources = compile::digest(flags.own),
           .behind = why_behind(binary, spec),
           .hash = known[0].hash,
           .unlike_other_side = flags.unlike_other_side}};
}

const std::vector<Product>& ProductAges::products_in(const fs::path& file) {
  const auto real = resolved(file);
  const auto [known, added] = products_.try_emplace(real);
  std::error_code ignored;
  if (!added || !fs::is_regular_file(real, ignored) || !may_be_product(real)) return known->second;
  if (real.extension() == ".py") {
    known->second = examine_module(real);
  } else if (!sources_.has(real) &&
             (kind_of_source(real.string()) == SourceKind::prebuilt || is_binary_file(real))) {
    known->second = examine_binary(real);
  }
  return known->second;
}

}  // namespace gpubench::pairing
