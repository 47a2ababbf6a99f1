// The definition of a slice search as plain loops. The fast code must give the same bits.
#pragma once

#include <vector>

#include "core/bytes.hpp"
#include "core/corpus.hpp"
#include "core/slices/search.hpp"
#include "core/slices/slicing.hpp"

namespace minima::slices::reference {

// The match's indexes are both 0.
Match closest_slices(Bytes a, Bytes b, Slicing slicing);

// Every pair within max_distance, by a and then b. Parts are ignored. `against` may be null.
std::vector<Match> pairs(const Options& options, const Corpus& corpus, const Corpus* against);

// The k nearest of each vector among `pairs`, by a and then nearest first.
std::vector<Match> neighbors(std::vector<Match> pairs, std::uint32_t k, bool within_one_corpus);

}  // namespace minima::slices::reference
