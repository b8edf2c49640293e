#include "pairing/used_products.hpp"

#include <algorithm>

#include "pairing/make_flags.hpp"
#include "pairing/shared_settings.hpp"
#include "process/programs.hpp"

namespace gpubench::pairing {
namespace {

/// Each takes one of the user's inotify watches.
constexpr std::size_t most_watched_programs = 512;

/// The files that a built case names, and its program with the libraries that this loads.
Strings linked_files(const Case& bench, const Built& built,
                     std::map<fs::path, std::set<fs::path>>& libraries) {
  const auto named = bench.workload->named_code();
  Strings files(named.begin(), named.end());
  if (!built.server || built.binary.empty()) return files;
  const auto* command = bench.workload->command();
  const auto [known, added] = libraries.try_emplace(built.binary);
  if (added)
    known->second = process::libraries_of(
        built.binary, command != nullptr ? command->environment : decltype(command->environment){});
  files.push_back(built.binary);
  files.insert(files.end(), known->second.begin(), known->second.end());
  return files;
}

/// Leaves the files for which a run may be refused. Our own watch cannot tell who opened one, and a
/// framework imports thousands.
void keep_for_guards(const Task& task, bool is_our_watch, Strings& files) {
  if (task.workload.python) {
    std::erase_if(files, [&](const std::string& file) {
      return !contains(task.watched, file) && !(file.ends_with(".so") && may_be_product(file));
    });
  }
  for (const auto& program : is_our_watch ? task.watched : Strings{}) {
    if (const auto at = std::ranges::find(files, program); at != files.end()) files.erase(at);
  }
}

}  // namespace

ProductAges& UsedProducts::ages_in(const fs::path& tree) {
  return ages_.try_emplace(tree, tree, relocation_).first->second;
}

void UsedProducts::add_products(const fs::path& tree, const Strings& files,
                                std::vector<Product>& products) {
  if (!files.empty()) append(products, ages_in(tree).copies_among(files));
  const bool looks_at_submodules = has_submodules(tree);
  for (const auto& file : files) {
    std::error_code ignored;
    if (may_be_product(file) && fs::is_regular_file(file, ignored))
      append(products, ages_in(tree).products_in(file));
    if (looks_at_submodules) append(products, ages_in(tree).submodules_behind(file));
  }
}

void UsedProducts::add_build_flags(const Key& key, const Strings& files,
                                   std::vector<Product>& products) {
  const auto flags = build_flags_.find(key);
  if (flags == build_flags_.end()) return;
  for (const auto& file : files) {
    if (may_be_product(file))
      append(products, ages_in(trees_.at(key)).built_with(flags->second, file));
  }
}

void UsedProducts::add_pins(const Job& job, std::vector<TaskResult>& results) {
  std::map<std::string, std::string> old_frameworks;
  // A process tells of its folders only once.
  std::map<std::string, Strings> folders;
  Strings old_folders;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& task = job.tasks[i];
    if (task.old_side) old_frameworks[task.id] = results[i].frameworks;
    for (const auto& file : results[i].files_used) {
      if (file.ends_with("-packages"))
        add_unique(task.old_side ? old_folders : folders[task.group], file);
    }
  }
  std::map<std::string, std::vector<Product>> by_group;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& task = job.tasks[i];
    const auto found = trees_.find({task.id, task.old_side});
    if (found == trees_.end() || results[i].frameworks.empty()) continue;
    const auto& tree = found->second;
    const auto& pins = pins_.try_emplace(tree, tree, relocation_).first->second;
    const auto [shared, added] = by_group.try_emplace(task.group);
    if (added) {
      const auto& sources = ages_in(tree).sources();
      shared->second = pins.of_packages(folders[task.group], old_folders, sources);
      if (!relocation_.other.empty())
        append(shared->second, changed_entry_points(sources, relocation_));
    }
    append(results[i].products, pins.of_frameworks(results[i].frameworks, old_frameworks[task.id]));
    append(results[i].products, shared->second);
  }
}

void UsedProducts::after_building(const std::vector<Case*>& cases, std::vector<Built>& built) {
  *this = {};
  std::map<std::string, std::string> old_flags;
  for (const auto* bench : cases) {
    if (bench->relocation.other.empty()) continue;
    relocation_ = bench->relocation;
    old_flags[bench->id] = code_flags_of_command(bench->build);
  }
  std::map<fs::path, std::set<fs::path>> libraries;
  std::map<compile::Inputs, std::vector<Product>> of_inputs;
  std::map<fs::path, std::vector<Product>> of_environment;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& bench = *cases[i];
    if (!bench.relocation.other.empty() || !bench.skip_reason.empty() || bench.undiscovered ||
        !built[i].failure.empty())
      continue;
    // A built-in workload has no folder.
    const auto tree = bench.build_folder.empty() ? fs::path() : work_tree_of(bench.build_folder);
    if (tree.empty()) continue;
    trees_[{bench.id, bench.old_side}] = tree;
    if (!bench.build.empty()) {
      const auto own = code_flags_of_command(bench.build);
      build_flags_[{bench.id, bench.old_side}] = {
          bench.location.file, own, old_flags.contains(bench.id) && old_flags[bench.id] != own};
    }
    const auto linked = linked_files(bench, built[i], libraries);
    add_products(tree, linked, built[i].products);
    add_build_flags({bench.id, bench.old_side}, linked, built[i].products);
    const auto [variables, is_first] = of_environment.try_emplace(tree);
    if (is_first && !relocation_.other.empty())
      variables->second = changed_variables(ages_in(tree).sources(), relocation_);
    append(built[i].products, variables->second);
    // Cases share their lists of headers, which are long.
    for (const auto& inputs : built[i].inputs) {
      const auto [known, added] = of_inputs.try_emplace(inputs);
      if (added) add_products(tree, *inputs, known->second);
      append(built[i].products, known->second);
    }
  }
}

std::vector<TaskResult> UsedProducts::run(Job job, measure::Runner& runner) {
  // Only a watch shows what a script starts, or what a program loads by itself.
  std::set<const Task*> watching;
  for (auto& task : job.tasks) {
    const auto tree = trees_.find({task.id, task.old_side});
    if (tree == trees_.end() || !task.server || task.workload.python ||
        task.kind != TaskKind::time || !watched_groups_.insert(task.group).second)
      continue;
    const auto& programs = ages_in(tree->second).built_programs();
    if (programs.size() > most_watched_programs) continue;
    task.watched = programs;
    watching.insert(&task);
  }
  auto results = runner.run(job);
  add_pins(job, results);
  // A process tells of a file only once, though all its cases may use it.
  std::map<std::string, std::vector<Product>> by_group;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& task = job.tasks[i];
    const auto tree = trees_.find({task.id, task.old_side});
    if (tree == trees_.end()) continue;
    std::vector<Product> own;
    auto& products = task.server ? by_group[task.group] : own;
    add_products(tree->second, results[i].files_used, products);
    add_build_flags(tree->first, results[i].files_used, products);
    append(results[i].products, products);
    keep_for_guards(task, watching.contains(&task), results[i].files_used);
  }
  return results;
}

}  // namespace gpubench::pairing
