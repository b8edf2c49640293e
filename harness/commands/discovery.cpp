#include "commands/discovery.hpp"

#include <algorithm>

#include "measure/discovery.hpp"
#include "pairing/guarded_runner.hpp"

namespace gpubench::commands {

ListedParts list_parts(const spec::Options& options, const measure::DeviceChoice& choice,
                       measure::Progress& progress) {
  if (auto specs = spec::load(options, nullptr);
      std::ranges::none_of(specs.cases(), &Case::undiscovered))
    return {};
  measure::Workers workers({choice.selector}, progress);
  auto specs = spec::load(options, &workers.device());
  auto parts =
      measure::discover(specs.cases(), pairing::GuardedRunner(workers, progress).resources(), false)
          .now;
  workers.finish();
  std::erase_if(parts, [&](const auto& bench) {
    const bool failed = bench.second.back().name.empty();
    if (failed)
      progress.note(bench.first + " cannot name its cases on " + workers.device().name +
                    ", so its baselines do; `gpubench run` says why");
    return failed;
  });
  return {std::move(parts), workers.device().key};
}

}  // namespace gpubench::commands
