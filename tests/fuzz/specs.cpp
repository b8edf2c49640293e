#include "spec/load.hpp"
#include "target.hpp"

// Loading a spec runs nothing.
void gpubench::test::fuzz(const std::string& input) {
  static const TemporaryFolder folder;
  const DeviceInfo device{.cc = 90, .sm_count = 132};
  write_file(folder.path() / "s.toml", input);
  spec::load({{folder.path() / "s.toml"}}, input.size() % 2 == 0 ? &device : nullptr);
}
