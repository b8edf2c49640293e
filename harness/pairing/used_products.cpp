#include "pairing/used_products.hpp"

#include <algorithm>

#include "process/programs.hpp"
#include "util/cpp_text.hpp"

namespace gpubench::pairing {
namespace {

/// Each takes one of the user's inotify watches.
constexpr std::size_t most_watched_programs = 512;

/// The files that a built case names or links, and the libraries that its program loads.
std::vector<fs::path> linked_files(const Case& bench, const Built& built,
                                   std::map<fs::path, std::set<fs::path>>& libraries) {
  auto files = bench.workload->named_code();
  for (const auto& inputs : built.inputs) {
    std::ranges::copy_if(*inputs, std::back_inserter(files), [](const std::string& file) {
      return file.ends_with(".a") || file.ends_with(".o") || mentions(file, ".so");
    });
  }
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

ProductAges* UsedProducts::ages_of(const Case& bench) {
  const auto tree = work_tree_of(bench.build_folder);
  return tree.empty() ? nullptr : &ages_.try_emplace(tree, tree, relocation_).first->second;
}

void UsedProducts::add_products(const Case& bench, const fs::path& file,
                                std::vector<Product>& products) {
  std::error_code ignored;
  if (!may_be_product(file) || !fs::is_regular_file(file, ignored)) return;
  if (auto* ages = ages_of(bench)) append(products, ages->products_in(file));
}

void UsedProducts::after_building(const std::vector<Case*>& cases, std::vector<Built>& built) {
  *this = {};
  for (const auto* bench : cases) {
    if (!bench->relocation.other.empty()) relocation_ = bench->relocation;
  }
  std::map<fs::path, std::set<fs::path>> libraries;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& bench = *cases[i];
    if (!bench.relocation.other.empty() || !bench.skip_reason.empty() || bench.undiscovered ||
        !built[i].failure.empty())
      continue;
    todays_cases_[{bench.id, bench.old_side}] = &bench;
    for (const auto& file : linked_files(bench, built[i], libraries))
      add_products(bench, file, built[i].products);
  }
}

std::vector<TaskResult> UsedProducts::run(Job job, measure::Runner& runner) {
  // Only a watch shows what a script starts, or what a program loads by itself.
  std::set<const Task*> watching;
  for (auto& task : job.tasks) {
    const auto bench = todays_cases_.find({task.id, task.old_side});
    if (bench == todays_cases_.end() || !task.server || task.workload.python ||
        task.kind != TaskKind::time || !watched_groups_.insert(task.group).second)
      continue;
    auto* ages = ages_of(*bench->second);
    if (ages == nullptr || ages->built_programs().size() > most_watched_programs) continue;
    task.watched = ages->built_programs();
    watching.insert(&task);
  }
  auto results = runner.run(job);
  // A process tells of a file only once, though all its cases may use it.
  std::map<std::string, std::vector<Product>> by_group;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& task = job.tasks[i];
    const auto bench = todays_cases_.find({task.id, task.old_side});
    if (bench == todays_cases_.end()) continue;
    auto& products = task.server ? by_group[task.group] : results[i].products;
    for (const auto& file : results[i].files_used) add_products(*bench->second, file, products);
    results[i].products = products;
    keep_for_guards(task, watching.contains(&task), results[i].files_used);
  }
  return results;
}

}  // namespace gpubench::pairing
