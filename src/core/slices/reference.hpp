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

// The closest slices of two vectors, whatever max_distance is. The match's `a` and `b` are 0.
std::optional<Match> closest_slices(Bytes a, Bytes b, const Options& options);

// The overlaps of two vectors, in the order in which they are chosen. Their `a` and `b` are 0.
std::vector<Overlap> overlaps(Bytes a, Bytes b, const Options& options);

// Every pair within max_distance, by a and then b. Parts are ignored. `against` may be null.
std::vector<Match> pairs(const Options& options, const Corpus& corpus, const Corpus* against);

// The k nearest of each vector among `pairs`, by a and then nearest first.
std::vector<Match> neighbors(std::vector<Match> pairs, std::uint32_t k, bool within_one_corpus);

// The vectors that occur in `pairs`, by ascending index, each with its connected component.
std::vector<Member> groups(const std::vector<Match>& pairs);

}  // namespace minima::slices::reference
