#include "pairing/pair_guard.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/option_words.hpp"
#include "pairing/binary_names.hpp"
#include "pairing/build_settings.hpp"
#include "pairing/python_sides.hpp"
#include "pairing/shared_objects.hpp"
#include "process/programs.hpp"
#include "util/cpp_text.hpp"
#include "util/environment.hpp"
#include "util/open_watch.hpp"
#include "util/regex.hpp"

namespace gpubench::pairing {
namespace {

[[noreturn]] void refuse_pair(const Case& bench, const char* verb, const fs::path& path,
                              const std::string& why) {
  throw InputError(fmt::format(
      "the baseline revision of {} {} {}, which {}. Each revision needs its own: name it by a path "
      "relative to the spec, or in code by one that starts with {{root}}, and make it with 'build'",
      bench.id, verb, display_path(path), why));
}

void add_paths(const Strings& words, const fs::path& folder, Paths& paths) {
  for (const auto& path : compile::possible_paths(words)) paths.insert(resolved(folder / path));
}

/// The paths in a `build` command, with the variables in it expanded.
Paths paths_in_build(const Case& bench) {
  static const Regex variable(R"(\$\{?(\w+)\}?)");
  const auto moved = bench.relocation.environment();
  Paths paths;
  for (auto line : bench.build) {
    std::string plain;
    for (auto match = variable.search(line); !match.empty(); match = variable.search(line)) {
      const auto& name = match[1];
      const auto at = line.find(match[0]);
      plain += line.substr(0, at) + (name == "PWD"          ? bench.build_folder
                                     : moved.contains(name) ? moved.at(name)
                                                            : env(name));
      line.erase(0, at + match[0].size());
    }
    add_paths(compile::shell_words(plain + line), bench.build_folder, paths);
  }
  return paths;
}

/// The code that a spec names, and the folders in which it is looked for.
Paths named_code(const Case& bench) {
  Paths paths;
  for (const auto& path : bench.workload ? bench.workload->named_code() : std::vector<fs::path>{})
    paths.insert(resolved(path));
  return paths;
}

std::optional<fs::file_time_type> write_time(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? std::optional(fs::last_write_time(file, ignored))
                                            : std::nullopt;
}

/// Deletes the binaries that the other side has just made of today's code. In a folder that is
/// kept, the next run would take them for up to date.
void discard_counterparts(const Paths& products, const Relocation& relocation,
                          fs::file_time_type since) {
  for (const auto& product : products) {
    const auto made = relocation.counterpart(product);
    std::error_code ignored;
    if (write_time(made) >= since && is_below(resolved(made), relocation.other) &&
        is_binary(read_if_present(made)))
      fs::remove(made, ignored);
  }
}

}  // namespace

void PairGuard::before_todays_builds(const Case& old) {
  for (const auto& paths : {named_code(old), paths_in_build(old)}) {
    for (const auto& path : paths) {
      if (!is_below(path, old.relocation.other)) written_at_.try_emplace(path, write_time(path));
    }
  }
}

void PairGuard::after_todays_build(const Case& bench, const Built& built) {
  commands_today_[bench.id] = bench.build;
  const auto named = named_code(bench);
  named_today_.insert(named.begin(), named.end());
  for (const auto& file : used_by(bench, built)) used_today_.try_emplace(file, write_time(file));
}

void PairGuard::before_build(const Case& old) {
  auto& origins = origins_of(old);
  const auto named = named_code(old);
  for (const auto& path : named) require_shareable(old, "would use", path);
  if (!guarded_builds_.insert({old.build_folder, old.build}).second) return;
  refuse_shared_install(old);
  const auto in_build = paths_in_build(old);
  named_in_builds_.insert(in_build.begin(), in_build.end());
  for (const auto& path : in_build) {
    if (is_below(path, old.relocation.other)) continue;
    require_shareable(old, "would build with", path);
    if (const auto folder = origins.build_folder_of(path); folder == path)
      refuse_pair(old, "would build in", path, "is the build folder of the current tree");
  }
  // A script may write anywhere. It is trusted only where the sides look in different places.
  for (const auto& [file, time] : used_today_) {
    if (origins.is_in_todays_tree(resolved(file)) || origins.why_todays(file).empty()) continue;
    const auto leads_to_it = [&, real = resolved(file)](const fs::path& path) {
      return is_below(real, path);
    };
    if (std::ranges::any_of(named, leads_to_it) || std::ranges::none_of(named_today_, leads_to_it))
      refuse_pair(old, "could overwrite", file, origins.why_todays(file));
  }
}

void PairGuard::watch_builds(const Case& old,
                             const std::function<void(const BuildListener&)>& run_builds) {
  auto& origins = origins_of(old);
  const auto changed = origins.changed_sources();
  auto files = origins.possible_products(changed, named_in_builds_);
  append(files, changed);
  Paths products;
  for (const auto& [file, time] : used_today_) {
    if (time && !origins.why_todays(file).empty()) products.insert(file);
  }
  files.insert(files.end(), products.begin(), products.end());
  // Finding what to watch opens files, so the watches start after that.
  SharedObjects objects(old.relocation, origins, products, start_);
  const OpenWatch watch(files);
  run_builds([&](const auto& output) { objects.read_output(output); });
  auto opened = watch.opened();
  origins.forget_differences();
  const auto shared = objects.why_shared(changed);
  if (const auto file = overwritten(); !file.empty()) {
    backdate(file);
    refuse_pair(old, "wrote over", file,
                "the current code uses; empty that build folder and build again");
  }
  std::erase_if(opened, [&](const auto& file) {
    return !products.contains(file) && !contains(changed, file) &&
           !origins.has_todays_content(file);
  });
  if (opened.empty() && shared.empty()) return;
  discard_counterparts(products, old.relocation, start_);
  if (!opened.empty())
    refuse_pair(old, "builds with", opened[0], "belongs to the current revision");
  throw InputError(fmt::format(
      "the baseline revision's 'build' {}. Each revision needs its own object files: keep them "
      "within the checkout, as in a folder beside the Makefile",
      shared));
}

const Strings& PairGuard::changed_files(const Case& old) { return origins_of(old).changed_files(); }

Strings PairGuard::removed_files(const Case& old) { return origins_of(old).removed_files(); }

Strings PairGuard::files_for_programs(const Case& old) {
  // What only today's tree has is shared data, as the other side has its sources compiled in.
  auto files = changed_files(old);
  std::erase_if(files, [&](const auto& file) {
    const auto theirs = old.relocation.counterpart(file);
    return !fs::exists(theirs) || is_same_file(theirs, file);
  });
  return with_bytecode(files);
}

Strings PairGuard::files_for_python(const Case& old) {
  auto files = changed_files(old);
  append(files, origins_of(old).binaries_in_environment());
  for (const auto& folder : package_folders_) append(files, origins_of(old).copies_in(folder));
  return files;
}

const Strings& PairGuard::unbuilt_files(const Case& old) { return origins_of(old).unbuilt_files(); }

void PairGuard::require_built(const Case& old, const std::set<std::string>& loaded_today) {
  for (const auto& file : loaded_today) {
    if (!origins_of(old).is_in_todays_tree(resolved(file))) continue;
    const auto is_it = [&](const auto& unbuilt) { return is_same_file(unbuilt, file); };
    const auto found = std::ranges::find_if(unbuilt_files(old), is_it);
    if (found != unbuilt_files(old).end() && origins_of(old).would_load(*found))
      throw InputError(fmt::format(
          "the current code loads {}, which git ignores and the baseline revision lacks, so that "
          "one could take a slower fallback; make it with 'build'",
          display_path(*found)));
  }
}

void PairGuard::refuse_shared_compilation(const Case& old, const Strings& libraries) {
  fs::path shared;
  for (const auto& file : libraries) {
    if (!is_shared_library(file) || write_time(file) < built_at_ ||
        origins_of(old).why_todays(file).empty())
      continue;
    backdate(file);
    shared = file;
  }
  if (!shared.empty())
    refuse_pair(old, "loads", shared,
                "was compiled during this run, perhaps from that revision's code, so delete it");
}

void PairGuard::after_loading(const Case& old, const Strings& libraries) {
  refuse_shared_compilation(old, libraries);
  for (const auto& opened : libraries) {
    if (opened.ends_with("-packages")) {
      package_folders_.insert(opened);
      continue;
    }
    const std::string file = source_of_bytecode(opened);
    if (origins_of(old).is_installed_copy(file))
      throw InputError(fmt::format(
          "the baseline revision of {} imports {}, which is an installed copy of "
          "this project's package, so both revisions would run the same code; "
          "install the project as editable before the run, or put it on PYTHONPATH with 'env'",
          old.id, display_path(file)));
    if (origins_of(old).is_installed_extension(file))
      throw InputError(fmt::format(
          "the baseline revision of {} imports {}, which was built from the current tree, and "
          "compiled code has changed; let 'build' make the extension modules in the package's "
          "own folder, or compare with a stored baseline",
          old.id, display_path(file)));
    if (const auto archive = origins_of(old).changed_package_of(file); !archive.empty())
      throw InputError(fmt::format(
          "the baseline revision of {} imports {}, which was installed from the current {}; let "
          "'build' make an environment in each revision, or compare with a stored baseline",
          old.id, display_path(file), display_path(archive)));
    // A framework brings thousands of files.
    if (origins_of(old).is_others_package(file)) continue;
    if (origins_of(old).is_copy_of_old_version(file)) old_copies_.insert(file);
    if (origins_of(old).is_archived_copy(file))
      refuse_pair(old, "imports", file, "is in an archive, and differs between the revisions");
    require_shareable(old, "loads", file);
    require_own(old, file);
    if (contains(changed_files(old), file))
      refuse_pair(old, "loads", file, "differs between the revisions");
  }
}

Strings PairGuard::old_versions(const Case& old) {
  Strings files(old_copies_.begin(), old_copies_.end());
  for (const auto& file : changed_files(old)) {
    if (const auto there = old.relocation.counterpart(file); fs::is_regular_file(there))
      files.push_back(there);
  }
  return files;
}

void PairGuard::after_build(const Case& old, const Built& built) {
  for (const auto& file : used_by(old, built)) {
    require_shareable(old, "uses", file);
    require_own(old, file);
  }
  // A build folder may write its libraries elsewhere.
  if (old.build.empty()) return;
  for (const auto& folder : origins_of(old).fresh_build_folders()) compare_settings(old, folder);
}

fs::path PairGuard::overwritten() const {
  const auto found = std::ranges::find_if(
      used_today_, [](const auto& used) { return write_time(used.first) != used.second; });
  return found == used_today_.end() ? fs::path() : found->first;
}

Origins& PairGuard::origins_of(const Case& old) {
  return origins_.try_emplace(old.relocation.other, old.relocation).first->second;
}

Paths PairGuard::used_by(const Case& bench, const Built& built) {
  auto paths = named_code(bench);
  for (const auto& inputs : built.inputs) {
    if (seen_inputs_.emplace(bench.relocation.other, inputs).second)
      paths.insert(inputs->begin(), inputs->end());
  }
  if (!built.binary.empty() &&
      seen_programs_.emplace(bench.relocation.other, built.binary).second) {
    const auto* command = bench.workload->command();
    paths.merge(process::libraries_of(built.binary, command != nullptr
                                                        ? command->environment
                                                        : std::map<std::string, std::string>{}));
  }
  return paths;
}

void PairGuard::require_shareable(const Case& old, const char* verb, const fs::path& path) {
  if (const auto before = written_at_.find(path);
      before != written_at_.end() && before->second != write_time(path) && holds_code(path))
    refuse_pair(old, verb, path, "a 'build' command of this run wrote");
  if (path.filename() == "compile_commands.json" && !is_below(path, old.relocation.other)) {
    if (const auto& changed = origins_of(old).changed_build_file(); !changed.empty())
      refuse_pair(old, verb, path,
                  "has the current flags, although " + display_path(changed) + " has changed");
  }
  if (const auto& why = origins_of(old).why_todays(path); !why.empty())
    refuse_pair(old, verb, path, why);
}

void PairGuard::require_own(const Case& old, const fs::path& file) {
  if (const auto why = origins_of(old).why_left_over(resolved(file)); !why.empty())
    throw InputError(
        fmt::format("the baseline revision of {} uses {}, which {}; empty that build folder and "
                    "build it there",
                    old.id, display_path(file), why));
  if (kind_of_source(file.string()) < SourceKind::prebuilt) return;
  const auto& relocation = old.relocation;
  for (auto at = resolved(file).parent_path(); !old.build.empty() && is_below(at, relocation.other);
       at = at.parent_path()) {
    if (fs::exists(at / "CMakeCache.txt")) compare_settings(old, at);
  }
}

void PairGuard::compare_settings(const Case& old, const fs::path& folder) {
  if (folder != old.relocation.other_build && compared_folders_.insert(folder).second)
    require_same_settings(old, commands_today_[old.id], folder, origins_of(old));
}

std::vector<Built> PairGuard::build(const std::vector<Case*>& cases, const DeviceInfo& device,
                                    bool device_is_absent, const Announce& announce) {
  const auto is_old = [](const Case* bench) {
    return !bench->relocation.other.empty() && bench->skip_reason.empty();
  };
  if (std::ranges::none_of(cases, is_old))
    return build_cases(cases, device, announce, device_is_absent);

  // The other side's `build` commands wait until it is known what today's side is made of.
  std::vector<Case*> first;
  std::vector<Case*> later;

  for (auto* bench : cases) {
    (is_old(bench) && !bench->build.empty() ? later : first).push_back(bench);
    if (is_old(bench)) before_todays_builds(*bench);
  }
  std::map<const Case*, Built> built;
  const auto build_some = [&](const std::vector<Case*>& some, const BuildListener& listener) {
    auto products = build_cases(some, device, announce, device_is_absent, listener);
    for (std::size_t i = 0; i < some.size(); ++i) built[some[i]] = std::move(products[i]);
  };
  build_some(first, {});
  for (const auto* bench : first) {
    if (!is_old(bench)) after_todays_build(*bench, built[bench]);
  }
  for (const auto* bench : later) before_build(*bench);
  if (!later.empty())
    watch_builds(*later[0], [&](const BuildListener& listener) { build_some(later, listener); });
  std::vector<Built> all;
  for (const auto* bench : cases) {
    if (is_old(bench)) after_build(*bench, built[bench]);
    // A process loads only the first of two libraries with one name, and host code may load any.
    const auto& program = built[bench].load.program;
    if (is_old(bench) && program && !program->library.empty())
      built[bench].group += " " + bench->relocation.other.string();
    all.push_back(std::move(built[bench]));
  }
  built_at_ = fs::file_time_type::clock::now();
  return all;
}

}  // namespace gpubench::pairing
