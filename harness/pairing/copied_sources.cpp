// The part of `ProductAges` that holds copies of the tree's sources against the sources.

#include <fmt/core.h>

#include <algorithm>

#include "compile/compilers.hpp"
#include "compile/digest.hpp"
#include "pairing/cmake_settings.hpp"
#include "pairing/origins.hpp"
#include "pairing/product_ages.hpp"
#include "process/checkout.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"
#include "util/folder_search.hpp"
#include "workload/build_rules.hpp"

namespace gpubench::pairing {
namespace {

std::string differing(const fs::path& copy, const fs::path& source) {
  return fmt::format("{} differs from {}", display_path(copy), display_path(source));
}

/// A spec may name another checkout on purpose. A search path that leads there is left over.
bool is_searched(const fs::path& checkout) {
  auto paths = env("PYTHONPATH");
  for (const char* name : compile::search_path_variables) paths += ":" + env(name);
  return std::ranges::any_of(split(paths, ':'), [&](const std::string& path) {
    return path.starts_with('/') && is_below(resolved(path), checkout);
  });
}

}  // namespace

fs::path top_module_of(const fs::path& file) {
  const auto top = file.filename() == "__init__.py" ? file.parent_path() : file;
  std::error_code ignored;
  return fs::exists(top.parent_path() / "__init__.py", ignored) ? fs::path() : top;
}

fs::path ProductAges::removed_module_of(const fs::path& copy, const fs::path& original) {
  for (const auto& [module, unusual] : search_folder(copy, ".py")) {
    auto source = original / module.lexically_relative(copy);
    if (!fs::exists(source) && !mentions(lower(module.filename().string()), "version") &&
        contains(lately_removed(), source))
      return source;
  }
  return {};
}

fs::path ProductAges::original_of_module(const fs::path& copy) {
  const auto place = place_in_packages(copy);
  auto original = sources_.original_of(place.empty() ? copy.filename() : place);
  if (!original.empty() || place.empty()) return original;
  // With any other layout, the install itself must say that it came from this tree.
  const auto [known, added] = installed_.try_emplace(packages_of(copy));
  if (added) known->second = installed_from(tree_, known->first);
  return contains(known->second, (place / "__init__.py").string()) ? sources_.package_like(copy)
                                                                   : fs::path();
}

Product ProductAges::examine_file_list(const fs::path& module, const fs::path& original,
                                       const Files& files) {
  const auto copy = module.parent_path();
  Strings names;
  Files lacking;
  for (const auto& file : files) {
    const auto name = file.lexically_relative(original);
    if (name.extension() == ".md" || name.extension() == ".rst" || mentions(name.string(), "test"))
      continue;
    names.push_back(name);
    if (!fs::exists(copy / name)) lacking.insert(file);
  }
  Product product{"the list of files of " + copy.filename().string(), compile::digest_all(names)};
  if (const auto added = first_newer(module, lacking); !added.empty())
    product.behind = fmt::format("{} lacks {}", display_path(copy), display_path(added));
  return product;
}

std::vector<Product> ProductAges::examine_module(const fs::path& module) {
  const auto copy = top_module_of(module);
  const auto original = copy.empty() ? copy : original_of_module(copy);
  // A package that is imported from the tree counts too, as another machine may install it.
  if (original.empty() || original == module) return {};
  const auto modules = sources_.files_in(original);
  std::vector products{describe(copy.filename(), modules, read_if_present)};
  Strings installed;
  for (const auto& source : modules) {
    const auto twin = copy == module ? copy : copy / source.lexically_relative(original);
    if (fs::exists(twin) &&
        installed.emplace_back(read_if_present(twin)) != read_if_present(source))
      products[0].behind = differing(twin, source);
  }
  if (!products[0].behind.empty()) products[0].hash = compile::digest_all(installed);
  if (copy == module) return products;
  if (const auto removed = copy == original ? fs::path() : removed_module_of(copy, original);
      !removed.empty())
    products.push_back(holding_removed(copy, removed));
  products.push_back(examine_file_list(module, original, modules));
  products.back().hash = products[0].hash;
  return products;
}

fs::path ProductAges::other_checkout_of(const fs::path& file) {
  const auto checkout = work_tree_of(file.parent_path());
  if (checkout.empty() || checkout == tree_) return {};
  const auto [shares, added] = shares_history_.try_emplace(checkout);
  if (added) {
    const auto head = process::find_commit(checkout, "HEAD");
    shares->second = !head.empty() && !process::find_commit(tree_, head).empty();
  }
  return shares->second ? checkout : fs::path();
}

std::string ProductAges::why_of_other_checkout(const fs::path& binary, const Files& sources) {
  const auto checkout = other_checkout_of(binary);
  if (checkout.empty() || has_third_party_part(binary.lexically_relative(checkout))) return {};
  // A worktree may lie within the main checkout, and have its build folder beside it.
  if (const auto folder = BuildRules::folder_of(binary);
      !folder.empty() && work_tree_of(cmake_source_of(folder)) == tree_)
    return {};
  for (const auto& source : sources) {
    const auto twin = checkout / source.lexically_relative(tree_);
    if (fs::exists(twin) && read_if_present(twin) != read_if_present(source))
      return fmt::format("{} is of another checkout, where {}", display_path(binary),
                         differing(twin, source));
  }
  return {};
}

std::vector<Product> ProductAges::copies_among(const Strings& files) {
  // By other checkout, or by none if they are installed: each source and its copy.
  std::map<fs::path, std::map<fs::path, fs::path>> found;
  for (const fs::path file : files) {
    if (sources_.named(file.filename()).empty() ||
        (kind_of_source(file.string()) >= SourceKind::prebuilt && file.extension() != ".py"))
      continue;
    const auto copy = resolved(file);
    if (sources_.has(copy) || is_of_the_system(copy) ||
        has_third_party_part(copy.lexically_relative(tree_)))
      continue;
    const auto checkout = other_checkout_of(copy);
    const auto source = checkout.empty() ? sources_.header_installed_as(copy)
                                         : tree_ / copy.lexically_relative(checkout);
    if (sources_.has(source)) found[checkout][source] = copy;
  }
  std::vector<Product> products;
  for (const auto& [checkout, copies] : found) {
    Files originals;
    Strings contents;
    std::string behind;
    for (const auto& [source, copy] : copies) {
      originals.insert(source);
      // An install may fill in a header, which then differs however new it is.
      if (contents.emplace_back(read_if_present(copy)) != read_if_present(source) &&
          (!checkout.empty() ||
           (!first_newer(copy, {source}).empty() && is_version_of(copy, source))))
        behind = differing(copy, source);
    }
    auto product = describe("the copy of " + originals.begin()->lexically_relative(tree_).string(),
                            originals, read_if_present);
    product.behind = behind;
    if (!behind.empty()) product.hash = compile::digest_all(contents);
    // A baseline that was made in that other checkout knows of no copy.
    if (relocation_.other.empty() && !checkout.empty())
      product.unlike_other_side = is_searched(checkout);
    products.push_back(std::move(product));
  }
  return products;
}

}  // namespace gpubench::pairing
