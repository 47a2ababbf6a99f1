// A compressed fingerprint is URL-safe base64. Its bytes are the algorithm's number, the number of items in three
// big-endian bytes, and then each item's XOR with the item before it.
//
// An XOR is stored as the *steps* from each set bit to the next, in codes of 3 bits, and a code of 0 ends the item. A
// code of 7 means 7 or more: the rest of that step is in a second list, of 5-bit codes, which starts at a byte
// boundary. Codes fill each byte from its lowest bit.
#include "core/inputs/chromaprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "core/bytes.hpp"
#include "core/error.hpp"

namespace minima {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_+/";
constexpr std::size_t kNowhere = std::string_view::npos;
// The most items that the compressed form's three-byte count allows.
constexpr std::size_t kMostItems = (std::size_t{1} << 24) - 1;

Error bad_fingerprint(const std::string& cause) {
  return {Failure::bad_data, "invalid fingerprint: " + cause,
          "Give all that fpcalc prints for one file, or its FINGERPRINT alone."};
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kBlanks);
  return first == kNowhere ? "" : text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

// The text after the key, or nothing if the key is absent. A key that occurs twice is an error.
std::optional<std::string_view> after_key(std::string_view text, std::string_view key) {
  const std::size_t place = text.find(key);
  if (place == kNowhere) return std::nullopt;
  if (text.find(key, place + 1) != kNowhere)
    throw bad_fingerprint("there are several, as of several files or with -chunk");
  return text.substr(place + key.size());
}

// The text between the quote or bracket that `value` starts with and its closing one.
std::string_view enclosed(std::string_view value) {
  const std::size_t kind = value.empty() ? kNowhere : std::string_view("\"[{").find(value.front());
  if (kind == kNowhere) throw bad_fingerprint("in JSON it must be a string or an array");
  const std::size_t end = value.find(std::string_view("\"]}")[kind], 1);
  if (end == kNowhere) throw bad_fingerprint("it is truncated");
  return value.substr(1, end - 1);
}

// The first line of `text`, joined with those that a mailer or an editor wrapped it into. They end at a line that has
// other characters than such a fingerprint, as a key or a file's name has. A blank line ends a compressed one too,
// since a word could pass for more of it; one that is cut there is an error.
std::string unwrapped(std::string_view text, Interrupts interrupts) {
  constexpr std::string_view kRaw = "0123456789,- ";
  std::string value;
  for (bool is_first = true; !text.empty(); is_first = false, interrupts.tick()) {
    const std::string_view line = trimmed(text.substr(0, text.find_first_of("\r\n")));
    const bool is_raw = value.empty() || kRaw.find(value.front()) != kNowhere;
    const std::string_view digits = is_raw ? line : line.substr(0, line.find_last_not_of('=') + 1);
    if (!is_first && digits.find_first_not_of(is_raw ? kRaw : kBase64Digits) != kNowhere) break;
    if (!is_raw && line.empty()) break;
    value += line;
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    if (value.empty()) break;
  }
  return value;
}

std::string fingerprint_in(std::string_view text, Interrupts interrupts) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr std::string_view kKey = "FINGERPRINT=";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text = trimmed(text);

  // A file's name may hold either key, but not at the start of a line.
  std::optional<std::string_view> line = after_key(text, "\nFINGERPRINT=");
  if (!line) line = after_key(text, "\rFINGERPRINT=");
  if (text.starts_with(kKey)) line = after_key(text, kKey);
  if (line) return unwrapped(*line, interrupts);
  if (const auto rest = after_key(text, "\"fingerprint\"")) {
    const std::string_view value = trimmed(*rest);
    return std::string(enclosed(value.starts_with(':') ? trimmed(value.substr(1)) : ""));
  }
  if (text.find(':') != kNowhere || text.find("DURATION=") != kNowhere) throw bad_fingerprint("the text holds none");
  if (!text.starts_with('[') && !text.starts_with('{')) return std::string(text);
  const std::string_view list = enclosed(text);
  if (list.size() + 2 != text.size()) throw bad_fingerprint("something follows its list of numbers");
  return std::string(list);
}

// Parses a comma-separated list of 32-bit integers, signed or unsigned. Programs that rewrite the JSON may quote them,
// or write 7.0 for 7.
std::vector<std::uint32_t> raw_items(std::string_view list, Interrupts interrupts) {
  std::vector<std::uint32_t> items;
  for (std::size_t start = 0, end = 0; end != kNowhere; start = end + 1, interrupts.tick()) {
    end = list.find(',', start);
    std::string_view word = trimmed(list.substr(start, end - start));
    if (word.size() > 2 && word.starts_with('"') && word.ends_with('"')) word = word.substr(1, word.size() - 2);
    if (word.ends_with(".0")) word.remove_suffix(2);
    std::int64_t number = 0;
    const auto [stop, problem] = std::from_chars(word.data(), word.data() + word.size(), number);
    const bool fits = std::in_range<std::int32_t>(number) || std::in_range<std::uint32_t>(number);
    if (problem != std::errc() || stop != word.data() + word.size() || !fits) {
      throw bad_fingerprint(
          fmt::format("item {} is \"{}\", not a number of 32 bits", items.size() + 1, word.substr(0, 24)));
    }
    if (items.size() == kMostItems) {
      throw Error(Failure::past_limit, fmt::format("the fingerprint is past the limit of {} items", kMostItems));
    }
    items.push_back(static_cast<std::uint32_t>(number));
  }
  return items;
}

// Also accepts the standard base64 alphabet, padding and line breaks, which other programs write.
std::vector<std::uint8_t> decode_base64(std::string_view text, Interrupts interrupts) {
  std::vector<std::uint8_t> bytes;
  std::size_t pending = 0;
  int bits = 0;
  for (const char character : text.substr(0, text.find_last_not_of('=') + 1)) {
    interrupts.tick();
    if (character == '\r' || character == '\n') continue;
    const std::size_t digit = kBase64Digits.find(character);
    if (digit == kNowhere)
      throw bad_fingerprint(fmt::format("\"{}\" is neither base64 nor part of a number", character));
    pending = pending << 6 | (digit < 64 ? digit : digit - 2);
    bits += 6;
    if (bits >= 8) bytes.push_back(static_cast<std::uint8_t>(pending >> (bits -= 8)));
  }
  return bytes;
}

class BitReader {
 public:
  BitReader(Bytes bytes, std::size_t width) : bytes_(bytes), width_(width) {}

  std::uint32_t next() {
    if (place_ + width_ > 8 * bytes_.size()) throw bad_fingerprint("it is truncated");
    const std::size_t first = place_ / 8;
    const std::uint32_t two_bytes =
        bytes_[first] | (first + 1 < bytes_.size() ? std::uint32_t{bytes_[first + 1]} << 8 : 0);
    const std::uint32_t code = two_bytes >> (place_ % 8) & ((1U << width_) - 1);
    place_ += width_;
    return code;
  }

  // From the next whole byte on.
  [[nodiscard]] Bytes rest() const { return bytes_.subspan(divide_up<std::size_t>(place_, 8)); }

 private:
  Bytes bytes_;
  std::size_t width_;
  std::size_t place_ = 0;
};

std::vector<std::uint32_t> decompress(Bytes bytes, Interrupts interrupts) {
  constexpr std::uint8_t kLastAlgorithm = 4;
  constexpr std::uint32_t kLongStep = 7;
  if (bytes.size() < 4 || bytes[0] > kLastAlgorithm)
    throw bad_fingerprint("it does not start as a compressed one does");
  const std::size_t count = std::size_t{bytes[1]} << 16 | std::size_t{bytes[2]} << 8 | bytes[3];

  BitReader steps(bytes.subspan(4), 3);
  BitReader skipped = steps;
  for (std::size_t ends = 0; ends < count; interrupts.tick()) ends += skipped.next() == 0 ? 1 : 0;
  BitReader long_steps(skipped.rest(), 5);

  std::vector<std::uint32_t> items;
  items.reserve(count);
  for (std::uint32_t item = 0; items.size() < count; items.push_back(item)) {
    interrupts.tick();
    for (std::uint32_t bit = 0, step = steps.next(); step != 0; step = steps.next()) {
      bit += step + (step == kLongStep ? long_steps.next() : 0);
      if (bit > 32) throw bad_fingerprint(fmt::format("item {} is damaged", items.size() + 1));
      item ^= 1U << (bit - 1);
    }
  }
  if (!long_steps.rest().empty()) throw bad_fingerprint("something follows its last item");
  return items;
}

}  // namespace

// The first character tells the two forms apart: a compressed fingerprint starts with A, since its first byte is the
// algorithm's small number.
std::vector<std::uint32_t> parse_chromaprint(std::string_view text, Interrupts interrupts) {
  const std::string fingerprint = fingerprint_in(text, interrupts);
  const std::string_view value = trimmed(fingerprint);
  if (value.empty()) throw bad_fingerprint("it is empty");
  if (value.find_first_of("\"-0123456789") == 0) return raw_items(value, interrupts);
  return decompress(decode_base64(value, interrupts), interrupts);
}

}  // namespace minima
