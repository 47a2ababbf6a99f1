#pragma once

#include <cstddef>

#include "core/bytes.hpp"
#include "core/elements.hpp"

namespace minima::vectors {

// Returns visit(T{}), with T the C++ type of an element that is float32 or float64.
template <class Visit>
decltype(auto) with_float(Element element, const Visit& visit) {
  return element == Element::float64 ? visit(double{}) : visit(float{});
}

// A view of a vector's components, which may lie at any address.
struct FloatVector {
  Bytes bytes;
  Element element = Element::float32;

  [[nodiscard]] std::size_t size() const {
    return with_float(element, [this](auto zero) { return bytes.size() / sizeof zero; });
  }
  [[nodiscard]] double operator[](std::size_t i) const {
    return with_float(element, [&]<class T>(T /*zero*/) -> double { return element_at<T>(bytes.data(), i); });
  }

  // Whether it has no direction, and so no cosine.
  [[nodiscard]] bool is_zero() const {
    for (std::size_t i = 0; i < size(); ++i) {
      if ((*this)[i] != 0) return false;
    }
    return true;
  }
};

}  // namespace minima::vectors
