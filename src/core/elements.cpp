#include "core/elements.hpp"

#include <fmt/core.h>

#include <array>

#include "core/error.hpp"
#include "core/names.hpp"

namespace minima {
namespace {

constexpr std::array<std::string_view, 4> kNames{"uint8", "int32", "float32", "float64"};

}  // namespace

Element element_named(std::string_view name) { return choose<Element>("element", name, kNames); }

std::string_view name_of(Element element) { return kNames.at(static_cast<std::size_t>(element)); }

std::uint32_t count_elements(Bytes data, std::size_t size, std::string_view name, std::string_view what) {
  if (data.size() % size != 0) {
    throw Error(Failure::bad_data,
                fmt::format("{} has {} bytes, which is no whole number of {} elements", what, data.size(), name),
                fmt::format("Each takes {} bytes. minima.pack() makes such a bytea from an array.", size));
  }
  return static_cast<std::uint32_t>(data.size() / size);
}

}  // namespace minima
