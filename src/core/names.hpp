#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace minima {

// The index of `name` in `names`. If it is not there, throws an error that names the SQL argument and lists the
// choices.
std::size_t place_of_name(std::string_view argument, std::string_view name, std::span<const std::string_view> names);

// `names` are in the order of the enumeration's members.
template <class Enumeration>
Enumeration choose(std::string_view argument, std::string_view name, std::span<const std::string_view> names) {
  return static_cast<Enumeration>(place_of_name(argument, name, names));
}

}  // namespace minima
