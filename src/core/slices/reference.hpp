// The definition of a slice search as plain loops. The fast code must give the same bits.
#pragma once

#include <optional>
#include <vector>

#include "core/bytes.hpp"
#include "core/corpus.hpp"
#include "core/groups.hpp"
#include "core/slices/search.hpp"
#include "core/slices/slicing.hpp"

namespace minima::slices::reference {

// The match's indexes are both 0. It has no threshold.
std::optional<Match> closest_slices(Bytes a, Bytes b, const Options& options);

// In the order that they are taken. Their indexes are 0.
std::vector<Overlap> overlaps(Bytes a, Bytes b, const Options& options);

// Every pair within max_distance, by a and then b. Parts are ignored. `against` may be null.
std::vector<Match> pairs(const Options& options, const Corpus& corpus, const Corpus* against);

// The k nearest of each vector among `pairs`, by a and then nearest first.
std::vector<Match> neighbors(std::vector<Match> pairs, std::uint32_t k, bool within_one_corpus);

// The vectors that `pairs` connect, in their order.
std::vector<Member> groups(const std::vector<Match>& pairs);

}  // namespace minima::slices::reference
