// What every reader of files gives.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cli/kinds.hpp"

namespace minima::cli {

// The message leaves out the file's name, which is put before it on the way up.
class BadFile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Row {
  std::string name;
  std::string_view data;  // for Kind::fingerprints it is fpcalc's text, which the server reads
  Kind kind;
  std::string_view id{};  // empty unless the file has ids
};

// The row's views last until it returns.
using TakeRow = std::function<void(const Row&)>;

// In COPY a row is hexadecimal, and must stay under 1 GB.
inline constexpr std::uint64_t kMostVectorBytes = 500'000'000;

inline void check_vector_size(std::uint64_t size_bytes) {
  if (size_bytes > kMostVectorBytes) {
    throw BadFile(fmt::format("a vector of {} bytes is past the limit of {}", size_bytes, kMostVectorBytes));
  }
}

inline std::string row_name(const std::string& file, std::uint64_t row) { return fmt::format("{}[{}]", file, row); }

inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.substr(text.substr(0, kMark.size()) == kMark ? kMark.size() : 0);
}

}  // namespace minima::cli
