// What every reader of files is told, and what it gives.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "cli/formats/values.hpp"

namespace minima::cli {

// The message leaves out the file's name and the line, which are put before it on the way up.
class BadFile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline BadFile at_line(std::uint64_t line, std::string_view problem) {
  return BadFile{fmt::format("line {}: {}", line, problem)};
}

// A column of the table that a CSV or JSON file may fill, beside the id, the name and the data.
struct FurtherColumn {
  enum class Form : std::uint8_t {
    plain,
    array,
    json,
    integer,
    date,  // where the user has not said whether the day or the month comes first
  };

  std::string name;
  std::string sql_name;
  Form form;
};

struct FurtherValue {
  const FurtherColumn* column = nullptr;
  std::optional<std::string_view> text;  // as the column's type reads it
};

enum class Naming : std::uint8_t {
  whole_file,  // the row is all that its file holds, and has the file's path for a name
  by_place,    // PATH[0], PATH[1], ...
  given,       // the file names its rows
};

struct Row {
  std::optional<std::string> name;
  Naming naming;
  std::optional<Value> data;
  std::string_view id{};     // empty unless the file has ids
  std::uint64_t line = 0;    // 0 unless the file has lines
  std::string_view array{};  // its name, in a format that can hold several
  std::vector<FurtherValue> further{};
  int algorithm = 0;            // of a fingerprint, as fpcalc -algorithm counts; 0 if unknown
  std::string_view checksum{};  // of an audio file's bytes
};

// The row's views last until it returns.
using TakeRow = std::function<void(const Row&)>;

struct Reading {
  const LoadOptions& options;
  // Turns fpcalc's text for one fingerprint into its items.
  std::function<std::string(std::string_view)> parse_fingerprint;
  DataColumn data_column{};
  std::vector<FurtherColumn> further{};
  bool can_number_rows = false;  // the table exists, and rows without ids get some

  // What the readers found.
  std::size_t unreadable_files = 0;
  std::size_t cut_fingerprints = 0;
  std::set<std::string> unused_columns{};
};

// In COPY a row is hexadecimal, and must stay under 1 GB.
inline constexpr std::uint64_t kMostVectorBytes = 500'000'000;

inline void check_vector_size(std::uint64_t size_bytes) {
  if (size_bytes > kMostVectorBytes) {
    throw BadFile(fmt::format("a vector of {} bytes is past the limit of {}", size_bytes, kMostVectorBytes));
  }
}

inline std::string row_name(const std::string& file, std::uint64_t row) { return fmt::format("{}[{}]", file, row); }

}  // namespace minima::cli
