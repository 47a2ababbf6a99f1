#include "core/slices/substrings.hpp"

#include <cstring>

#include "core/bytes.hpp"

namespace minima::slices {

bool Substrings::exist(const Options& options, std::uint32_t most_sum) {
  const std::uint32_t size_bytes = options.slicing.size_bytes;
  return size_bytes <= kMaxJoinedBytes && most_sum < size_bytes * 8 / traits_of(options.metric).unit_bits;
}

Substrings::Substrings(const Options& options, std::uint32_t most_sum)
    : size_bytes_(options.slicing.size_bytes),
      words_(divide_up(size_bytes_, 8U)),
      count_(most_sum + 1),
      masks_(std::size_t{count_} * words_) {
  const std::uint32_t unit_bits = traits_of(options.metric).unit_bits;
  auto* const bytes = reinterpret_cast<std::uint8_t*>(masks_.data());
  for (std::uint32_t bit = 0; bit < size_bytes_ * 8; ++bit) {
    bytes[(bit / unit_bits % count_ * words_ * 8) + (bit / 8)] |= static_cast<std::uint8_t>(1U << (bit % 8));
  }
}

std::uint32_t Substrings::hash(std::uint32_t substring, const std::uint8_t* slice) const {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  const std::uint64_t* mask = &masks_[std::size_t{substring} * words_];
  std::uint64_t hash = 0;
  const auto add = [&](std::uint32_t offset, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, slice + offset, size);
    hash = (hash ^ (word & *mask++)) * kOdd;
    hash ^= hash >> 32;
  };
  std::uint32_t done = 0;
  for (; done + 8 <= size_bytes_; done += 8) add(done, 8);
  if (done < size_bytes_) add(done, size_bytes_ - done);
  return static_cast<std::uint32_t>(hash * kOdd >> 32);
}

}  // namespace minima::slices
