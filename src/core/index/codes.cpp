#include "core/index/codes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/stepwise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/index/codes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minima::index::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vectors::Metric;

using Floats = hn::CappedTag<float, kCodesAtOnce>;
using Integers = hn::RebindToSigned<Floats>;
using CodeLanes = hn::Rebind<std::int8_t, Floats>;
constexpr std::uint32_t kLanes = hn::MaxLanes(Floats());

HWY_INLINE float total(hn::Vec<Floats> lanes) { return hn::GetLane(hn::SumOfLanes(Floats(), lanes)); }

template <Metric M>
BlockBound bound_block(const Probe& probe, const std::int8_t* codes, const CodeTerms* terms, Range rows) {
  constexpr std::size_t kAheadBytes = 2048;
  const Floats tag;
  std::array<float, kBlockRows> sums{};
  for (std::uint32_t number = rows.begin; number < rows.end; ++number) {
    const CodeTerms& row = terms[number];
    auto sum = hn::Zero(tag);
    for (std::uint32_t i = 0; i < probe.pitch; i += kLanes, codes += kLanes) {
      __builtin_prefetch(codes + kAheadBytes);
      const auto code = hn::ConvertTo(tag, hn::PromoteTo(Integers(), hn::LoadU(CodeLanes(), codes)));
      const auto own = hn::LoadU(tag, probe.components + i);
      if constexpr (M == Metric::l2 || M == Metric::l1) {
        const auto difference = hn::NegMulAdd(code, hn::Set(tag, row.scale), own);
        sum = M == Metric::l2 ? hn::MulAdd(difference, difference, sum) : hn::Add(hn::Abs(difference), sum);
      } else {
        sum = hn::MulAdd(code, own, sum);
      }
    }
    sums[number - rows.begin] = total(sum);
  }
  return BlockBound::of(rows, [&](std::uint32_t row) { return probe.bound(terms[row], sums[row - rows.begin]); });
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage)
CodeTerms encode(std::span<const float> row, std::int8_t* codes) {
  constexpr float kLargestCode = 127;
  constexpr double kRoundingOfOne = 0x1p-14;  // four roundings of a number below 128
  const Floats tag;
  auto largest = hn::Zero(tag);
  for (std::size_t i = 0; i < row.size(); i += kLanes) largest = hn::Max(largest, hn::Abs(hn::LoadU(tag, &row[i])));
  const float scale =
      std::max(hn::GetLane(hn::MaxOfLanes(tag, largest)) / kLargestCode, std::numeric_limits<float>::min());
  auto squares = hn::Zero(tag);
  auto error_squares = hn::Zero(tag);
  auto error_sizes = hn::Zero(tag);
  for (std::size_t i = 0; i < row.size(); i += kLanes) {
    const auto scaled = hn::Mul(hn::LoadU(tag, &row[i]), hn::Set(tag, 1 / scale));
    const auto code = hn::NearestInt(scaled);
    hn::StoreU(hn::DemoteTo(CodeLanes(), code), CodeLanes(), codes + i);
    const auto error = hn::Sub(scaled, hn::ConvertTo(tag, code));
    squares = hn::MulAdd(scaled, scaled, squares);
    error_squares = hn::MulAdd(error, error, error_squares);
    error_sizes = hn::Add(hn::Abs(error), error_sizes);
  }
  const auto count = static_cast<double>(row.size());
  const double growth = 1 + (2 * rounding_for(static_cast<std::uint32_t>(row.size())));
  return {
      .scale = scale,
      .length = std::sqrt(total(squares)),
      .error_l2 = static_cast<float>(growth * (std::sqrt(total(error_squares)) + (std::sqrt(count) * kRoundingOfOne))),
      .error_l1 = static_cast<float>(growth * (total(error_sizes) + (count * kRoundingOfOne)))};
}

BlockBound bound_rows(const Probe& probe, const std::int8_t* codes, const CodeTerms* terms, Range rows) {
  return with_metric(probe.metric, [](auto metric) { return &bound_block<metric.value>; })(probe, codes, terms, rows);
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace minima::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::index {

HWY_EXPORT(encode);
HWY_EXPORT(bound_rows);

namespace {

std::uint32_t pitch_of(std::size_t size_bytes) {
  return round_up(static_cast<std::uint32_t>(size_bytes / sizeof(float)), kCodesAtOnce);
}

}  // namespace

Codes::Codes(const Values& values)
    : Resident(Device::cpu),
      values_(values),
      pitch_(values.rows.empty() ? kCodesAtOnce : pitch_of(values.corpus.length(0))),
      codes_(values.rows.size() * pitch_),
      terms_(values.rows.size()) {
  set_size(codes().size_bytes() + terms().size_bytes());
}

Steps Codes::build(Workers& workers) {
  const Range all{.begin = 0, .end = values_.corpus.size()};
  const std::uint32_t rows_per_task = divide_up(1U << 18, pitch_);
  const auto encode_some = [&](std::size_t task) {
    std::vector<float> filled(pitch_);
    const Range rows = all.piece(static_cast<std::uint32_t>(task) * rows_per_task, rows_per_task);
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      if (pitch_of(values_.corpus.length(row)) != pitch_) throw Input::malformed();
      std::memcpy(filled.data(), values_.corpus.data(row), values_.corpus.length(row) / sizeof(float) * sizeof(float));
      terms_[row] = HWY_DYNAMIC_DISPATCH(encode)(filled, &codes_[std::size_t{row} * pitch_]);
    }
  };
  co_await codes_.touch_all(workers);
  co_await tasks_in_steps(workers, divide_up(all.end, rows_per_task), encode_some);
}

BlockBound Codes::bound(const Probe& probe, Range rows) const {
  return HWY_DYNAMIC_DISPATCH(bound_rows)(probe, &codes_[std::size_t{rows.begin} * pitch_], terms().data(), rows);
}

Probe probe_for(const Question& question, Bytes value, std::vector<float>& components) {
  const vectors::Metric metric = question.metric;
  components.assign(pitch_of(value.size()), 0);
  std::memcpy(components.data(), value.data(), value.size());
  int exponent = 0;
  if (metric == vectors::Metric::cosine || metric == vectors::Metric::inner_product) {
    std::frexp(std::ranges::max(components, {}, [](float component) { return std::abs(component); }), &exponent);
  }
  double squares = 0;
  for (float& component : components) {
    component = std::ldexp(component, -exponent);
    squares += double{component} * component;
  }
  const auto pitch = static_cast<std::uint32_t>(components.size());
  return {.metric = metric,
          .pitch = pitch,
          .components = components.data(),
          .scale = std::ldexp(1.0, exponent),
          .length = std::sqrt(squares),
          .rounding = rounding_for(pitch),
          .null_distance = question.null_distance()};
}

}  // namespace minima::index
#endif
