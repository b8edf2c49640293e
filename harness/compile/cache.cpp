#include "compile/cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <numeric>
#include <thread>

#include "compile/manifest.hpp"
#include "process/command.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/quantities.hpp"

// The cache is ROOT/v1/KEY/ENTRY. The key covers what is known before compiling; each entry has a
// manifest of the files that the compiler then read. Entries appear by rename, and never change.

namespace gpubench::compile {
namespace {

constexpr double compile_timeout_ns = 3600 * second;
constexpr auto unused_for = std::chrono::days(30);

constexpr std::string_view entry_prefix = "entry-";

/// Ends a step of `for_each`. It is no `std::exception`, so that no handler of faults takes it for
/// one.
struct NotBuiltYet {};

fs::path home_of(const std::string& key) { return cache_folder() / "v1" / key; }

Product load(const fs::path& entry) {
  Product product{true, read_if_present(entry / "log"), entry / product_name,
                  read_if_present(entry / "compiler"), read_if_present(entry / "linked")};
  product.inputs = std::make_shared<const Strings>(inputs_of(entry));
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
  for (const auto& [name, bytes] : unit.more_inputs) write_file(work / name, bytes);
  const auto temporaries = work / "temporaries";
  fs::create_directory(temporaries);
  if (unit.command.empty()) {
    write_file(work / product_name, unit.input);
  } else {
    process::Command command{{}, unit.folder, unit.environment};
    command.environment["TMPDIR"] = temporaries;
    for (const auto& word : unit.command)
      command.argv.push_back(replace_all(word, work_folder, work.string()));
    const auto done = process::run(command, compile_timeout_ns);
    if (!done.ok())
      return {false, done.output.empty() ? "the compiler ended with " + done.exit.describe()
                                         : done.output};
    write_file(work / "log", unit.earlier_log + done.output);
    write_file(work / "linked", digest_of_libraries(unit, work));
    write_file(work / "compiler", compiler_version(unit.command[0]));
  }
  if (!unit.is_host_code) fs::copy_file(work / product_name, work / "cubin");
  for (const auto& kept : fs::directory_iterator(temporaries)) {
    // The device linker leaves a cubin too, with no kernels in it.
    const bool ours =
        kept.path().extension() == ".cubin" &&
        kept.path().filename().string().starts_with(fs::path(unit.input_name).stem().string());
    if (ours) fs::copy_file(kept, work / "cubin", fs::copy_options::overwrite_existing);
  }
  fs::remove_all(temporaries);
  write_manifest(unit, work);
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

std::optional<Product> find_built(const fs::path& home) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(home, ignored)) {
    if (!entry.path().filename().string().starts_with(entry_prefix) || !is_current(entry)) continue;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
    return load(entry);
  }
  return std::nullopt;
}

Product build_entry(const Unit& unit, const fs::path& home) {
  std::error_code error;
  fs::create_directories(home, error);
  if (error)
    throw InputError(fmt::format("cannot make the build cache {}: {}; set GPUBENCH_CACHE",
                                 home.parent_path().string(), error.message()));
  const TemporaryFolder work(home);
  try {
    if (auto attempt = build(unit, work.path()); !attempt.ok) return attempt;
    const auto entry = home / (std::string(entry_prefix) + work.path().filename().string());
    fs::rename(work.path(), entry);
    return load(entry);
  } catch (const Error& fault) {
    if (fault.code() == ExitCode::bad_input) throw;
    return {false, fault.what()};
  }
}

}  // namespace

std::string Unit::variable(const std::string& name) const {
  return environment.contains(name) ? environment.at(name) : env(name);
}

const Product& Cache::get(const Unit& unit) {
  const auto key = keys_.key_of(unit);
  if (!products_.contains(key) && !wanted_keys_.contains(key)) {
    if (auto found = find_built(home_of(key))) {
      products_[key] = std::move(*found);
    } else {
      wanted_keys_.insert(key);
      wanted_.emplace_back(key, unit).second.more_inputs[steps_name] = keys_.steps_of(unit);
    }
  }
  if (!products_.contains(key)) {
    if (deferring_) throw NotBuiltYet{};
    build_wanted();
  }
  const auto& product = products_.at(key);
  if (product.inputs) inputs_.insert(product.inputs);
  return product;
}

bool Cache::has(const Unit& unit) {
  const auto key = keys_.key_of(unit);
  if (products_.contains(key)) return products_.at(key).ok;
  auto found = find_built(home_of(key));
  if (found) products_[key] = std::move(*found);
  return found.has_value();
}

void Cache::for_each(std::size_t count, const std::function<void(std::size_t)>& step) {
  std::vector<std::size_t> open(count);
  std::iota(open.begin(), open.end(), 0);
  deferring_ = true;
  while (!open.empty()) {
    std::erase_if(open, [&](std::size_t index) {
      try {
        inputs_.clear();
        step(index);
        return true;
      } catch (const NotBuiltYet&) {
        return false;
      }
    });
    build_wanted();
  }
  deferring_ = false;
}

void Cache::build_wanted() {
  if (wanted_.empty()) return;
  remove_unused(home_of("").parent_path());
  const auto units = std::exchange(wanted_, {});
  wanted_keys_.clear();
  std::mutex mutex;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (auto index = next++; index < units.size(); index = next++) {
      const auto& [key, unit] = units[index];
      if (const std::lock_guard lock(mutex); !unit.command.empty()) on_build_(unit.label);
      auto product = build_entry(unit, home_of(key));
      const std::lock_guard lock(mutex);
      products_[key] = std::move(product);
    }
  };
  std::vector<std::future<void>> helpers;
  // Where no thread can be had, this policy leaves the work to the others.
  while (helpers.size() + 1 <
         std::min<std::size_t>(units.size(), std::thread::hardware_concurrency()))
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work));
  work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace gpubench::compile
