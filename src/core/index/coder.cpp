// A lane of a SIMD register has one row of a block, and the value's words are broadcast. For one lookup speed is
// limited by memory bandwidth, and for several that share a block by the multiplications.
#include "core/index/coder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "core/index/keys.hpp"
#include "core/vectors/sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/index/coder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minima::index::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vectors::Metric;

using Floats = hn::CappedTag<float, kCodesAtOnce>;
using Integers = hn::RebindToSigned<Floats>;
using Words = hn::Vec<Integers>;
constexpr std::uint32_t kLanes = hn::MaxLanes(Floats());

HWY_INLINE float total(hn::Vec<Floats> lanes) { return hn::GetLane(hn::SumOfLanes(Floats(), lanes)); }

HWY_INLINE Words masked(Words words, std::int32_t mask) { return hn::And(words, hn::Set(Integers(), mask)); }

// Adds to each lane the products of its four unsigned bytes with the four signed ones of `word`. Highway 1.0 has no
// such operation. `IsHalf` says that no unsigned one is over 15.
template <bool IsHalf, class V>
HWY_INLINE V add_products(V sums, V bytes, std::uint32_t word) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  // Highway 1.0 checks the processor for this instruction, but does not enable its intrinsic.
  asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(bytes.raw), "v"(_mm512_set1_epi32(static_cast<int>(word))));
  return sums;
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  const V own = hn::Set(Integers(), static_cast<std::int32_t>(word));
  const auto weighted = [own](auto halves, std::int16_t weight) HWY_ATTR {  // whole bytes would overflow the 16 bits
    const auto weights = hn::Set(hn::Repartition<std::int16_t, hn::DFromV<decltype(halves)>>(), weight);
    if constexpr (sizeof halves.raw == 64) {
      return V{_mm512_madd_epi16(_mm512_maddubs_epi16(halves.raw, own.raw), weights.raw)};
    } else if constexpr (sizeof halves.raw == 32) {
      return V{_mm256_madd_epi16(_mm256_maddubs_epi16(halves.raw, own.raw), weights.raw)};
    } else {
      return V{_mm_madd_epi16(_mm_maddubs_epi16(halves.raw, own.raw), weights.raw)};
    }
  };
  if constexpr (IsHalf) return hn::Add(sums, weighted(bytes, 1));
  const V high = weighted(masked(hn::ShiftRight<4>(bytes), 0x0f0f0f0f), 16);
  return hn::Add(hn::Add(sums, high), weighted(masked(bytes, 0x0f0f0f0f), 1));
#else
  for (int shift = 0; shift < 32; shift += 8) {
    const V own = hn::Set(Integers(), static_cast<std::int8_t>(word >> shift));
    sums = hn::Add(sums, hn::Mul(masked(hn::ShiftRightSame(bytes, shift), 0xff), own));
  }
  return sums;
#endif
}

HWY_INLINE const std::int32_t* words_in(const std::uint8_t* block) {
  return reinterpret_cast<const std::int32_t*>(block + sizeof(BlockTerms));
}

HWY_INLINE void fetch_next(Prefetch& prefetch) {
  __builtin_prefetch(prefetch.first, 0, 2);
  prefetch.first += prefetch.step_bytes;
}

template <class Sum>
using BlockSums = std::array<Sum, kBlockRows>;

// The bytes of one of two consecutive words of a value, for a register of rows.
template <std::uint32_t Bits>
HWY_INLINE Words bytes_at(const std::int32_t* codes, std::size_t word) {
  if constexpr (Bits == 8) return hn::LoadU(Integers(), codes + (word * kBlockRows));
  const Words both = hn::LoadU(Integers(), codes);
  return masked(word == 0 ? both : hn::ShiftRight<4>(both), 0x0f0f0f0f);
}

// Two registers of rows, with two sums for each or with four values, hide the latency of the multiplications.
template <std::uint32_t Bits, std::size_t Count>
HWY_INLINE void sum_products(CodedValue::Some values, const std::uint8_t* block, Prefetch& prefetch,
                             std::array<BlockSums<std::int32_t>, Count>& all) {
  constexpr std::size_t kChains = Count < 4 ? 2 : 1;
  const Integers tag;
  const std::size_t words = values[0]->words.size();
  std::array<const std::uint32_t*, Count> own{};
  for (std::size_t i = 0; i < Count; ++i) own[i] = values[i]->words.data();
  Prefetch ahead = prefetch;
  for (std::uint32_t first = 0; first < kBlockRows; first += 2 * kLanes) {
    const std::int32_t* codes = words_in(block) + first;
    Words sums[2 * Count * kChains];  // NOLINT(*-avoid-c-arrays): these stay in registers
#pragma GCC unroll 8
    for (Words& sum : sums) sum = hn::Zero(tag);
    for (std::size_t word = 0; word < words; word += 2, codes += std::size_t{Bits} / 4 * kBlockRows) {
      for (std::uint32_t line = 0; first == 0 && line < Bits / 2; ++line) fetch_next(ahead);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 4 * Count; ++i) {
        const std::size_t next = i / (2 * Count);
        const std::size_t sum = i % (2 * Count);
        Words& chain = sums[(kChains * sum) + (next % kChains)];
        chain =
            add_products<Bits == 4>(chain, bytes_at<Bits>(codes + (sum % 2 * kLanes), next), own[sum / 2][word + next]);
      }
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 2 * Count; ++i) {
      const Words sum = kChains == 1 ? sums[i] : hn::Add(sums[kChains * i], sums[(kChains * i) + kChains - 1]);
      hn::StoreU(sum, tag, &all[i / 2][first + (i % 2 * kLanes)]);
    }
  }
  prefetch = ahead;
}

template <std::uint32_t Bits>
HWY_INLINE void sum_differences(const CodedValue& value, const std::uint8_t* block, Prefetch& prefetch,
                                std::array<float, kBlockRows>& all) {
  constexpr std::uint32_t kPerWord = 32 / Bits;
  const Floats tag;
  const auto& terms = *reinterpret_cast<const BlockTerms*>(block);
  for (std::uint32_t first = 0; first < kBlockRows; first += kLanes) {
    const auto length = hn::LoadU(tag, &terms.length[first]);
    const auto step = hn::Mul(length, hn::LoadU(tag, &terms.step[first]));
    const std::int32_t* codes = words_in(block) + first;
    auto even = hn::Zero(tag);
    auto odd = even;
    for (std::size_t at = 0; at < value.words.size(); at += kPerWord, codes += kBlockRows) {
      for (int line = 0; first == 0 && line < 2; ++line) fetch_next(prefetch);
      // With its top bit turned over, a code is a signed number.
      const Words word = hn::Xor(hn::LoadU(Integers(), codes),
                                 hn::Set(Integers(), static_cast<std::int32_t>(Bits == 4 ? 0x88888888 : 0x80808080)));
#pragma GCC unroll 8
      for (std::uint32_t i = 0; i < kPerWord; ++i) {
        const auto above = static_cast<int>(32 - Bits - (i % 4 * 8) - (i / 4 * 4));
        const auto code = hn::ConvertTo(tag, hn::ShiftRight<32 - Bits>(hn::ShiftLeftSame(word, above)));
        const auto own = hn::Set(tag, std::bit_cast<float>(value.words[at + i]));
        auto& sum = i % 2 == 0 ? even : odd;
        sum =
            hn::Add(sum, hn::Abs(hn::MulAdd(code, step, hn::MulSub(length, hn::Set(tag, value.center[at + i]), own))));
      }
    }
    hn::StoreU(hn::Add(even, odd), tag, &all[first]);
  }
}

// The compiler makes SIMD code of this loop.
template <Metric M, std::uint32_t Bits, class Sum>
HWY_INLINE void rank_sums(const Probe& probe, const std::uint8_t* block, const BlockSums<Sum>& sums,
                          Ranks& HWY_RESTRICT ranks) {
  const auto& terms = *reinterpret_cast<const BlockTerms*>(block);
  for (std::uint32_t i = 0; i < kBlockRows; ++i) {
    if constexpr (M == Metric::l1) ranks[i] = rank_of(probe.l1_bound(terms.of(i), sums[i]), i);
    if constexpr (M != Metric::l1)
      ranks[i] = rank_of(probe.bound(M, terms.of(i), static_cast<std::uint32_t>(sums[i]), Bits), i);
  }
}

template <Metric M, std::uint32_t Bits, std::size_t Count>
void rank_rows(CodedValue::Some values, const std::uint8_t* blocks, std::uint32_t rows, RankedBlocks* HWY_RESTRICT all,
               Prefetch prefetch) {
  constexpr bool kIsL1 = M == Metric::l1;
  const std::size_t count = divide_up(rows, kBlockRows);
  const auto pitch = static_cast<std::uint32_t>(values[0]->words.size() * (kIsL1 ? 1 : 4));
  const std::size_t block_bytes = BlockLayout{.pitch = pitch, .bits = Bits}.size_bytes();
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): stored to at once
  std::array<std::array<BlockSums<std::conditional_t<kIsL1, float, std::int32_t>>, Count>, kBlocksAtOnce> sums;
  for (std::size_t block = 0; block < count; ++block) {
    const std::uint8_t* const own = blocks + (block * block_bytes);
    for (std::size_t line = 0; line < sizeof(BlockTerms) / kLineBytes; ++line) fetch_next(prefetch);
    if constexpr (kIsL1) {
      Prefetch none;
      for (std::size_t i = 0; i < Count; ++i)
        sum_differences<Bits>(*values[i], own, i == 0 ? prefetch : none, sums[block][i]);
    } else {
      sum_products<Bits>(values, own, prefetch, sums[block]);
    }
  }
  for (std::size_t value = 0; value < Count; ++value) {
    const Probe probe = values[value]->probe;
    RankedBlocks& ranked = all[value];
    for (std::size_t block = 0; block < count; ++block)
      rank_sums<M, Bits>(probe, blocks + (block * block_bytes), sums[block][value], ranked.ranks[block]);
    if (Ranks& last = ranked.ranks[count - 1]; rows % kBlockRows != 0)
      std::fill(last.begin() + (rows % kBlockRows), last.end(), kNoRank);
    for (std::size_t block = 0; block < count; ++block) ranked.lowest[block] = BlockBound::of(ranked.ranks[block]);
  }
}

template <class T>
void scale_components(Bytes vector, double factor, const float* center, float* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < vector.size() / sizeof(T); ++i)
    out[i] = static_cast<float>(element_at<T>(vector.data(), i) * factor) - center[i];
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage)

// Writes the vector's direction less the center, and returns its length.
double direction_of(vectors::FloatVector vector, const float* center, float* out) {
  const double length = std::sqrt(vectors::sums_of(Metric::inner_product, vector, vector).pairs);
  const auto scale = vector.element == Element::float64 ? scale_components<double> : scale_components<float>;
  scale(vector.bytes, length > 0 ? 1 / length : 0, center, out);
  return length;
}

// Writes each code to a byte, as it is stored. The terms' length is left to the caller.
Terms quantise(std::span<const float> offsets, std::uint32_t bits, std::uint8_t* codes) {
  constexpr float kLeastStep = 0x1p-30F;
  constexpr float kBestStepForNormal = 0.35F;  // of 4 bits, in standard deviations
  const Floats tag;
  const auto count = static_cast<float>(offsets.size());
  const auto middle = static_cast<std::int32_t>(1U << (bits - 1));
  auto largest = hn::Zero(tag);
  auto spread = hn::Zero(tag);
  for (std::size_t i = 0; i < offsets.size(); i += kLanes) {
    const auto own = hn::LoadU(tag, &offsets[i]);
    largest = hn::Max(largest, hn::Abs(own));
    spread = hn::MulAdd(own, own, spread);
  }
  float step = hn::GetLane(hn::MaxOfLanes(tag, largest)) / static_cast<float>(middle - 1);
  if (bits == 4) step = std::min(step, kBestStepForNormal * std::sqrt(total(spread) / count));
  step = std::max(step, kLeastStep);

  auto squares = hn::Zero(Integers());
  auto errors = hn::Zero(tag);
  for (std::size_t i = 0; i < offsets.size(); i += kLanes) {
    const auto scaled = hn::Mul(hn::LoadU(tag, &offsets[i]), hn::Set(tag, 1 / step));
    const Words code = hn::Clamp(hn::NearestInt(scaled), hn::Set(Integers(), -middle), hn::Set(Integers(), middle - 1));
    const hn::Rebind<std::uint8_t, Floats> bytes;
    hn::StoreU(hn::DemoteTo(bytes, hn::Add(code, hn::Set(Integers(), middle))), bytes, codes + i);
    const auto error = hn::Sub(scaled, hn::ConvertTo(tag, code));
    squares = hn::Add(squares, hn::Mul(code, code));
    errors = hn::MulAdd(error, error, errors);
  }
  const double error = (step * std::sqrt(double{total(errors)}) * (1 + (count * 0x1p-23))) + (4 * kMargin);
  const double sum = hn::GetLane(hn::SumOfLanes(Integers(), squares));
  return {.length = 0,
          .step = step,
          .squares = static_cast<float>(sum * step * step * (1 - kMargin)),
          .error = offsets.size() <= kMostCodedDimensions ? static_cast<float>(error) : INFINITY};
}

std::array<CodedValue::Ranker, 6> rankers_for(Metric metric) {
  return with_metric(metric, [](auto own) {
    return std::array{&rank_rows<own.value, 4, 1>, &rank_rows<own.value, 4, 2>, &rank_rows<own.value, 4, 4>,
                      &rank_rows<own.value, 8, 1>, &rank_rows<own.value, 8, 2>, &rank_rows<own.value, 8, 4>};
  });
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace minima::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::index {

HWY_EXPORT(direction_of);
HWY_EXPORT(quantise);
HWY_EXPORT(rankers_for);

// Codes some vectors together, since they are projected together.
class Coder::Batch {
 public:
  // For a short coder, `rows` must be a multiple of Axes::kRowsAtOnce.
  Batch(const Coder& coder, std::size_t rows)
      : coder_(&coder),
        lengths_(rows),
        offsets_(rows * coder.center_.size()),
        projections_(rows * coder.axes_.count),
        codes_(coder.pitch()) {}

  // vector_at(i) gives each.
  template <class VectorAt>
  void take(const VectorAt& vector_at) {
    const std::vector<float>& center = coder_->center_;
    for (std::uint32_t i = 0; i < lengths_.size(); ++i)
      lengths_[i] = HWY_DYNAMIC_DISPATCH(direction_of)(vector_at(i), center.data(), &offsets_[i * center.size()]);
    if (coder_->is_short()) coder_->axes_.project(offsets_, projections_);
  }

  // Takes rows from all over the corpus.
  void sample(const Corpus& rows) {
    const auto stride = static_cast<std::uint32_t>(rows.size() / lengths_.size());
    take([&](std::uint32_t i) { return vectors::FloatVector{rows.vector(i * stride), rows.element}; });
  }

  // The directions less the center.
  [[nodiscard]] std::span<const float> offsets() const { return offsets_; }

  // Afterwards word() gives that vector's codes.
  Terms code(std::size_t number, std::uint32_t bits) {
    const std::span<const float> all = coder_->is_short() ? projections_ : offsets_;
    Terms terms =
        HWY_DYNAMIC_DISPATCH(quantise)(all.subspan(number * codes_.size(), codes_.size()), bits, codes_.data());
    const double length = lengths_[number];
    terms.length = length == 0 || (length > 0x1p-48 && length < 0x1p48) ? static_cast<float>(length) : NAN;
    if (coder_->is_short()) terms.error += coder_->axes_.rounding();
    return terms;
  }

  [[nodiscard]] std::uint32_t word(std::size_t number, std::uint32_t bits) const {
    const auto four = [this](std::size_t i) { return element_at<std::uint32_t>(codes_.data(), i); };
    return bits == 8 ? four(number) : four(2 * number) | (four((2 * number) + 1) << 4);
  }

 private:
  const Coder* coder_;
  std::vector<double> lengths_;
  std::vector<float> offsets_;
  std::vector<float> projections_;
  std::vector<std::uint8_t> codes_;
};

// The mean of a few rows would be no better a center than zero.
Coder::Coder(const Corpus& rows)
    : dimensions_(static_cast<std::uint32_t>(rows.length(0) / size_of(rows.element))),
      center_(round_up(dimensions_, kCodesAtOnce)) {
  constexpr std::uint32_t kRows = 256;
  if (rows.size() < kRows) return;
  Batch batch(*this, kRows);
  batch.sample(rows);
  for (std::size_t i = 0; i < batch.offsets().size(); ++i) center_[i % center_.size()] += batch.offsets()[i] / kRows;
}

Steps Coder::shorten(const Corpus& rows, std::shared_ptr<const Coder>& shortened) const {
  constexpr std::uint32_t kMostDimensions = 2048;  // so that a step stays short
  if (rows.size() < kRowsForAxes || pitch() > kMostDimensions) co_return;
  Batch batch(*this, kRowsForAxes);
  batch.sample(rows);
  Coder own = *this;
  co_await find_axes(batch.offsets(), pitch(), own.axes_);
  if (own.is_short()) shortened = std::make_shared<Coder>(std::move(own));
}

// Some rows look up their nearest in a sample. A whole table has nearer ones, and so leaves a far smaller share. Short
// rows and small segments gain little by 4 bits.
bool Coder::suits_four_bits(const Corpus& rows) const {
  constexpr std::uint32_t kSampleRows = 1024;
  constexpr std::uint32_t kLookups = 16;
  constexpr double kMostShareLeft = 0.1;
  if (rows.size() < kSampleRows + kLookups || dimensions_ <= 2 * kCodesAtOnce) return false;
  std::vector<Extent> extents;
  extents.reserve(kSampleRows);
  for (std::uint64_t i = 0; i < kSampleRows; ++i)
    extents.push_back(rows.extents[i * (rows.size() - kLookups) / kSampleRows]);
  const Corpus sample{.bytes = rows.bytes, .extents = extents, .element = rows.element};
  const std::size_t block_bytes = BlockLayout{.pitch = pitch(), .bits = 4}.size_bytes();
  std::vector<std::uint8_t> blocks(kSampleRows / kBlockRows * block_bytes);
  encode(sample, 0, 4, blocks);
  std::ptrdiff_t left = 0;
  for (std::uint32_t row = rows.size() - kLookups; row < rows.size(); ++row) {
    const vectors::FloatVector value{rows.vector(row), rows.element};
    double nearest = 2;
    for (std::uint32_t i = 0; i < kSampleRows; ++i) {
      constexpr auto kCosine = vectors::Metric::cosine;
      nearest = std::fmin(nearest, sums_of(kCosine, value, {sample.vector(i), rows.element}).distance(kCosine));
    }
    const CodedValue coded = code({}, value);
    RankedBlocks ranked{};
    for (std::size_t at = 0; at < blocks.size(); at += block_bytes) {
      coded.rank(4, &blocks[at], kBlockRows, ranked);
      left += std::ranges::count_if(ranked.ranks[0], [nearest](Rank rank) { return bound_in(rank) <= nearest; });
    }
  }
  return static_cast<double>(left) <= kMostShareLeft * kLookups * kSampleRows;
}

// The last block is filled up with its last row.
void Coder::encode(const Corpus& rows, std::size_t first, std::uint32_t bits, WritableBytes blocks) const {
  const BlockLayout layout{.pitch = pitch(), .bits = bits};
  Batch batch(*this, kBlockRows);
  for (std::size_t row = first * kBlockRows; !blocks.empty();
       row += kBlockRows, blocks = blocks.subspan(layout.size_bytes())) {
    batch.take([&](std::uint32_t place) {
      const auto number = static_cast<std::uint32_t>(std::min<std::size_t>(row + place, rows.size() - 1));
      return vectors::FloatVector{rows.vector(number), rows.element};
    });
    BlockTerms& terms = records_in<BlockTerms>(blocks).front();
    std::uint8_t* const words = blocks.data() + sizeof terms;
    for (std::uint32_t place = 0; place < kBlockRows; ++place) {
      const Terms own = batch.code(place, bits);
      terms.length[place] = own.length;
      terms.step[place] = own.step;
      terms.squares[place] = own.squares;
      terms.error[place] = own.error;
      for (std::size_t i = 0; i < layout.words(); ++i)
        set_element(words, (i * kBlockRows) + place, batch.word(i, bits));
    }
  }
}

CodedValue Coder::code(const Question& question, vectors::FloatVector value) const {
  Batch batch(*this, is_short() ? Axes::kRowsAtOnce : 1);
  batch.take([value](std::uint32_t /*number*/) { return value; });
  const Terms terms = batch.code(0, 8);
  const auto count = static_cast<float>(pitch());
  const float rounding = question.is_in_float32 ? static_cast<float>(float32_rounding(dimensions_)) : 0;
  CodedValue coded{
      .probe = {.metric = question.metric,
                .terms = terms,
                .sum_of_codes = 0,
                // A lookup that ends at a radius, and still wants such rows, must open them early.
                .no_cosine = question.keeps_nans && (question.nans_first || question.keys.most < INFINITY) ? -INFINITY
                                                                                                           : INFINITY,
                .shift = question.by_similarity ? 1 + kMargin : 0,
                .rounding = rounding,
                .l1_factor = std::isnan(terms.length) ? NAN : 1 - ((count + 16) * 0x1p-23F) - rounding,
                .root = std::sqrt(count) * (1 + kMargin)},
      .words = std::vector<std::uint32_t>(question.metric == vectors::Metric::l1 ? pitch() : pitch() / 4),
      .center = center_.data(),
      .rankers = HWY_DYNAMIC_DISPATCH(rankers_for)(question.metric)};
  if (question.metric == vectors::Metric::l1) {
    for (std::size_t i = 0; i < value.size(); ++i)
      coded.words[i] = std::bit_cast<std::uint32_t>(std::isnan(terms.length) ? 0 : static_cast<float>(value[i]));
    return coded;
  }
  for (std::size_t i = 0; i < coded.words.size(); ++i) coded.words[i] = batch.word(i, 8) ^ 0x80808080;
  const auto codes = records_in<std::int8_t>(bytes_of<std::uint32_t>(coded.words));
  coded.probe.sum_of_codes = std::accumulate(codes.begin(), codes.end(), 0U);
  return coded;
}

}  // namespace minima::index
#endif
