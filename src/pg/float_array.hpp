#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/interrupts.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// A float8[] that may contain NULL, detoasted into the current memory context.
class FloatArray {
 public:
  explicit FloatArray(Datum datum)
      : array_(from_postgres([datum] { return DatumGetArrayTypeP(datum); })),
        size_(static_cast<std::size_t>(
            from_postgres([this] { return ArrayGetNItems(ARR_NDIM(array_), ARR_DIMS(array_)); }))) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const int> dimensions() const {
    return {ARR_DIMS(array_), static_cast<std::size_t>(ARR_NDIM(array_))};
  }

  // The first subscript of the first dimension.
  [[nodiscard]] int lower_bound() const { return ARR_NDIM(array_) > 0 ? *ARR_LBOUND(array_) : 1; }

  // Calls visit(element) in storage order, with nullopt for NULL.
  template <class Visit>
  void for_each(const Visit& visit) const {
    const bits8* const present = ARR_NULLBITMAP(array_);
    const auto* next = reinterpret_cast<const double*>(ARR_DATA_PTR(array_));
    Interrupts interrupts(check_for_interrupts);
    for (std::size_t i = 0; i < size_; ++i) {
      interrupts.tick();
      visit(present == nullptr || (present[i / 8] >> (i % 8) & 1) != 0 ? std::optional(*next++) : std::nullopt);
    }
  }

 private:
  ArrayType* array_;
  std::size_t size_;
};

}  // namespace minima::pg
