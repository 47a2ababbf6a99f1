// Arrays of numbers as a bytea of little-endian elements, and back.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "core/bytes.hpp"

namespace minima {

// How to pack and unpack one type of element. There are more types here than in core/elements.hpp, which has those of
// the reductions.
struct Packing {
  std::string_view name;
  std::size_t size_bytes;
  // For a floating-point type, numbers are rounded. A number that does not fit is an error, in which `what` names the
  // array.
  void (*pack)(std::span<const double> numbers, std::string_view what, WritableBytes out);
  void (*unpack)(Bytes data, std::span<double> out);
};

// An unknown name is an error.
const Packing& packing_named(std::string_view name);

}  // namespace minima
