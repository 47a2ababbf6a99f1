#include "core/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"

namespace minima {

std::size_t place_of_name(std::string_view argument, std::string_view name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw Error(Failure::bad_argument,
                fmt::format("{} must be '{}' or '{}', not '{}'", argument,
                            fmt::join(names.first(names.size() - 1), "', '"), names.back(), name));
  }
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace minima
