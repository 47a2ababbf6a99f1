// What the rows of a table hold. A load records it in the comment of the data column, and a search is checked against
// it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace minima::cli {

enum class Kind : std::uint8_t {
  files,         // of no stated format, so anything
  bytes,         // not numbers that a float metric could take
  uint8,         // a number in each byte
  fingerprints,  // Chromaprint's
  floats,
};

// As in "the table holds float vectors".
std::string_view words_for(Kind kind);

// Users' tables keep these comments, so they never change.
std::string comment_for(Kind kind);
std::optional<Kind> kind_in(std::string_view comment);

// The kind of a table that has rows of both. There is none for floats beside bytes.
std::optional<Kind> common_kind(Kind a, Kind b);

}  // namespace minima::cli
