#include "cli/formats/data_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

// So many random hex digits have no letter with a chance of 3e-7.
constexpr std::size_t kTellingDigits = 32;

bool is_list(std::string_view text) { return begins(text, "[") || begins(text, "{"); }
bool is_hex_number(std::string_view text) { return begins(text, "0x") || begins(text, "0X"); }

std::string_view without_hex_prefix(std::string_view text) {
  for (const std::string_view prefix : {"\\x", "\\\\x", "0x", "0X"}) {
    if (begins(text, prefix)) return text.substr(prefix.size());
  }
  return text;
}

template <class Number>
void append_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <class Number>
bool parse_whole(std::string_view text, Number& number) {
  if (begins(text, "+") && !begins(text, "+-")) text.remove_prefix(1);
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc() && end == text.data() + text.size();
}

}  // namespace

bool DataText::survey(const Field& field) {
  const std::string_view text = trimmed(field.text);
  if (text.empty()) return true;
  has_lists_ = is_list(text);
  if (has_lists_ || field.type == Field::Type::word) return false;
  const std::string_view digits = without_hex_prefix(text);
  has_hex_ = has_hex_ || !has_only(text, "0123456789 ,;.+-()");
  has_odd_length_ = has_odd_length_ || digits.size() % 2 == 1;
  has_leading_zero_ = has_leading_zero_ || (digits.size() > 1 && digits[0] == '0');
  has_long_decimal_ = has_long_decimal_ || (text.size() > 16 && text.size() <= 20 && text[0] != '0');
  are_bits_ = are_bits_ && has_only(text, "01") && (column_.bits == 0 || text.size() * 4 != column_.bits);
  are_hash_wide_ = are_hash_wide_ && text.size() * 4 == column_.bits && text[0] != '-';
  most_digits_ = std::max(most_digits_, digits.size());
  all_digits_ += text.find(' ') == std::string_view::npos ? text.size() : kTellingDigits;
  return !has_hex_ || is_hex_number(text);
}

std::optional<Value> DataText::value_of(const Field& field) {
  const std::string_view text = trimmed(field.text);
  if (field.type == Field::Type::null) return std::nullopt;
  if (text.empty() && (has_lists_ || column_.form != DataColumn::Form::bytea)) return std::nullopt;
  bytes_.clear();
  if (is_list(text)) return list_of(text);
  if (field.type == Field::Type::word) return integer_of(text);
  if (has_hex_) return hex_of(text);

  if (column_.form == DataColumn::Form::bits && are_bits_) return Value{text, {'b', 1}, Kind::bytes};
  if (column_.form == DataColumn::Form::integer && !are_hash_wide_) return integer_of(text);
  const bool may_be_decimal = column_.form == DataColumn::Form::integer
                                  ? !has_leading_zero_
                                  : all_digits_ >= kTellingDigits || has_long_decimal_;
  if (!may_be_decimal || text.empty()) return hex_of(text);
  throw BadFile(fmt::format(
      "the data, such as {}, looks like decimal numbers, but could be hex. Start hex with \\x, and write a vector as "
      "[1,2]. Decimal hashes load into a column of bigint, or as numbers in JSON",
      excerpt(text)));
}

// Commas separate the numbers or, as NumPy prints them, blanks alone.
Value DataText::list_of(std::string_view text) {
  if (text.back() != (text.front() == '[' ? ']' : '}'))
    throw BadFile(fmt::format("the list {} has no closing bracket", excerpt(text)));
  std::string_view rest = trimmed(text.substr(1, text.size() - 2));
  if (rest.empty()) throw BadFile("the list of numbers is empty; write null in JSON, or nothing in a CSV");
  const bool has_commas = rest.find(',') != std::string_view::npos;
  std::size_t count = 0;
  for (bool more = true; more; ++count) {
    const std::size_t end = has_commas ? rest.find(',') : rest.find_first_of(" \t\r\n");
    const std::string_view word = rest.substr(0, end);
    double number = 0;
    if (!parse_whole(word, number) && !parse_whole(trimmed(word), number))
      throw BadFile(fmt::format("element {} of the data is {}, not a number", count + 1, excerpt(trimmed(word))));
    append_number(bytes_, number);
    more = end != std::string_view::npos;
    if (more) rest = has_commas ? rest.substr(end + 1) : trimmed(rest.substr(end));
  }
  if (dimensions_ == 0) dimensions_ = count;
  if (count != dimensions_ && column_.form != DataColumn::Form::items)
    throw BadFile(fmt::format("the data has {} numbers, but the first row's has {}", count, dimensions_));
  return {bytes_, {'f', sizeof(double)}, Kind::floats};
}

// A hash may be written with a sign or without.
Value DataText::integer_of(std::string_view text) {
  std::int64_t with_sign = 0;
  std::uint64_t without_sign = 0;
  const bool is_signed = parse_whole(text, with_sign);
  if (column_.holds_floats() || (!is_signed && !parse_whole(text, without_sign)))
    throw BadFile(fmt::format("the data is {}, not {}", excerpt(text),
                              column_.holds_floats() ? "a list of numbers" : "an integer of 64 bits"));
  append_number(bytes_, is_signed ? static_cast<std::uint64_t>(with_sign) : without_sign);
  return {bytes_, {is_signed ? 'i' : 'u', sizeof with_sign}, Kind::bytes};
}

// Python's hex() writes 0x and no leading zero. Other programs write 0x before bytes of any length, which stay as they
// are.
std::size_t DataText::padded_digits() const {
  if (column_.bits % 8 == 0 && column_.bits != 0) return column_.bits / 4;
  const bool is_hash_wide = most_digits_ == 16 || most_digits_ == 32 || most_digits_ == 64;
  return has_odd_length_ || (is_hash_wide && !has_leading_zero_) ? most_digits_ + (most_digits_ % 2) : 0;
}

Value DataText::hex_of(std::string_view text) {
  std::string_view digits = without_hex_prefix(text);
  std::string padded;
  if (is_hex_number(text) && !digits.empty() && digits.size() < padded_digits() &&
      digits.find(' ') == std::string_view::npos) {
    digits = padded.append(padded_digits() - digits.size(), '0').append(digits);
  }
  for (std::size_t at = 0; (at = digits.find_first_not_of(" \r\n", at)) != std::string_view::npos; at += 2) {
    const char* const end = digits.data() + std::min(at + 2, digits.size());
    unsigned char byte = 0;
    if (std::from_chars(&digits[at], end, byte, 16).ptr - &digits[at] != 2) {
      throw BadFile(fmt::format("the data is not pairs of hex digits{}: {}",
                                has_hex_ ? "" : ", and looks like decimal numbers", excerpt(text)));
    }
    bytes_ += static_cast<char>(byte);
  }
  return plain_bytes(bytes_);
}

}  // namespace minima::cli
