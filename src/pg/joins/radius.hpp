// The condition that a join searches by: a radius on a distance, slices_within or shares_audio.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "core/slices/search.hpp"
#include "pg/call.hpp"
#include "pg/formula.hpp"
#include "pg/index/column.hpp"

namespace minima::pg {

// C code, for from_postgres(). The formula has no function if the clause is no such condition, and a call of
// slices_within or shares_audio has no number.
Comparison radius_in(Expr* clause);

// A value of the join's left side, the *outer* one, or of its right side.
enum class Side : std::uint8_t { outer, inner };

// A value as a search takes it.
struct Searched {
  // A search cannot take an *odd* value, or two whose shapes differ. The function decides on such a pair, and most
  // often raises an error.
  static constexpr std::uint32_t kOdd = std::numeric_limits<std::uint32_t>::max();

  Bytes bytes{};  // empty if it is odd, or matches nothing of its shape
  std::uint32_t shape = kOdd;
};

// The condition with the values of its options, and the searches for it.
class Radius {
 public:
  // `values` are those of the function's arguments, of which the two vectors are ignored, and then of the number.
  Radius(const Comparison& condition, std::span<const NullableDatum> values, Side first_argument);

  // Whether a NULL among those leaves it without any match.
  [[nodiscard]] bool is_null() const { return is_null_; }
  // Whether two values may change places.
  [[nodiscard]] bool is_symmetric() const { return slices_.lags.is_symmetric(); }
  // Up to this many pairs, calling the function for each is quicker than a search.
  [[nodiscard]] std::uint64_t few_pairs() const { return formula_.strategy <= Strategy::slice_distance ? 2 : 128; }

  // In the current memory context. It raises an error only for a type that has to be parsed.
  Searched read(Datum value, Side side);
  [[nodiscard]] Element element_of(std::uint32_t shape) const;

  // The call's input has a corpus of inner values of that shape, and may have a second of outer ones. Returns false,
  // and starts nothing, if no pair can match.
  bool start(Call& call, std::uint32_t shape);

  struct Found {
    std::uint32_t inner;
    std::uint32_t outer;
    bool is_sure;  // if not, rounding leaves it to the function
  };
  std::optional<Found> next(Call& call) const;

 private:
  Searched read_floats(Datum value);
  void fit_limits(std::uint32_t shape);

  Formula formula_;
  StrategyNumber comparison_;
  std::array<Oid, 2> types_{};  // of each side's argument
  std::optional<ValueType> float_type_;
  double number_ = 0;
  bool is_null_ = false;
  bool has_valid_options_ = true;
  slices::Options slices_{};
  double largest_component_ = 0;
  // Of the latest search: no pair beyond `most_` matches, and every pair within `sure_` does.
  double most_ = 0;
  double sure_ = 0;
  double distance_unit_ = 1;
};

}  // namespace minima::pg
