#include "compile/cache.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "compile/digest.hpp"
#include "core/environment.hpp"
#include "core/error.hpp"
#include "core/quantities.hpp"
#include "process/command.hpp"

// The cache is ROOT/v1/KEY/ENTRY. The key covers what is known before compiling; each entry has a
// manifest of the files that the compiler then read. Entries appear by rename, and never change.

namespace gpubench::compile {
namespace {

constexpr double compile_timeout_ns = 3600 * second;
constexpr auto unused_for = std::chrono::days(30);

double changed_at(const struct stat& status) {
  return static_cast<double>(status.st_ctim.tv_sec) * second +
         static_cast<double>(status.st_ctim.tv_nsec);
}

/// Changes whenever the file does; unlike the modification time, no program can set it back.
std::string stamp_of(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return "absent";
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

/// The same for the same compiler, also in a new container.
std::string compiler_identity(const fs::path& program) {
  struct stat status{};
  ::stat(program.c_str(), &status);
  return fmt::format("{}:{}:{}", fs::weakly_canonical(program).string(), status.st_size,
                     status.st_mtim.tv_sec);
}

std::string key_of(const Unit& unit) {
  Strings parts{unit.input, unit.folder};
  append(parts, unit.command);
  if (unit.command.empty()) return digest_all(parts);
  append(parts, {compiler_identity(unit.command[0]), compiler_identity(find_program("g++"))});
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH",
                               "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    parts.push_back(env(variable));
  }
  return digest_all(parts);
}

/// The files after the colon of a make rule.
Strings prerequisites(std::string_view rule) {
  Strings files{""};
  const auto colon = rule.find(": ");
  for (auto at = colon == std::string_view::npos ? rule.size() : colon + 2; at < rule.size();
       ++at) {
    const char next = at + 1 < rule.size() ? rule[at + 1] : '\n';
    if ((rule[at] == '\\' && (next == ' ' || next == '#')) || (rule[at] == '$' && next == '$')) {
      files.back() += rule[++at];
    } else if (rule[at] == ' ' || rule[at] == '\n' || (rule[at] == '\\' && next == '\n')) {
      files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  std::erase(files, "");
  return files;
}

/// What the linker read, however it was named. It lists each as a line "FILE:", with no escapes.
Strings linked_files(const Unit& unit, const fs::path& work) {
  Strings files;
  for (const auto& line : split(read_if_present(work / link_dependencies_name), '\n')) {
    if (!line.ends_with(':')) continue;
    const auto file = (unit.folder / fs::path(line.substr(0, line.size() - 1))).string();
    if (!file.starts_with(work.string()) && !file.starts_with("/usr/lib/") &&
        !file.starts_with("/lib"))
      add_unique(files, file);
  }
  return files;
}

std::string digest_of_outputs(const fs::path& entry) {
  Strings parts;
  for (const char* name : {product_name, "cubin", "log", "compiler", "linked"})
    parts.push_back(read_if_present(entry / name));
  return digest_all(parts);
}

/// The outputs' digest, then a line "STAMP DIGEST PATH" for each file that was read.
std::string make_manifest(const Unit& unit, const fs::path& work) {
  struct stat began{};
  ::stat((work / unit.input_name).c_str(), &began);
  auto files = prerequisites(read_if_present(work / dependencies_name));
  append(files, linked_files(unit, work));
  std::string manifest = digest_of_outputs(work) + "\n";
  for (const auto& name : files) {
    const auto file = unit.folder / fs::path(name);
    // nvcc also lists the names in #line directives, which are no files.
    if (file.parent_path() == work || (!mentions(name, "/") && !fs::exists(file))) continue;
    const auto line =
        fmt::format("{} {} {}\n", stamp_of(file), digest(read_if_present(file)), file.string());
    // A file saved during the build may not be the one that was compiled.
    struct stat status{};
    const bool settled =
        ::stat(file.c_str(), &status) == 0 && changed_at(status) <= changed_at(began);
    manifest += settled ? line : "changed changed " + file.string() + "\n";
  }
  return manifest + "end";
}

bool is_current(const fs::path& entry) {
  const auto lines = split(read_if_present(entry / "manifest"), '\n');
  if (lines.size() < 2 || lines.back() != "end") return false;
  const auto unchanged = [](const std::string& line) {
    const auto words = split(line, ' ');
    if (words.size() < 3) return false;
    const auto file = line.substr(words[0].size() + words[1].size() + 2);
    return stamp_of(file) == words[0] ||
           (fs::exists(file) && digest(read_if_present(file)) == words[1]);
  };
  return std::all_of(lines.begin() + 1, lines.end() - 1, unchanged) &&
         digest_of_outputs(entry) == lines.front();
}

Product load(const fs::path& entry) {
  Product product{true, read_if_present(entry / "log"), entry / product_name,
                  read_if_present(entry / "compiler"), read_if_present(entry / "linked")};
  const auto separate = read_if_present(entry / "cubin");
  if (!separate.empty()) product.cubin = std::make_shared<Cubin>(read_cubin(separate, product.log));
  return product;
}

/// "nvcc 13.0.88", or the first line of what another compiler says of itself.
std::string compiler_version(const std::string& program) {
  const auto said = process::run({{program, "--version"}}, compile_timeout_ns).output;
  const auto release = said.find(", V");
  return release == std::string::npos ? split(said, '\n')[0]
                                      : "nvcc " + split(said.substr(release + 3), '\n')[0];
}

/// Runs the compiler, and leaves its outputs in the work folder.
Product build(const Unit& unit, const fs::path& work) {
  write_file(work / unit.input_name, unit.input);
  const auto temporaries = work / "temporaries";
  fs::create_directory(temporaries);
  if (unit.command.empty()) {
    write_file(work / product_name, unit.input);
  } else {
    process::Command command{{}, unit.folder, {{"TMPDIR", temporaries}}};
    for (const auto& word : unit.command)
      command.argv.push_back(replace_all(word, work_folder, work.string()));
    const auto done = process::run(command, compile_timeout_ns);
    if (!done.ok())
      return {false, done.output.empty() ? "the compiler ended with " + done.exit.describe()
                                         : done.output};
    write_file(work / "log", done.output);
    Strings linked;
    for (const auto& file : linked_files(unit, work))
      linked.push_back(digest(read_if_present(file)));
    write_file(work / "linked", digest_all(linked));
    write_file(work / "compiler", compiler_version(unit.command[0]));
  }
  if (!contains(unit.command, "-shared")) fs::copy_file(work / product_name, work / "cubin");
  for (const auto& kept : fs::directory_iterator(temporaries)) {
    // The device linker leaves a cubin too, with no kernels in it.
    const bool ours =
        kept.path().extension() == ".cubin" &&
        kept.path().filename().string().starts_with(fs::path(unit.input_name).stem().string());
    if (ours) fs::copy_file(kept, work / "cubin", fs::copy_options::overwrite_existing);
  }
  fs::remove_all(temporaries);
  write_file(work / "manifest", make_manifest(unit, work));
  return {true};
}

void remove_unused(const fs::path& root) {
  std::error_code ignored;
  for (const auto& home : fs::directory_iterator(root, ignored)) {
    for (const auto& entry : fs::directory_iterator(home, ignored)) {
      if (fs::file_time_type::clock::now() - entry.last_write_time(ignored) > unused_for &&
          !ignored)
        fs::remove_all(entry, ignored);
    }
    if (fs::file_time_type::clock::now() - home.last_write_time(ignored) > unused_for && !ignored)
      fs::remove(home, ignored);
  }
}

}  // namespace

Cache::Cache(std::function<void(const std::string&)> on_build)
    : on_build_(std::move(on_build)),
      free_cores_(std::max(1U, std::thread::hardware_concurrency())) {}

const Product& Cache::get(const Unit& unit) {
  const auto key = key_of(unit);
  std::unique_lock lock(mutex_);
  auto& slot = products_[key];
  if (!slot.valid())
    slot = std::async(std::launch::deferred,
                      [this, unit, key] { return fetch(unit, cache_folder() / "v1" / key); });
  const auto product = slot;
  lock.unlock();
  return product.get();
}

Product Cache::fetch(const Unit& unit, const fs::path& home) {
  constexpr std::string_view entry_prefix = "entry-";
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(home, error)) {
    if (!entry.path().filename().string().starts_with(entry_prefix) || !is_current(entry)) continue;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), error);
    return load(entry);
  }

  std::call_once(tidied_, remove_unused, home.parent_path());
  fs::create_directories(home, error);
  if (error)
    throw InputError(fmt::format("cannot make the build cache {}: {}; set GPUBENCH_CACHE",
                                 home.parent_path().string(), error.message()));
  free_cores_.acquire();
  const std::shared_ptr<void> release(nullptr, [this](void*) { free_cores_.release(); });
  if (!unit.command.empty()) {
    const std::lock_guard lock(mutex_);
    on_build_(unit.label);
  }
  const TemporaryFolder work(home);
  if (auto attempt = build(unit, work.path()); !attempt.ok) return attempt;
  const auto entry = home / (std::string(entry_prefix) + work.path().filename().string());
  fs::rename(work.path(), entry);
  return load(entry);
}

}  // namespace gpubench::compile
