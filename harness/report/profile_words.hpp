#pragma once

#include "model/results.hpp"

// What the terminal and the HTML page both say of a profile.

namespace gpubench::report {

/// Where one of a profile's programs or cases loses its time.
struct Conclusion {
  std::string id;
  std::string bottleneck;
  std::vector<Finding> fixes;  ///< Largest expected effect first.
};
std::vector<Conclusion> conclusions_of(const Results& run);

/// How busy the GPU was, why it was idle, and how much copies and kernels overlap.
Strings timeline_facts(const TraceSummary& summary);

/// The columns of a listing; each is empty where the engine or the line has nothing to say.
struct LineFigures {
  std::string samples;
  std::string stall;
  std::string executed;
  std::string threads;
  std::string excess;  ///< Sectors or wavefronts against the ideal.
  double worst_excess = 0;
};
LineFigures figures_of(Metrics counts, const Metrics& stalls, double all_samples);
/// "0x01a0  LDG.E R2, [R2]".
std::string instruction_text(const Instruction& instruction);

}  // namespace gpubench::report
