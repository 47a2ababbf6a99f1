// Recognises a bytea that would be misread, because it holds something other than what a distance takes it for. `what`
// names the bytea in messages.
#pragma once

#include <cstdint>
#include <set>
#include <string_view>

#include "core/bytes.hpp"

namespace minima {

// What a bytea is taken for.
enum class Reading : std::uint8_t { slices, hash, floats };

// Whether bytes that start with a bracket or a brace spell a list of numbers, such as [1,2].
bool spells_numbers(Bytes bytes);

// Whether they are the text of a vector. Among millions of 32-bit hashes, one spells something like [12] by chance.
inline bool is_vector_text(Bytes bytes, Reading reading) {
  return bytes.size() >= (reading == Reading::floats ? 4U : 5U) && (bytes[0] == '[' || bytes[0] == '{') &&
         spells_numbers(bytes);
}
// Throws if they are.
void refuse_vector_text(Bytes bytes, Reading reading, std::string_view what);

// Looks for a mistake that no single row proves: hex digits in place of their bytes, and float64 in place of float32.
// It costs nothing once a row has cleared the rows of both.
class MisreadRows {
 public:
  explicit MisreadRows(Reading reading) : reading_(reading), evidence_(reading) {}

  void add(Bytes row) {
    if (evidence_.all_hex || evidence_.all_widened) weigh(row);
  }

  // Call it after each query, which `what` names. The rows of two queries count together if they look alike.
  void check(std::string_view what);

 private:
  struct Evidence {
    explicit Evidence(Reading reading) : all_hex(reading != Reading::slices), all_widened(reading == Reading::floats) {}

    bool all_hex;
    bool all_widened;
    bool has_last_bit = false;             // of a float32's mantissa, where widening would put it
    std::set<std::size_t> different_rows;  // their hashes
  };

  void weigh(Bytes row);

  Reading reading_;
  Evidence evidence_;
};

}  // namespace minima
