#include "pairing/product_ages.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "compile/digest.hpp"
#include "pairing/binary_names.hpp"
#include "pairing/origins.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"
#include "util/folder_search.hpp"
#include "util/regex.hpp"
#include "workload/build_rules.hpp"

namespace gpubench::pairing {
namespace {

fs::file_time_type file_time(std::int64_t seconds, std::int64_t ns = 0) {
  return std::chrono::file_clock::from_sys(
             std::chrono::sys_seconds(std::chrono::seconds(seconds))) +
         std::chrono::nanoseconds(ns);
}

/// A package or a reproducible build gives its files earlier dates, so the inode's counts too.
fs::file_time_type written_at(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return fs::file_time_type::max();
  return std::max(file_time(status.st_mtim.tv_sec, status.st_mtim.tv_nsec),
                  file_time(status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
}

/// The flags in a makefile that decide the machine code, each with the variable that gets it, and
/// the variables that they use.
std::string code_flags_in(const fs::path& makefile) {
  static const Regex assignment(R"(^\s*(?:export\s+|override\s+)?(\w+)\s*[:+?]?=)");
  static const Regex flag(
      R"(^(?:\w+[:+?]?=)?(-(?:O\w*|G|D\w.*|f[a-z].{3,}|m[a-z].{2,}|-?(?:arch|gencode|use_fast_math|maxrregcount).*))$)");
  std::set<std::string> found;
  std::multimap<std::string, std::string> values;
  for (auto line : split(replace_all(read_if_present(makefile), "\\\n", " "), '\n')) {
    line = trim(split(line, '#')[0]);
    const auto assigned = assignment.search(line);
    const auto variable = assigned.empty() ? "" : assigned[1];
    if (!variable.empty()) values.emplace(variable, line);
    std::ranges::replace_if(line, [](char c) { return mentions("\t\"',[]", {&c, 1}); }, ' ');
    for (const auto& word : split(line, ' ')) {
      if (const auto match = flag.search(word); !match.empty())
        found.insert(variable + " " + match[1]);
    }
  }
  const auto flags = join({found.begin(), found.end()}, "\n");
  Strings all{flags};
  for (const auto& [variable, line] : values) {
    if (mentions(flags, "(" + variable + ")") || mentions(flags, "{" + variable + "}"))
      all.push_back(line);
  }
  return join(all, "\n");
}

bool is_shared_library(const fs::path& file) {
  return mentions(file.filename().string() + ".", ".so.");
}

}  // namespace

bool may_be_product(const fs::path& file) {
  const auto kind = kind_of_source(file.string());
  if (kind < SourceKind::prebuilt) return false;
  const auto text = file.string();
  // Of a package in an environment, only the top and the extension modules can be the tree's.
  if (const auto at = text.rfind("-packages/"); at != std::string::npos) {
    const auto depth = std::count(text.begin() + static_cast<std::ptrdiff_t>(at), text.end(), '/');
    if (file.extension() == ".py") return depth == (file.filename() == "__init__.py" ? 2 : 1);
    return !file.filename().string().starts_with("lib") || depth <= 2;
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
    if (is_hidden(entry) || name == "CMakeFiles" || has_third_party_part(name) ||
        ::access(entry.c_str(), R_OK | X_OK) != 0 || fs::is_symlink(entry))
      return true;
    if (fs::is_directory(entry)) return is_python_environment(entry);
    if (fs::is_regular_file(entry) && !sources_.has(entry)) programs_->push_back(entry);
    return true;
  });
  return *programs_;
}

fs::file_time_type ProductAges::arrival_of(const fs::path& source, bool in_this_checkout) {
  if (!history_) history_ = process::history_of(tree_);
  const auto saved = fs::last_write_time(source);
  if (std::ranges::any_of(history_->edited, [&](const auto& at) { return is_below(source, at); }))
    return saved;
  // A fresh checkout dates all files anew, and may meet a build of its commit from elsewhere.
  const auto seconds = in_this_checkout ? history_->checked_out : history_->committed;
  return std::min(saved, file_time(seconds + 1));
}

fs::path ProductAges::newer_source(const fs::path& binary, const Files& sources) {
  // These tools go by content, and leave an output alone if its objects come out the same.
  if (mentions(binary.string(), "/bazel-out/") || fs::exists(tree_ / ".sconsign.dblite")) return {};
  const auto first_after = [&](fs::file_time_type written) {
    const auto found = std::ranges::find_if(sources, [&](const fs::path& source) {
      std::error_code ignored;
      return fs::last_write_time(source, ignored) > written &&
             arrival_of(source, is_below(binary, tree_)) > written;
    });
    return found == sources.end() ? fs::path() : *found;
  };
  auto source = first_after(written_at(binary));
  // So does `copy_if_different`.
  const auto is_fresh_twin = [&](const fs::path& other) {
    return other.filename() == binary.filename() && first_after(written_at(other)).empty() &&
           read_if_present(other) == read_if_present(binary);
  };
  return source.empty() || std::ranges::any_of(built_programs(), is_fresh_twin) ? fs::path()
                                                                                : source;
}

Product ProductAges::describe(std::string name, const Files& sources, Reader read) const {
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

std::vector<Product> ProductAges::examine_binary(const fs::path& binary) {
  // A JIT compiler's cache goes by content, so its dates say nothing.
  if (is_below(binary, resolved(cache_folder())) ||
      mentions(lower(binary.parent_path().lexically_relative(tree_).string()), "cache"))
    return {};
  const auto units = sources_.units_of(binary);
  if (units.empty()) return {};
  const auto examine = [&](const std::string& name, const Files& sources, Reader read) {
    auto product = describe(name, sources, read);
    if (const auto source = newer_source(binary, sources); !source.empty())
      product.behind =
          fmt::format("{} is older than {}", display_path(binary), display_path(source));
    return product;
  };
  const auto name = is_shared_library(binary) ? split(binary.filename().string(), '.')[0]
                                              : binary.filename().string();
  std::vector products{examine(name, sources_.with_includes(units), read_if_present)};
  if (!products[0].behind.empty()) products[0].hash = compile::digest(read_if_present(binary));
  // CMake builds again when a flag changes, and Make and setuptools do not.
  if (const auto makefiles = sources_.makefiles_of(units);
      !makefiles.empty() && BuildRules::folder_of(binary).empty()) {
    products.push_back(examine("the flags of " + name, makefiles, code_flags_in));
    products[1].hash = products[0].hash;
  }
  return products;
}

std::vector<Product> ProductAges::examine_module(const fs::path& module) {
  const auto copy = module.filename() == "__init__.py" ? module.parent_path() : module;
  if (fs::exists(copy.parent_path() / "__init__.py")) return {};
  const auto original = sources_.original_of(copy);
  if (original.empty()) return {};
  const auto modules = sources_.modules_in(original);
  auto product = describe(copy.filename(), modules, read_if_present);
  Strings installed;
  for (const auto& source : modules) {
    const auto twin = copy.parent_path() / source.lexically_relative(original.parent_path());
    if (fs::exists(twin) &&
        installed.emplace_back(read_if_present(twin)) != read_if_present(source))
      product.behind = fmt::format("{} differs from {}", display_path(twin), display_path(source));
  }
  if (!product.behind.empty()) product.hash = compile::digest_all(installed);
  return {product};
}

const std::vector<Product>& ProductAges::products_in(const fs::path& file) {
  const auto real = resolved(file);
  const auto [known, added] = products_.try_emplace(real);
  std::error_code ignored;
  if (!added || !fs::is_regular_file(real, ignored) || sources_.has(real) || !may_be_product(real))
    return known->second;
  if (real.extension() == ".py") {
    known->second = examine_module(real);
  } else if (kind_of_source(real.string()) == SourceKind::prebuilt || is_binary_file(real)) {
    known->second = examine_binary(real);
  }
  return known->second;
}

}  // namespace gpubench::pairing
