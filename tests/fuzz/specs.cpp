#include "kinds/registry.hpp"
#include "spec/load.hpp"
#include "target.hpp"

// Loading a spec runs nothing.
void gpubench::test::fuzz(const std::string& input) {
  static const TemporaryFolder folder;
  const DeviceInfo device{.cc = 90, .sm_count = 132};
  write_file(folder.path() / "s.toml", input);
  spec::load({.paths = {folder.path() / "s.toml"}, .kinds = kinds::all_kinds()},
             input.size() % 2 == 0 ? &device : nullptr);
}
