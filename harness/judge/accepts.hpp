#pragma once

#include "model/results.hpp"

namespace gpubench::judge {

/// The widest `accept` of a case that its old side has not absorbed, with the slowdown that it
/// still allows; none if there is no old side. An entry that the old side has stays spent when its
/// reason is reworded or its figure lowered, and raising its figure allows only the difference.
std::optional<Override> open_accept(const CaseResult& now, const CaseResult* old);

}  // namespace gpubench::judge
