#include "pairing/pins.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pairing/assigned_pairs.hpp"
#include "pairing/origins.hpp"

namespace gpubench::pairing {
namespace {

/// `2.1` for `2.1.0+cu121`, as a pin may be written either way.
std::string plain_version(std::string version) {
  version = split(version, '+')[0];
  while (version.ends_with(".0")) version.resize(version.size() - 2);
  return version;
}

std::string plain_package(const std::string& name) {
  const auto plain = replace_all(replace_all(lower(name), "-", "_"), ".", "_");
  return plain.starts_with("cupy_cuda") ? "cupy" : plain;
}

/// A lock file's text, with each version written as a requirement.
std::string requirements_in(const fs::path& file) {
  const auto text = read_if_present(file);
  return file.extension() == ".lock" ? replace_all(text, "\"\nversion = \"", "==") : text;
}

bool holds_pins(const std::string& name) {
  return std::ranges::any_of(Strings{"pyproject.toml", "uv.lock", "poetry.lock", "pdm.lock",
                                     "requirements*.txt", "constraints*.txt"},
                             [&](const auto& glob) { return glob_match(glob, name); });
}

/// By package, the versions that the files at the top of a tree give it with `==`.
std::map<std::string, std::set<std::string>> pins_in(const fs::path& tree) {
  static const Regex pin(
      R"((?:^|[\s"'])([\w.-]+)(?:\[[\w,-]*\])?\s*==\s*(\d(?:[\w.]*\w)?)(?![\w.]*\*)(.*))");
  std::map<std::string, std::set<std::string>> pins;
  std::error_code ignored;
  for (const auto& folder : {tree, tree / "requirements"}) {
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (!holds_pins(entry.path().lexically_relative(tree))) continue;
      for (const auto& [name, version] : pairs_in(requirements_in(entry), pin, {"=="}))
        pins[plain_package(name)].insert(plain_version(version));
    }
  }
  return pins;
}

/// The first names in the `import` and `from` statements of some files.
std::set<std::string> imports_of(const TrackedSources::Files& files) {
  std::set<std::string> names;
  for (const auto& file : files) {
    for (const auto& line : split(read_if_present(file), '\n')) {
      const auto words = split(replace_all(trim(line), ",", ""), ' ');
      if (words.size() < 2 || (words[0] != "import" && words[0] != "from")) continue;
      for (std::size_t i = 1; i < (words[0] == "from" ? 2 : words.size()); ++i)
        names.insert(split(words[i], '.')[0]);
    }
  }
  names.erase("");
  return names;
}

bool provides_any(const fs::path& dist_info, const std::set<std::string>& modules) {
  return std::ranges::any_of(files_of_package(dist_info), [&](const std::string& file) {
    return modules.contains(file.substr(0, file.find_first_of("/.")));
  });
}

/// A framework has a product of its own, and the others only run or install the code.
bool is_left_out(const std::string& name) {
  return name.starts_with("pytest") ||
         contains(Strings{"torch", "triton", "jax", "cupy", "numba", "numpy", "gpubench",
                          "setuptools", "packaging", "matplotlib", "pandas"},
                  name);
}

}  // namespace

Pins::Pins(const fs::path& tree, const Relocation& relocation)
    : ours_(pins_in(tree)),
      theirs_(relocation.other.empty() ? ours_ : pins_in(relocation.counterpart(tree))) {}

Product Pins::examine(const std::string& name, const std::string& version, bool is_shared) const {
  const auto& pins = ours_.at(name);
  const auto plain = plain_version(version);
  Product product{"the pin of " + name, join({pins.begin(), pins.end()}, " or ")};
  // A runner may have a version of its own, whatever the project asks of its users.
  product.unlike_other_side = is_shared && theirs_.contains(name) &&
                              pins.contains(plain) != theirs_.at(name).contains(plain);
  if (product.unlike_other_side) {
    product.behind =
        fmt::format("the pin of {} has changed, and both revisions ran {}", name, version);
  } else if (!pins.contains(plain)) {
    product.behind = fmt::format("{} is pinned to {}, and {} ran", name, product.sources, version);
    product.hash = plain;
  }
  return product;
}

std::vector<Product> Pins::of_frameworks(const std::string& frameworks,
                                         const std::string& of_other_side) const {
  std::vector<Product> products;
  for (const auto& each : split(frameworks, ',')) {
    if (const auto words = split(trim(each), ' '); words.size() == 2 && ours_.contains(words[0]))
      products.push_back(
          examine(words[0], words[1], mentions(of_other_side + ",", trim(each) + ",")));
  }
  return products;
}

std::vector<Product> Pins::of_packages(const Strings& folders, const Strings& of_other_side,
                                       const TrackedSources& sources) const {
  if (ours_.empty()) return {};
  std::error_code ignored;
  std::map<std::string, std::vector<fs::path>> installs;
  for (const auto& folder : folders) {
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.path().extension() == ".dist-info")
        installs[plain_package(split(entry.path().stem().string(), '-')[0])].push_back(entry);
    }
  }
  std::optional<std::set<std::string>> imports;
  std::vector<Product> products;
  for (const auto& [name, entries] : installs) {
    const auto& entry = entries[0];
    // Of several installs, it is not known which is imported. The project's own is checked by its
    // files.
    if (entries.size() > 1 || !ours_.contains(name) || is_left_out(name) ||
        fs::exists(entry / "direct_url.json"))
      continue;
    if (!imports) imports = imports_of(sources.own_files("*.py"));
    if (provides_any(entry, *imports))
      products.push_back(examine(name, split(entry.stem().string(), '-').back(),
                                 contains(of_other_side, entry.parent_path().string())));
  }
  return products;
}

}  // namespace gpubench::pairing
