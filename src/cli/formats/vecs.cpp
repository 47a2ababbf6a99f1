#include "cli/formats/vecs.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <cstring>

namespace minima::cli {
namespace {

constexpr std::uint64_t kCountBytes = sizeof(std::uint32_t);

std::uint64_t count_at(std::string_view file, std::uint64_t place) {
  if (file.size() < place + kCountBytes) throw BadFile(fmt::format("it is truncated: it has {} bytes", file.size()));
  std::uint32_t count = 0;
  std::memcpy(&count, &file[place], kCountBytes);
  return count;
}

std::uint64_t dimensions_at(std::string_view file, std::uint64_t place, Element element, std::string_view extension) {
  const std::uint64_t dimensions = count_at(file, place);
  if (dimensions == 0 || dimensions * element.bytes > kMostVectorBytes) {
    throw BadFile(fmt::format("it is not a {} file: it claims {} dimensions", extension, dimensions));
  }
  return dimensions;
}

}  // namespace

Array parse_vecs(std::string_view file, Element element, std::string_view extension) {
  const std::uint64_t dimensions = dimensions_at(file, 0, element, extension);
  const std::uint64_t row_bytes = kCountBytes + (dimensions * element.bytes);
  for (std::uint64_t place = 0; place < file.size(); place += row_bytes) {
    const std::uint64_t row = place / row_bytes;
    const std::uint64_t left = file.size() - place;
    if (left >= kCountBytes && count_at(file, place) != dimensions) {
      throw BadFile(
          fmt::format("row {} claims {} dimensions, but row 0 has {}", row, count_at(file, place), dimensions));
    }
    if (left < row_bytes) {
      throw BadFile(fmt::format("it is truncated: row {} has {} of its {} bytes", row, left, row_bytes));
    }
  }
  return {file.substr(kCountBytes), element, file.size() / row_bytes, dimensions, kCountBytes};
}

Array parse_bin(std::string_view file, Element element, std::string_view extension) {
  const std::uint64_t rows = count_at(file, 0);
  const std::uint64_t dimensions = dimensions_at(file, kCountBytes, element, extension);
  const std::string_view data = file.substr(2 * kCountBytes);
  const std::uint64_t size_bytes = rows * dimensions * element.bytes;
  if (data.size() != size_bytes) {
    throw BadFile(fmt::format("it is {}: {} rows of {} dimensions need {} bytes, and {} follow the header",
                              data.size() < size_bytes ? "truncated" : "too long", rows, dimensions, size_bytes,
                              data.size()));
  }
  if (rows == 0) throw BadFile("it has no rows");
  return {data, element, rows, dimensions};
}

}  // namespace minima::cli
