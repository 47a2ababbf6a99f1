#include "pg/joins/radius.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/index/keys.hpp"
#include "core/inputs/misread.hpp"
#include "core/slices/operation.hpp"
#include "core/vectors/checks.hpp"
#include "core/vectors/operation.hpp"
#include "core/vectors/search.hpp"
#include "core/vectors/sums.hpp"
#include "pg/inputs/byte_types.hpp"
#include "pg/slices/terms.hpp"

namespace minima::pg {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The shape of a float vector is twice its dimensions, plus 1 for float64. That of a hash is its length, and all
// vectors of slices have 0.
constexpr std::uint32_t dimensions_in(std::uint32_t shape) { return shape / 2; }

bool is_of_floats(const Formula& formula) {
  return formula.strategy >= Strategy::cosine && formula.strategy != Strategy::hamming;
}

bool is_of_audio(const Formula& formula) { return std::string_view(formula.name) == "shares_audio"; }

}  // namespace

Comparison radius_in(Expr* clause) {
  if (IsA(clause, FuncExpr)) {
    const Formula formula = formula_in(clause);
    return {.formula = formula.is_condition() ? formula : Formula()};
  }
  for (int side = 0; is_opclause(clause) && side < 2; ++side) {
    if (const Comparison own = comparison_in(clause, side); own.is_radius()) return own;
  }
  return {};
}

// With an invalid option every value is odd, so that the function raises its error if it ever gets a pair.
Radius::Radius(const Comparison& condition, std::span<const NullableDatum> values, Side first_argument)
    : formula_(condition.formula), comparison_(condition.strategy) {
  from_postgres([&] {
    Oid* types = nullptr;
    int count = 0;
    get_func_signature(formula_.function, &types, &count);
    types_ = first_argument == Side::outer ? std::array{types[0], types[1]} : std::array{types[1], types[0]};
    float_type_ = value_type_of(types[0]);
  });
  if (formula_.is_distance()) {
    is_null_ = values.back().isnull;
    number_ = DatumGetFloat8(values.back().value);
  }
  if (formula_.strategy > Strategy::slice_distance) return;
  std::size_t place = 0;
  const Arguments arguments(formula_.function, [&](const Parameter& /*own*/) { return values[place++]; });
  is_null_ |= arguments.lacks_a_value({"a", "b"});
  if (is_null_) return;
  try {
    slices_ = is_of_audio(formula_) ? audio_options_of(arguments) : slice_options_of(arguments);
  } catch (const Error&) {
    has_valid_options_ = false;
  }
  if (first_argument == Side::outer) slices_.lags = slices_.lags.mirrored();
}

Searched Radius::read(Datum value, Side side) try {
  if (is_of_floats(formula_)) return read_floats(value);
  const Oid type = types_[static_cast<std::size_t>(side)];
  if (formula_.strategy == Strategy::hamming) {
    const Hash hash = Hash::of(value, type, "");
    const bool fits = !hash.bytes.empty() && hash.bytes.size() <= slices::kMaxSliceBytes;
    if (!fits || (type == BYTEAOID && is_vector_text(hash.bytes, Reading::hash))) return {};
    return {.bytes = hash.bytes, .shape = static_cast<std::uint32_t>(hash.length)};
  }
  const Bytes bytes = bytes_of_datum(value);
  const bool fits = std::min<std::size_t>(bytes.size(), slices_.slicing.size_bytes) <= slices::kMaxSliceBytes;
  if (!has_valid_options_ || !fits || is_vector_text(bytes, Reading::slices)) return {};
  return {.bytes = is_of_audio(formula_) && !is_long_enough(bytes, slices_) ? Bytes() : bytes, .shape = 0};
} catch (const Error&) {
  return {};
}

// pgvector's cosine of a vector of zeros is NaN, which is above all numbers. Its products of other vectors may
// underflow or overflow, and then be anything.
Searched Radius::read_floats(Datum value) {
  static const Label label = [] { return std::string(); };
  const Oid type = types_[0];
  const vectors::FloatVector vector =
      float_type_ ? stored_form(value, *float_type_, label) : floats_of(value, type, label);
  if (vector.bytes.empty() || vector.size() > vectors::kMaxDimensions || !vectors::is_valid(vector) ||
      (type == BYTEAOID && is_vector_text(vector.bytes, Reading::floats))) {
    return {};
  }
  const auto shape = static_cast<std::uint32_t>((2 * vector.size()) + (vector.element == Element::float64 ? 1 : 0));
  if (formula_.strategy == Strategy::cosine && vector.is_zero()) {
    const bool may_pass = formula_.is_in_float32 && (formula_.sign < 0 || std::isnan(number_));
    return {.shape = may_pass ? Searched::kOdd : shape};
  }
  if (formula_.is_in_float32) {
    const double largest = vectors::largest_of(vector);
    if (largest > 0x1p42 || (largest < 0x1p-45 && largest > 0)) return {};
    largest_component_ = std::max(largest_component_, largest);
  }
  return {.bytes = vector.bytes, .shape = shape};
}

Element Radius::element_of(std::uint32_t shape) const {
  if (!is_of_floats(formula_)) return Element::uint8;
  return shape % 2 == 1 ? Element::float64 : Element::float32;
}

// A search gives the same distances as our functions, so a margin is needed only for arithmetic around the call, and
// for pgvector's float32 sums. index::KeyFunction has the errors of those.
void Radius::fit_limits(std::uint32_t shape) {
  constexpr double kRounding = 0x1p-48;
  most_ = formula_.sign * (number_ - formula_.offset);
  const bool is_bare = formula_.sign > 0 && formula_.offset == 0;
  double margin = is_bare ? 0 : kRounding * (std::abs(number_) + std::abs(formula_.offset));
  if (formula_.is_in_float32) {
    double scale = formula_.strategy == Strategy::cosine ? 2 : 2 * std::abs(most_);
    if (formula_.strategy == Strategy::inner_product)
      scale = dimensions_in(shape) * largest_component_ * largest_component_;
    margin += (index::float32_rounding(dimensions_in(shape)) * scale) + kRounding;
  }
  const bool is_strict = comparison_ == BTLessStrategyNumber || comparison_ == BTGreaterStrategyNumber;
  if (margin == 0 && is_strict) most_ = std::nextafter(most_, -kInfinity);
  const bool passes_all_within =
      comparison_ != BTEqualStrategyNumber || (most_ == 0 && formula_.strategy != Strategy::inner_product);
  sure_ = passes_all_within ? most_ - margin : -kInfinity;
  most_ += margin;
  if (std::isnan(most_)) most_ = kInfinity;
}

bool Radius::start(Call& call, std::uint32_t shape) {
  most_ = slices_.max_distance;
  sure_ = kInfinity;
  if (formula_.is_distance()) fit_limits(shape);
  if (most_ < 0 && formula_.strategy != Strategy::inner_product) return false;
  slices::Options options = slices_;
  options.max_distance = most_ + 0.0;  // turns -0 into 0
  if (formula_.strategy == Strategy::hamming) {
    options.metric = slices::Metric::hamming;
    options.whole_vectors = true;
    distance_unit_ = types_[0] == BYTEAOID || types_[0] == TEXTOID ? shape : divide_up(shape, 8U);
  }
  if (is_of_floats(formula_)) {
    call.input().add_value(vectors::Options{.metric = metric_of(formula_.strategy), .max_distance = most_});
  } else {
    call.input().add_value(options);
  }
  call.input().put_last_first();
  call.start(is_of_floats(formula_) ? vectors::kOperation : slices::kOperation);
  return true;
}

// A search of hashes reports the differing bits for each byte.
std::optional<Radius::Found> Radius::next(Call& call) const {
  const auto found = [this](const auto& match) -> std::optional<Found> {
    if (!match) return std::nullopt;
    const bool is_count = formula_.strategy == Strategy::hamming;
    const double distance = is_count ? std::round(match->distance * distance_unit_) : match->distance;
    return Found{.inner = match->a, .outer = match->b, .is_sure = distance <= sure_};
  };
  return is_of_floats(formula_) ? found(call.next<vectors::Match>()) : found(call.next<slices::Match>());
}

}  // namespace minima::pg
