#include "pairing/shared_objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "compile/option_words.hpp"
#include "pairing/binary_names.hpp"
#include "util/cpp_text.hpp"
#include "util/folder_search.hpp"

namespace gpubench::pairing {
namespace {

/// A time that lies after that of each file written so far, and before that of each later one.
/// Files get theirs from a clock that is up to a tick behind.
fs::file_time_type between_writes() {
  const auto now = fs::file_time_type::clock::now();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return now;
}

bool holds_objects(const fs::path& tree) {
  return !search_folder(tree, ".o", [](const fs::path& entry) {
            return is_hidden(entry) || fs::is_symlink(entry);
          }).empty();
}

template <class Products>
Strings all_sources(const Products& products) {
  std::set<std::string> all;
  for (const auto& [product, sources] : products) {
    for (const auto& [name, files] : sources) all.insert(files.begin(), files.end());
  }
  return {all.begin(), all.end()};
}

}  // namespace

SharedObjects::SharedObjects(const Relocation& relocation, Origins& origins,
                             const std::set<fs::path>& products, fs::file_time_type run_start)
    : relocation_(relocation),
      origins_(origins),
      run_start_(run_start),
      start_(between_writes()),
      products_(sources_of(products)),
      watch_(all_sources(products_)) {}

std::map<fs::path, SharedObjects::Sources> SharedObjects::sources_of(
    const std::set<fs::path>& products) {
  std::map<fs::path, Sources> found;
  for (const auto& product : products) {
    const auto theirs = relocation_.counterpart(product);
    if (theirs.empty() || fs::exists(theirs)) continue;
    const auto bytes = read_if_present(product);
    for (const auto& name : is_binary(bytes) ? source_names_in(bytes) : std::set<std::string>{}) {
      for (const auto& source : origins_.sources_named(name)) {
        if (const auto old = relocation_.counterpart(source); fs::is_regular_file(old))
          found[product][name].push_back(old);
      }
    }
  }
  // A tree that has been built before need not read its sources again.
  if (!found.empty() && holds_objects(relocation_.other)) found.clear();
  return found;
}

/// A relative path is left out, since a recursive make does not say where it starts.
void SharedObjects::read_output(const std::string& output) {
  for (const auto& line : split(output, '\n')) {
    for (const fs::path path : compile::possible_paths(compile::shell_words(line))) {
      if (path.is_absolute() && (path.extension() == ".o" || path.extension() == ".a"))
        named_.insert(resolved(path));
    }
  }
}

fs::path SharedObjects::sort_out_named() {
  fs::path todays;
  for (const auto& object : named_) {
    std::error_code missing;
    const auto written = fs::last_write_time(object, missing);
    if (missing || written < run_start_ || origins_.why_todays(object).empty()) continue;
    if (written > start_) {
      backdate(object);
    } else {
      todays = object;
    }
  }
  return todays;
}

fs::path SharedObjects::unread_change(const fs::path& product, const Strings& changed,
                                      const Strings& opened) {
  const auto& sources = products_.at(product);
  const auto is_read = [&](const Sources::value_type& source) {
    return std::ranges::find_first_of(source.second, opened) != source.second.end();
  };
  // A third party's code within the product may have a file of the same name.
  const auto is_in_product = [&](const fs::path& file) {
    const auto defined = defined_functions(read_if_present(file));
    return std::ranges::any_of(global_functions(product),
                               [&](const auto& name) { return defined.contains(name); });
  };
  const bool is_any_read = std::ranges::any_of(sources, is_read);
  for (const fs::path file : changed) {
    const auto source = sources.find(file.filename());
    // Any source may include a changed file that is not compiled by itself.
    if (is_any_read ? source != sources.end() && !is_read(*source) && is_in_product(file)
                    : kind_of_source(file.string()) < SourceKind::prebuilt)
      return file;
  }
  return {};
}

std::string SharedObjects::why_shared(const Strings& changed) {
  const auto opened = watch_.opened();
  if (const auto object = sort_out_named(); !object.empty())
    return "uses " + display_path(object) + ", which the current one has written";
  // A command that prints nothing shows in what it has made, and in what it has not read.
  for (const auto& [product, sources] : products_) {
    if (read_if_present(product) != read_if_present(relocation_.counterpart(product))) continue;
    if (const auto file = unread_change(product, changed, opened); !file.empty())
      return fmt::format(
          "gave the same {} as the current one without compiling, although {} has changed",
          product.filename().string(), display_path(file));
  }
  return {};
}

void backdate(const fs::path& file) {
  std::error_code ignored;
  fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::years(30), ignored);
}

}  // namespace gpubench::pairing
