#include "core/inputs/misread.hpp"

#include <fmt/core.h>

#include <charconv>

#include "core/elements.hpp"
#include "core/error.hpp"

namespace minima {
namespace {

constexpr std::size_t kLeastDifferentRows = 20;

std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

}  // namespace

bool spells_numbers(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  const std::size_t last = text.find_last_not_of(" \r\n");
  if (text[last] != (text[0] == '[' ? ']' : '}')) return false;
  for (std::size_t at = text.find_first_not_of(" \r\n", 1); at < last;) {
    double number = 0;
    const auto end = static_cast<std::size_t>(std::from_chars(&text[at], &text[last], number).ptr - text.data());
    if (end == last) return true;
    const std::size_t next = text.find_first_not_of(", \r\n", end);
    if (end == at || next == end) return false;
    if (next == last) return true;
    at = next;
  }
  return false;
}

void refuse_vector_text(Bytes bytes, Reading reading, std::string_view what) {
  if (!is_vector_text(bytes, reading)) return;
  throw Error(Failure::bad_data, fmt::format("{} is a bytea that holds the text of a vector, not its numbers", what),
              fmt::format("Convert it with translate(encode(x, 'escape'), '[]', '{{}}')::{}.",
                          reading == Reading::floats ? "real[]" : "integer[]"));
}

// A float32 has 29 bits fewer than a float64. Were its last bit zero too in all rows, they might just be float32
// vectors in which every other component is 0 or 2.
void MisreadRows::weigh(Bytes row) {
  constexpr std::uint64_t kLastBit = std::uint64_t{1} << 29;
  const std::string_view text = as_text(row);
  const std::size_t first_digit = text.starts_with("0x") || text.starts_with("\\x") ? 2 : 0;
  evidence_.all_hex &= text.find_first_not_of("0123456789abcdefABCDEF \r\n", first_digit) == std::string_view::npos;
  if (evidence_.all_widened) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < row.size() / sizeof bits; ++i) bits |= element_at<std::uint64_t>(row.data(), i);
    evidence_.all_widened = row.size() % sizeof bits == 0 && bits % kLastBit == 0;
    evidence_.has_last_bit |= (bits & kLastBit) != 0;
  }
  if (evidence_.different_rows.size() < kLeastDifferentRows)
    evidence_.different_rows.insert(std::hash<std::string_view>()(text));
}

void MisreadRows::check(std::string_view what) {
  if (!evidence_.all_hex && !evidence_.all_widened) evidence_ = Evidence(reading_);
  if (evidence_.different_rows.size() < kLeastDifferentRows) return;
  if (evidence_.all_hex) {
    throw Error(Failure::bad_data,
                fmt::format("every bytea of {} holds hex digits, not the bytes that they spell", what),
                "Convert them with decode(regexp_replace(encode(x, 'escape'), '.*x', ''), 'hex').");
  }
  if (evidence_.has_last_bit) {
    throw Error(Failure::bad_data, fmt::format("every bytea of {} holds float64, but would be read as float32", what),
                "Select minima.unpack(x, 'float64'), or store the vectors as real[].");
  }
  evidence_ = Evidence(reading_);
}

}  // namespace minima
