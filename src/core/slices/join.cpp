#include "core/slices/join.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "core/bytes.hpp"
#include "core/slices/methods.hpp"

namespace minima::slices {

bool has_active_slice(const Options& options, Bytes vector) {
  return vector.size() >= options.slicing.size_bytes &&
         (options.min_activity == 0 || simd::is_active(options, vector.data()));
}

// A counting sort into about as many buckets as there are vectors.
void JoinTable::fill(const Search& search, Range vectors, const Substrings& substrings, std::uint32_t substring) {
  const auto bits = static_cast<std::uint32_t>(std::bit_width(vectors.size()));
  substring_ = substring;
  shift_ = 32 - bits;
  const std::uint32_t no_bucket = 1U << bits;
  std::vector<std::uint32_t> buckets(vectors.size());
  starts_.assign(no_bucket + 3, 0);
  for (std::uint32_t i = 0; i < vectors.size(); ++i) {
    const Bytes vector = search.b.vector(vectors.begin + i);
    buckets[i] =
        has_active_slice(search.options, vector) ? substrings.hash(substring, vector.data()) >> shift_ : no_bucket;
    ++starts_[buckets[i] + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

  // Bucket i now starts at starts_[i + 1]. Filling the bucket advances that element to the start of bucket i + 1, which
  // leaves every start at its own index.
  const std::size_t size_bytes = search.options.slicing.size_bytes;
  vectors_.resize(starts_[no_bucket + 1]);
  words_.assign(divide_up<std::size_t>(size_bytes, 8) * pitch(), 0);
  for (std::uint32_t i = 0; i < vectors.size(); ++i) {
    if (buckets[i] == no_bucket) continue;
    const std::uint32_t entry = starts_[buckets[i] + 1]++;
    vectors_[entry] = vectors.begin + i;
    const std::uint8_t* const bytes = search.b.data(vectors.begin + i);
    std::int64_t* word = &words_[entry];
    std::size_t done = 0;
    for (; done + 8 <= size_bytes; done += 8, word += pitch()) std::memcpy(word, bytes + done, 8);
    if (done < size_bytes) std::memcpy(word, bytes + done, size_bytes - done);
  }
}

}  // namespace minima::slices
