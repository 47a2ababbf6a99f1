#include "cli/formats/array.hpp"

#include <fmt/core.h>

#include "cli/streams.hpp"

namespace minima::cli {
namespace {

// With the row's last axis fastest.
void gather_fortran_row(const Array& array, std::uint64_t row, std::string& elements) {
  elements.clear();
  for (std::uint64_t i = 0; i < array.row_elements; ++i) {
    std::uint64_t place = 0;
    std::uint64_t index = i;
    for (auto axis = array.fortran_shape.rbegin(); axis != array.fortran_shape.rend(); index /= *axis++) {
      place = (place * *axis) + (index % *axis);
    }
    elements += array.data.substr(((place * array.rows) + row) * array.element.bytes, array.element.bytes);
  }
}

}  // namespace

void read_array(const Array& array, const std::string& name, const TakeRow& take) {
  const Kind kind = kind_of(array.element);
  const std::uint64_t row_bytes = array.row_elements * array.element.bytes;
  check_vector_size(kind == Kind::floats ? array.row_elements * sizeof(float) : row_bytes);
  const bool of_hashes = kind == Kind::bytes && array.element.bytes == sizeof(std::uint64_t);
  if (of_hashes && array.first_row == 0 && array.rows == 1 && array.row_elements > 1) {
    warn(fmt::format("{}: its {} integers become one row. If each is a hash, save the array after reshape(-1, 1).",
                     name, array.row_elements));
  }
  std::string gathered;
  for (std::uint64_t i = 0; i < array.rows; ++i) {
    if (!array.fortran_shape.empty()) gather_fortran_row(array, i, gathered);
    const std::string_view elements =
        array.fortran_shape.empty() ? array.data.substr(i * (row_bytes + array.gap_bytes), row_bytes) : gathered;
    Row row{row_name(name, array.first_row + i), Naming::by_place, Value{elements, array.element, kind}};
    row.array = array.name;
    try {
      take(row);
    } catch (const BadFile& error) {
      // "row 7 holds nan" reads better than "row 7: it holds nan".
      const std::string_view problem = error.what();
      const bool is_of_row = problem.substr(0, 3) == "it ";
      throw BadFile(
          fmt::format("row {}{} {}", array.first_row + i, is_of_row ? "" : ":", problem.substr(is_of_row ? 3 : 0)));
    }
  }
}

}  // namespace minima::cli
