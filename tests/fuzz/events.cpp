#include "diagnose/timeline.hpp"
#include "store/protocol.hpp"
#include "store/trace_file.hpp"
#include "target.hpp"
#include "util/files.hpp"

// What a worker or an injected command writes.
void gpubench::test::fuzz(const std::string& input) {
  if (input.starts_with("{\"pick")) {
    store::parse_probe_result(input);
  } else if (input.starts_with('{')) {
    store::parse_event(input);
  } else {
    static const TemporaryFolder folder;
    write_file(folder.path() / "1.trace", input);
    const auto trace = store::read_trace({folder.path() / "1.trace"});
    diagnose::summarise(trace, diagnose::select_work(trace, {}, 1).groups, 90);
  }
}
