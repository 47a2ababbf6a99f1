#pragma once

#include <cstdint>
#include <vector>

#include "core/range.hpp"
#include "core/slices/search.hpp"
#include "core/slices/substrings.hpp"

namespace minima::slices {

// The join's hash table for one substring: some vectors of b, each a single slice, sorted into buckets by the hash of
// that substring. An *entry* is an index into that order.
class JoinTable {
 public:
  // SIMD loads may read this many words past the last entry.
  static constexpr std::uint32_t kSpareEntries = 32;

  // Leaves out the vectors that are shorter than a slice, or silent (below min_activity).
  void fill(const Search& search, Range vectors, const Substrings& substrings, std::uint32_t substring);

  [[nodiscard]] std::uint32_t substring() const { return substring_; }

  // The entries that may have this hash, in the order of their vectors.
  [[nodiscard]] Range bucket(std::uint32_t hash) const {
    return {.begin = starts_[hash >> shift_], .end = starts_[(hash >> shift_) + 1]};
  }
  [[nodiscard]] const std::uint32_t* vectors() const { return vectors_.data(); }

  // The entries' bytes, transposed: word w of entry e is at words()[w * pitch() + e]. A word has 8 bytes, and an
  // entry's last word is padded with zeros.
  [[nodiscard]] const std::int64_t* words() const { return words_.data(); }
  [[nodiscard]] std::size_t pitch() const { return vectors_.size() + kSpareEntries; }

 private:
  std::uint32_t substring_ = 0;
  std::uint32_t shift_ = 0;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> vectors_;
  std::vector<std::int64_t> words_;
};

// Whether the join takes a vector: it must hold a whole slice, and that slice must reach min_activity.
bool has_active_slice(const Options& options, Bytes vector);

}  // namespace minima::slices
