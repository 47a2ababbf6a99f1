#include "core/reductions/reduction.hpp"

#include <fmt/core.h>

namespace minima::reductions {

Reduction Reduction::of(Options options, Bytes data) {
  const std::uint32_t count = count_elements(data, options.element, "data");
  options.width = std::clamp(options.width, 1U, std::max(count, 1U));
  if (options.goal == Goal::columns && count % options.width != 0) throw Input::malformed();
  return {.options = options, .data = data, .count = count};
}

Reduction Reduction::read(Input input) {
  const auto options = input.next_value<Options>();
  return of(options, input.next_array<std::uint8_t>());
}

Error excess_overflow(const Reduction& reduction, std::uint32_t index) {
  const auto [goal, element, width] = reduction.options;
  return {Failure::bad_data,
          fmt::format("the excess at position {} of segment {} does not fit {}", index % width, index / width,
                      name_of(element)),
          element == Element::float64 ? "Scale the data down."
                                      : "Convert the data to float64, with minima.unpack() and minima.pack()."};
}

}  // namespace minima::reductions
