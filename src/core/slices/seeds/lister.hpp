#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/slices/block.hpp"
#include "core/slices/seeds/finder.hpp"

namespace minima::slices::seeds {

// Takes a finder through some blocks, and gives `take` the closest match of each pair of vectors that has a seeded one.
// It goes a row at a time, so it holds no more than one row's unfinished pairs. If the index of all columns does not
// fit, it indexes and searches one range of columns after another.
Steps list_matches(Finder& finder, std::vector<Block> blocks, Output& output,
                   std::function<Steps(std::span<const Match>)> take);

}  // namespace minima::slices::seeds
