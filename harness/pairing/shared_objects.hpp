#pragma once

#include "pairing/origins.hpp"
#include "util/open_watch.hpp"

namespace gpubench::pairing {

/// A `build` may keep its object files in one place for every checkout. The baseline revision then
/// links today's, or leaves its own for today's next build. Make one of these just before the
/// baseline revision's commands run.
class SharedObjects {
 public:
  /// `products` are those of today's files that its cases use, and `run_start` is before their
  /// builds.
  SharedObjects(const Relocation& relocation, Origins& origins, const std::set<fs::path>& products,
                fs::file_time_type run_start);

  /// Notes the objects in what a `build` of the baseline revision has printed.
  void read_output(const std::string& output);

  /// How the baseline revision came by today's objects, as the end of a sentence; empty if it did
  /// not. `changed` are today's changed sources. This reads files of both trees, so ask any other
  /// watch first.
  std::string why_shared(const Strings& changed);

 private:
  /// By name, the baseline revision's versions of a product's sources.
  using Sources = std::map<std::string, Strings>;

  std::map<fs::path, Sources> sources_of(const std::set<fs::path>& products);
  /// Backdates the named objects that the baseline revision wrote outside its tree. Returns one
  /// that today's `build` wrote, if there is any.
  fs::path sort_out_named();
  /// A changed file that the baseline revision would have had to compile, and has not.
  fs::path unread_change(const fs::path& product, const Strings& changed, const Strings& opened);

  Relocation relocation_;
  Origins& origins_;
  fs::file_time_type run_start_;
  fs::file_time_type start_;
  std::map<fs::path, Sources> products_;  ///< Those of today's that the other tree has yet to make.
  OpenWatch watch_;
  std::set<fs::path> named_;
};

/// Makes a file older than any source, so that Make builds it again.
void backdate(const fs::path& file);

}  // namespace gpubench::pairing
