#pragma once

#include "spec/load.hpp"

namespace gpubench::baseline {

/// Keeps one shard of the cases, and notes it in the selection. With `by_cost` the shards are
/// balanced by what the stored baselines say each case costs; else they get equally many.
void keep_shard(spec::Specs& specs, Shard shard, bool by_cost);

}  // namespace gpubench::baseline
