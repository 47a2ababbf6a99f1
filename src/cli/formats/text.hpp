// The lines of a text file, which may be gzipped.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace minima::cli {

// A line has its end: LF, CR LF or CR. They count from 1. Returning false ends the reading.
using TakeLine = std::function<bool(std::string_view line, std::uint64_t number)>;

// Converts from `encoding`, a name of iconv's, to UTF-8, and drops a byte-order mark. Without an encoding the bytes
// stay as they are, and whoever keeps some of them calls check_utf8.
void read_lines(const std::string& path, const std::string& encoding, const TakeLine& take);

inline constexpr std::string_view kNotUtf8 =
    "it is not UTF-8 text. Name its encoding, as in --encoding windows-1252 or --encoding utf-16";

bool is_utf8(std::string_view text);
// Throws BadFile.
void check_utf8(std::string_view text);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

// The start of a text, for a message.
std::string excerpt(std::string_view text);

inline bool begins(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }
inline bool ends(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}
inline bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

}  // namespace minima::cli
