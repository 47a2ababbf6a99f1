#include "pg/digest.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static_assert(XXH_VERSION_NUMBER >= 800, "XXH3's values are fixed from version 0.8 on");

namespace minima::pg {

void RowDigest::add(std::uint64_t key, Bytes bytes) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), key);
  sums_[0] += hash.high64;
  sums_[1] += hash.low64;
}

std::uint64_t RowDigest::key_of(std::uint64_t key, Bytes bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), key);
}

std::string RowDigest::text() const { return fmt::format("{:016x}{:016x}", sums_[0], sums_[1]); }

}  // namespace minima::pg
