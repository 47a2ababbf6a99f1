// Corpora with a few close pairs among many far ones, for searches with a limit.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/slices/search.hpp"
#include "support/vectors.hpp"

namespace minima::bench {

struct Library {
  testing::Vectors vectors;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> planted = {};  // pairs that were made close
};

// 269 real fingerprints. This and the next two need the data sets.
Library real_music();

// Stands in for a large real library. A track is 50 pieces of 20 items from random places in the real tracks, each
// piece with one random bit flipped in all its items. Every hundredth track then gets 200 items of an earlier one, each
// with 0 to 3 bits flipped.
Library synthetic_music(std::uint32_t tracks);

// Stands in for a large set of real signals. A vector is 4 pieces of 1,000 bytes. Each piece is a random blend of two
// stretches of real eye movements, with noise from -2 to 2.
testing::Vectors synthetic_signals(std::uint32_t rows);

// Vectors of 4,000 bytes. Every hundredth has a slice of an earlier one, with noise of up to 20 in each byte.
Library random_bytes(std::uint32_t rows, slices::Slicing slicing);

// Every hundredth is an earlier one with up to `most_flips` bits flipped.
Library random_hashes(std::uint32_t rows, std::uint32_t bytes, std::uint32_t most_flips);

// For an answer that no scan could find in reasonable time. It throws unless each pair is what a scan of those two
// vectors finds, no planted pair within the limit is missing, and some rows have the pairs that a scan finds for them.
void check_pairs(const Library& library, const slices::Options& options, const std::vector<slices::Match>& found);

}  // namespace minima::bench
