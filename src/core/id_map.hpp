#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>

namespace minima {

// The table takes a hash's low bits, and ids may differ in their high bits alone.
struct ScatterId {
  std::size_t operator()(std::int64_t id) const {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    auto bits = static_cast<std::uint64_t>(id) * kGoldenRatio;
    bits = (bits ^ (bits >> 32)) * kGoldenRatio;
    return bits ^ (bits >> 32);
  }
};

// From users' ids to numbers of our own.
using IdMap = tsl::robin_map<std::int64_t, std::uint32_t, ScatterId>;

// With the smaller table that it has beside it while it grows.
inline std::uint64_t bytes_of_map(const IdMap& map) {
  return map.bucket_count() * (sizeof(IdMap::value_type) + 8) * 3 / 2;
}

}  // namespace minima
