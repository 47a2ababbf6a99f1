// The data of a row, as CSV and JSON write it: a list of numbers, hex digits, an integer or bits.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/formats/records.hpp"

namespace minima::cli {

// For one file. Digits alone do not tell whether they are hex, nor how many zeros hex() left out before them. The whole
// file does, so its fields are first surveyed and then read.
class DataText {
 public:
  explicit DataText(const DataColumn& column) : column_(column) {}

  // Returns false once further fields can change nothing.
  bool survey(const Field& field);

  // None for NULL. Its view lasts until the next call.
  std::optional<Value> value_of(const Field& field);

 private:
  Value list_of(std::string_view text);
  Value integer_of(std::string_view text);
  Value hex_of(std::string_view text);
  [[nodiscard]] std::size_t padded_digits() const;

  DataColumn column_;
  std::string bytes_;
  std::size_t dimensions_ = 0;

  // What the survey found.
  bool has_lists_ = false;
  bool has_hex_ = false;  // a prefix, or a letter
  bool has_odd_length_ = false;
  bool has_leading_zero_ = false;
  bool has_long_decimal_ = false;
  bool are_bits_ = true;
  bool are_hash_wide_ = true;  // as hex, each would fill the column exactly
  std::size_t most_digits_ = 0;
  std::size_t all_digits_ = 0;
};

}  // namespace minima::cli
