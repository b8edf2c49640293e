#include "pairing/framework_pins.hpp"

#include <fmt/core.h>

#include <set>

#include "util/regex.hpp"

namespace gpubench::pairing {
namespace {

/// `2.1` for `2.1.0+cu121`, as a pin may be written either way.
std::string plain_version(std::string version) {
  version = split(version, '+')[0];
  while (version.ends_with(".0")) version.resize(version.size() - 2);
  return version;
}

/// The versions that the requirements at the top of a tree give a package with `==`.
std::set<std::string> pins_of(const std::string& name, const fs::path& tree) {
  const Regex pin("(?:^|[\\s\"'])" + literal_pattern(name) +
                  R"((?:-cuda\d+x)?(?:\[[\w,-]*\])?\s*==\s*(\d[\w.]*\w)(?![\w.]*\*))");
  std::set<std::string> versions;
  std::error_code ignored;
  for (const auto& folder : {tree, tree / "requirements"}) {
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      const auto& file = entry.path();
      if (file.filename() != "pyproject.toml" &&
          !glob_match("requirements*.txt", file.lexically_relative(tree).string()) &&
          (folder == tree || file.extension() != ".txt"))
        continue;
      for (const auto& line : split(read_if_present(file), '\n')) {
        if (const auto match = pin.search(split(line.substr(0, 500), '#')[0]); !match.empty())
          versions.insert(plain_version(match[1]));
      }
    }
  }
  return versions;
}

}  // namespace

std::vector<Product> pinned_frameworks(const fs::path& tree, const Relocation& relocation,
                                       const std::string& frameworks,
                                       const std::string& of_other_side) {
  std::vector<Product> products;
  for (const auto& each : split(frameworks, ',')) {
    const auto words = split(trim(each), ' ');
    const auto pins = words.size() == 2 ? pins_of(words[0], tree) : std::set<std::string>{};
    if (pins.empty()) continue;
    const auto version = plain_version(words[1]);
    Product product{"the pin of " + words[0], join({pins.begin(), pins.end()}, " or ")};
    const auto theirs =
        relocation.other.empty() ? pins : pins_of(words[0], relocation.counterpart(tree));
    // A runner may have a version of its own, whatever the project asks of its users.
    product.unlike_other_side = !theirs.empty() &&
                                pins.contains(version) != theirs.contains(version) &&
                                mentions(of_other_side + ",", trim(each) + ",");
    if (product.unlike_other_side) {
      product.behind =
          fmt::format("the pin of {} has changed, and both revisions ran {}", words[0], words[1]);
    } else if (!pins.contains(version)) {
      product.behind =
          fmt::format("{} is pinned to {}, and {} ran", words[0], product.sources, words[1]);
      product.hash = version;
    }
    products.push_back(std::move(product));
  }
  return products;
}

}  // namespace gpubench::pairing
