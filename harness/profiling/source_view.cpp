#include "profiling/source_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "profiling/gathered.hpp"

namespace gpubench::profiling {
namespace {

/// Some hundred thousand samples.
constexpr double sampled_ns = 2 * millisecond;
constexpr double most_sampled_launches = 50;

/// Runs a probe over some kernels; returns why it gave nothing, or else an empty string.
std::string gather(tracer::Injector& injector, const Injection& request,
                   std::span<Gathered> kernels) {
  std::string why = "CUPTI returned no data for the kernels' instructions";
  bool any = false;
  try {
    for (const auto& probed : injector.probe(request)) {
      if (probed.fault) why = probed.fault->message;
      if (probed.instructions.empty()) continue;
      append(kernels[probed.pick].instructions, probed.instructions);
      if (!probed.cubin.empty()) kernels[probed.pick].cubin = injector.folder() / probed.cubin;
      any = true;
    }
  } catch (const Error& error) {
    why = error.what();
  }
  return any ? "" : why;
}

}  // namespace

void add_listings(tracer::Injector& injector, const std::vector<KernelGroup>& kernels,
                  std::int64_t repeats, Profile& profile, Strings& notes,
                  measure::Progress& progress) {
  std::vector<Gathered> all;
  Injection sampling{Injection::Mode::pc};
  for (const auto& kernel : kernels) {
    if (std::ranges::count(sampling.picks, kernel.symbol, &Pick::symbol) > 0) continue;
    if (kernel.ordinals.empty()) {
      notes.push_back(kernel.launch.kernel + " has no listing, as only graphs launch it");
      continue;
    }
    all.push_back({&kernel});
    const double wanted =
        std::ceil(sampled_ns * static_cast<double>(kernel.count) / std::max(kernel.total_ns, 1.0));
    sampling.picks.push_back(
        pick_of(kernel, kernel.ordinals[0],
                std::min(kernel.count * repeats,
                         static_cast<std::int64_t>(std::min(wanted, most_sampled_launches)))));
  }
  bool sampled = false;
  bool counted = false;
  if (profile.engine != Engine::sass && !all.empty()) {
    progress.stage("sampling " + count_of(all.size(), "kernel"));
    const auto why = gather(injector, sampling, all);
    sampled = why.empty();
    if (!sampled) notes.push_back("the pc engine could not run: " + why);
  }
  for (std::size_t i = 0; i < all.size() && profile.engine != Engine::pc; ++i) {
    progress.stage("counting the instructions of " + all[i].kernel->launch.kernel.substr(0, 60));
    const auto why = gather(
        injector, {Injection::Mode::sass, {pick_of(*all[i].kernel, all[i].kernel->ordinals[0])}},
        std::span(all).subspan(i, 1));
    counted = counted || why.empty();
    if (!why.empty()) add_unique(notes, "the sass engine could not run: " + why);
  }
  const auto ran = sampled && counted ? Engine::deep
                   : sampled          ? Engine::pc
                   : counted          ? Engine::sass
                                      : Engine::trace;
  if (ran != profile.engine)
    notes.push_back(fmt::format("fell back from {} to {}", name_of(profile.engine), name_of(ran)));
  profile.engine = ran;

  for (const auto& gathered : all) {
    if (!gathered.instructions.empty()) profile.listings.push_back(listing_of(gathered));
  }
}

}  // namespace gpubench::profiling
