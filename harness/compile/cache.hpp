#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "compile/cache_key.hpp"
#include "compile/cubin.hpp"
#include "util/files.hpp"

namespace gpubench::compile {

/// Stands, in a unit's command, for the folder that it is built in.
inline constexpr const char* work_folder = "@WORK@";
inline constexpr const char* product_name = "product";
inline constexpr const char* dependencies_name = "product.d";

inline constexpr const char* link_dependencies_name = "link.d";
/// What the compiler says that it runs, with the flags that a wrapper adds.
inline constexpr const char* steps_name = "steps";

/// One run of a compiler.
struct Unit {
  std::string label;       ///< For the progress line.
  std::string input_name;  ///< Written to the work folder first.
  std::string input;
  Strings command;     ///< Makes the product, and may list its dependencies. If empty, the input is
                       ///< the product.
  std::string folder;  ///< Where the command runs.
  bool is_host_code = false;  ///< The product is a library or a program, and no cubin.
  std::map<std::string, std::string> more_inputs;  ///< By their names in the work folder.
  std::string earlier_log;                         ///< What the assembler said of those.
  std::map<std::string, std::string> environment;  ///< Where its variables differ from ours.

  /// The value of an environment variable for the command.
  std::string variable(const std::string& name) const;
};

/// The files that a build read. Many cases share one list.
using Inputs = std::shared_ptr<const Strings>;

/// What a unit gave.
struct Product {
  bool ok = false;
  std::string log;  ///< As the compiler wrote it.
  fs::path file;
  std::string compiler;
  std::string linked;  ///< The hash of the libraries that went into it, but for the system's.
  std::shared_ptr<const Cubin> cubin;  ///< The device code, if there is any.
  Inputs inputs;
};

/// Builds units, unless the source, every header, the flags and the compiler are as they were.
/// Processes may share its folder.
class Cache {
 public:
  /// `on_build` hears of each unit that is really compiled, from one thread at a time.
  explicit Cache(std::function<void(const std::string&)> on_build)
      : on_build_(std::move(on_build)) {}

  const Product& get(const Unit& unit);
  /// Whether `get` would give a good product without building it.
  bool has(const Unit& unit);

  /// Runs a step for each index, with the units that the steps need built side by side. A step is
  /// abandoned where it asks for a unit that is not built yet, and is started again later.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& step);

  /// What went into the products that were asked for since the last call.
  std::set<Inputs> take_inputs() { return std::exchange(inputs_, {}); }

 private:
  void build_wanted();

  std::function<void(const std::string&)> on_build_;
  CacheKeys keys_;
  std::map<std::string, Product> products_;
  std::vector<std::pair<std::string, Unit>> wanted_;
  std::set<std::string> wanted_keys_;
  std::set<Inputs> inputs_;
  bool deferring_ = false;
};

}  // namespace gpubench::compile
