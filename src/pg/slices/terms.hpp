// The arguments and result columns that the slice functions share.
#pragma once

#include <cstdint>

#include "core/slices/search.hpp"
#include "pg/arguments.hpp"
#include "pg/keys/keys.hpp"
#include "pg/rows.hpp"

namespace minima::pg {

inline slices::Slicing slicing_of(const Arguments& arguments) {
  return {.size_bytes = arguments.int_from(1, "size"), .shift_bytes = arguments.int_from(1, "shift")};
}

// Reads the slicing, the options that all slice functions share, and `max_distance` if the function has it.
slices::Options slice_options_of(const Arguments& arguments);

// The options that the arguments of shares_audio stand for.
slices::Options audio_options_of(const Arguments& arguments);
// Whether a fingerprint has a whole slice of those options. If not it matches nothing, and this sends a notice.
bool is_long_enough(Bytes fingerprint, const slices::Options& options);

// A bytea has under 1 GB, so its offsets fit.
inline Value offset_value(std::uint32_t offset) { return static_cast<std::int32_t>(offset); }

// A row of type minima.slice_pair.
inline Row pair_row(const slices::Match& match, const Keys& a, const Keys& b) {
  return {a.at(match.a), b.at(match.b), match.distance, offset_value(match.offset_a), offset_value(match.offset_b)};
}

// A row of type minima.slice_neighbor.
inline Row neighbor_row(const slices::Match& match, std::int32_t rank, const Keys& a, const Keys& b) {
  return {
      a.at(match.a), b.at(match.b), rank, match.distance, offset_value(match.offset_a), offset_value(match.offset_b)};
}

}  // namespace minima::pg
