// Slice sums on the CPU, around the instruction that adds the differences of 8 bytes into a 64-bit lane. Highway
// includes this once for each instruction set, so it has that library's kind of include guard.
#if defined(MINIMA_SLICE_SUMS) == defined(HWY_TARGET_TOGGLE)
#ifdef MINIMA_SLICE_SUMS
#undef MINIMA_SLICE_SUMS
#else
#define MINIMA_SLICE_SUMS
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/slices/search.hpp"

HWY_BEFORE_NAMESPACE();
namespace minima::slices::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Signed, because a signed minimum is cheaper than an unsigned one before AVX-512.
using Word = std::int64_t;
using Words = hn::ScalableTag<Word>;
using Vector = hn::Vec<Words>;

inline constexpr std::size_t kWordBytes = sizeof(Word);
inline constexpr std::size_t kLanes = hn::MaxLanes(Words());

template <class M>
HWY_INLINE std::uint32_t sum_bytes(const std::uint8_t* a, const std::uint8_t* b, std::size_t size) {
  int sum = 0;
  for (std::size_t i = 0; i < size; ++i) sum += M::difference(a[i], b[i]);
  return static_cast<std::uint32_t>(sum);
}

// For each lane, the sum of the differences of its 8 bytes. Highway 1.0 has no such operation.
template <class V>
HWY_INLINE V lane_differences(L1 /*metric*/, V a, V b) {
#if HWY_TARGET == HWY_SCALAR
  return V(sum_bytes<L1>(reinterpret_cast<const std::uint8_t*>(&a.raw), reinterpret_cast<const std::uint8_t*>(&b.raw),
                         kWordBytes));
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  if constexpr (sizeof a.raw == 64) {
    return V{_mm512_sad_epu8(a.raw, b.raw)};
  } else if constexpr (sizeof a.raw == 32) {
    return V{_mm256_sad_epu8(a.raw, b.raw)};
  } else {
    return V{_mm_sad_epu8(a.raw, b.raw)};
  }
#else
  const hn::Repartition<std::uint8_t, hn::DFromV<V> > bytes;
  const auto x = hn::BitCast(bytes, a);
  const auto y = hn::BitCast(bytes, b);
  return hn::BitCast(hn::DFromV<V>(), hn::SumsOf8(hn::Or(hn::SaturatedSub(x, y), hn::SaturatedSub(y, x))));
#endif
}

template <class V>
HWY_INLINE V lane_differences(Hamming /*metric*/, V a, V b) {
  if constexpr (sizeof a.raw == kWordBytes) {
    return hn::Set(hn::DFromV<V>(), std::popcount(static_cast<std::uint64_t>(hn::GetLane(hn::Xor(a, b)))));
  } else if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL) {  // one instruction, vpopcntq
    const hn::RebindToUnsigned<hn::DFromV<V> > words;
    return hn::BitCast(hn::DFromV<V>(), hn::PopulationCount(hn::BitCast(words, hn::Xor(a, b))));
  } else {  // Highway's count for whole lanes takes twice the instructions
    const hn::Repartition<std::uint8_t, hn::DFromV<V> > bytes;
    return hn::BitCast(hn::DFromV<V>(), hn::SumsOf8(hn::PopulationCount(hn::BitCast(bytes, hn::Xor(a, b)))));
  }
}

// Loads up to 8 bytes, padded with zeros.
HWY_INLINE Word load_word(const std::uint8_t* bytes, std::size_t size = kWordBytes) {
  Word word = 0;
  std::memcpy(&word, bytes, size);
  return word;
}

// Sums the differences from byte `done` on, as far as they fill whole SIMD vectors, and moves `done` past them.
template <class M, class Tag>
HWY_INLINE Word sum_vectors(Tag tag, const std::uint8_t* a, const std::uint8_t* b, std::size_t size,
                            std::size_t& done) {
  const std::size_t stride = hn::Lanes(tag) * kWordBytes;
  auto sums = hn::Zero(tag);
  for (; done + stride <= size; done += stride) {
    sums = hn::Add(sums, lane_differences(M(), hn::LoadU(tag, reinterpret_cast<const Word*>(a + done)),
                                          hn::LoadU(tag, reinterpret_cast<const Word*>(b + done))));
  }
  return hn::GetLane(hn::SumOfLanes(tag, sums));
}

template <class M>
HWY_INLINE std::uint32_t slice_sum(const std::uint8_t* a, const std::uint8_t* b, std::size_t size) {
  std::size_t done = 0;
  Word sum = sum_vectors<M>(Words(), a, b, size, done);
  sum += sum_vectors<M>(hn::CappedTag<Word, 1>(), a, b, size, done);
  return static_cast<std::uint32_t>(sum) + sum_bytes<M>(a + done, b + done, size - done);
}

HWY_INLINE bool is_active(const Options& options, const std::uint8_t* slice, std::uint32_t size_bytes) {
  return options.is_active(
      size_bytes, [&](std::uint32_t count) HWY_ATTR { return slice_sum<L1>(slice + kActivityLag, slice, count); });
}

// Like is_active(), for a vector's consecutive slices in order. It keeps a running sum where they overlap much.
class ActivityWalk {
 public:
  explicit ActivityWalk(const Options& options) : options_(&options) {}

  HWY_INLINE bool is_next_active(const std::uint8_t* slice) {
    const std::size_t shift = options_->slicing.shift_bytes;
    return options_->is_active(options_->slicing.size_bytes, [&](std::uint32_t count) HWY_ATTR {
      const auto changes = [](const std::uint8_t* from, std::size_t size)
                               HWY_ATTR { return slice_sum<L1>(from + kActivityLag, from, size); };
      const bool runs = std::exchange(begun_, true) && 2 * shift < count;
      sum_ =
          runs ? sum_ + changes(slice + count - shift, shift) - changes(slice - shift, shift) : changes(slice, count);
      return sum_;
    });
  }

 private:
  const Options* options_;
  bool begun_ = false;
  std::uint32_t sum_ = 0;
};

}  // namespace minima::slices::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
