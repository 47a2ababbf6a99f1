// The definition of the distances and searches as plain loops. The fast code must give the same bits.
#pragma once

#include <vector>

#include "core/corpus.hpp"
#include "core/vectors/search.hpp"

namespace minima::vectors::reference {

double distance(Metric metric, FloatVector a, FloatVector b);

// The result records for the options' goal: pairs by a and then b, neighbours by a and then nearest first. `against`
// may be null.
std::vector<Match> search(const Options& options, const Corpus& corpus, const Corpus* against);

}  // namespace minima::vectors::reference
