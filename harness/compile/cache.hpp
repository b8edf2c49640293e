#pragma once

#include <atomic>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <semaphore>

#include "compile/cubin.hpp"
#include "core/files.hpp"

namespace gpubench::compile {

/// Stands, in a unit's command, for the folder that it is built in.
inline constexpr const char* work_folder = "@WORK@";
inline constexpr const char* product_name = "product";
inline constexpr const char* dependencies_name = "product.d";

inline constexpr const char* link_dependencies_name = "link.d";

/// One run of a compiler.
struct Unit {
  std::string label;       ///< For the progress line.
  std::string input_name;  ///< Written to the work folder first.
  std::string input;
  Strings command;     ///< Makes the product, and may list its dependencies. If empty, the input is
                       ///< the product.
  std::string folder;  ///< Where the command runs.
};

/// What a unit gave.
struct Product {
  bool ok = false;
  std::string log;  ///< As the compiler wrote it.
  fs::path file;
  std::string compiler;
  std::string linked;  ///< The hash of the libraries that went into it, but for the system's.
  std::shared_ptr<const Cubin> cubin;  ///< The device code, if there is any.
};

/// Builds units, unless the source, every header, the flags and the compiler are as they were.
/// Threads may share one, and processes may share its folder.
class Cache {
 public:
  /// `on_build` hears of each unit that is really compiled, from one thread at a time.
  explicit Cache(std::function<void(const std::string&)> on_build);

  const Product& get(const Unit& unit);

 private:
  Product fetch(const Unit& unit, const fs::path& home);

  std::function<void(const std::string&)> on_build_;
  std::mutex mutex_;
  std::map<std::string, std::shared_future<Product>> products_;
  std::counting_semaphore<> free_cores_;
  std::once_flag tidied_;
};

}  // namespace gpubench::compile
