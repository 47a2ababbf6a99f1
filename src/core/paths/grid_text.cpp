// Reads a map's text.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "core/paths/grid.hpp"

namespace minima::paths {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kAllButCells = " \t\r\n,;\"";  // spreadsheets quote cells, and save empty rows as separators
constexpr const char* kDigitsHint =
    "A cell is 0 (free) or 1 (wall). Spaces, tabs, commas, semicolons or nothing separate cells.";
constexpr const char* kLettersHint = "In a Moving AI map, '.', 'G' and 'S' are free; '@', 'O', 'T' and 'W' are walls.";
constexpr const char* kHeaderHint =
    "A Moving AI map starts with the lines 'type octile', 'height H', 'width W' and 'map'.";

// Names a character for an error message. Only printable ASCII is quoted, since any other byte could make the message
// invalid in the server's encoding.
std::string describe(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return byte >= ' ' && byte <= '~' ? fmt::format("'{}'", character) : fmt::format("the byte 0x{:02x}", byte);
}

class MapReader {
 public:
  MapReader(std::string_view text, Interrupts interrupts) : rest_(text), interrupts_(interrupts) {
    if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
  }

  Grid read() && {
    bracketed_ = rest_.find_first_not_of(" \t\r\n") == rest_.find('[');
    if (bracketed_ && std::ranges::count(rest_, '[') != std::ranges::count(rest_, ']')) {
      throw Error(Failure::bad_data, "the map's brackets do not match", "The file may have been cut short.");
    }
    if (!next_line()) throw Error(Failure::bad_data, "the map is empty", kDigitsHint);
    if (line_.substr(line_.find_first_not_of(kBlanks)).starts_with("type")) {
      read_moving_ai();
    } else {
      read_digits();
      while (next_line()) read_digits();
    }
    return std::move(grid_);
  }

 private:
  // Moves to the next line that has a cell, and trims its trailing blanks. In a map written as nested lists, each inner
  // list counts as a line.
  bool next_line() {
    while (!rest_.empty()) {
      interrupts_.tick();
      ++line_number_;
      line_ = rest_.substr(0, rest_.find_first_of(bracketed_ ? "]" : "\r\n"));
      rest_.remove_prefix(line_.size());
      if (bracketed_) line_.remove_prefix(std::min(line_.find_first_not_of(" \t\r\n,["), line_.size()));
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
      line_ = line_.substr(0, line_.find_last_not_of(kBlanks) + 1);
      if (line_.find_first_not_of(kAllButCells) != std::string_view::npos) return true;
    }
    return false;
  }

  [[nodiscard]] Error error_at(std::size_t index, const std::string& problem, const char* hint) const {
    return {Failure::bad_data, fmt::format("line {}, column {} of the map: {}", line_number_, index + 1, problem),
            hint};
  }

  [[nodiscard]] Error ragged_at(std::size_t index, const char* more_or_fewer) const {
    return error_at(index, fmt::format("the row has {} than {} cells", more_or_fewer, grid_.width),
                    "All rows need the same length.");
  }

  void add_cell(std::size_t index, bool is_free) {
    interrupts_.tick();
    if (grid_.width > 0 && row_cells_ == grid_.width) throw ragged_at(index, "more");
    grid_.add(is_free);
    ++row_cells_;
  }

  void end_row() {
    if (row_cells_ < grid_.width) throw ragged_at(line_.size(), "fewer");
    grid_.width = std::exchange(row_cells_, 0);
  }

  // The length of the suffix that writes a digit as a float of the same value: the ".0" of 1.0, or the ".000e+00" of
  // 1.000e+00.
  static std::size_t zeros_after_digit(std::string_view text) {
    if (!text.starts_with('.')) return 0;
    const std::size_t end = std::min(text.find_first_not_of('0', 1), text.size());
    return text.substr(end).starts_with("e+00") ? end + 4 : end;
  }

  // Reads a row of 0s and 1s. In a row with separators, "10" is one invalid cell rather than two valid ones.
  void read_digits() {
    const std::size_t first = line_.find_first_not_of(kAllButCells);
    const std::size_t last = line_.find_last_not_of(kAllButCells);
    const bool separated = line_.find_first_of(kAllButCells, first) < last || line_.find('.') != std::string_view::npos;
    const bool tab_separated = line_.find_first_of(",;") == std::string_view::npos;
    bool awaits_cell = true;
    for (std::size_t i = 0; i <= last; ++i) {
      const char character = line_[i];
      if (character == '0' || character == '1') {
        if (separated && i > first && kAllButCells.find(line_[i - 1]) == std::string_view::npos) {
          throw error_at(i, "a cell has more than one digit", kDigitsHint);
        }
        add_cell(i, character == '0');
        i += zeros_after_digit(line_.substr(i + 1));
        awaits_cell = false;
      } else if (character == ',' || character == ';' || (character == '\t' && i > first && tab_separated)) {
        if (std::exchange(awaits_cell, true)) throw error_at(i, "a cell is empty", kDigitsHint);
      } else if (kAllButCells.find(character) == std::string_view::npos) {
        throw error_at(i, describe(character) + " is not a cell", kDigitsHint);
      }
    }
    end_row();
  }

  void read_letters() {
    for (std::size_t i = line_.find_first_not_of(kBlanks); i < line_.size(); ++i) {
      const std::size_t kind = std::string_view(".GS@OTW").find(line_[i]);
      if (kind == std::string_view::npos) throw error_at(i, describe(line_[i]) + " is not a cell", kLettersHint);
      add_cell(i, kind < 3);
    }
    end_row();
  }

  // If the line starts with `name`, reads the number after it into `value` and returns true.
  bool read_field(std::string_view name, std::size_t& value) const {
    const std::size_t start = line_.find_first_not_of(kBlanks);
    if (!line_.substr(start).starts_with(name)) return false;
    const std::size_t digits = std::min(line_.find_first_not_of(kBlanks, start + name.size()), line_.size());
    const char* const end = line_.data() + line_.size();
    const auto [stop, status] = std::from_chars(line_.data() + digits, end, value);
    if (status != std::errc() || stop != end || value == 0) {
      throw error_at(digits, fmt::format("the {} is not a positive number", name), kHeaderHint);
    }
    return true;
  }

  void read_moving_ai() {
    std::size_t height = 0;
    while (next_line() && (read_field("height", height) || read_field("width", grid_.width))) {
    }
    if (height == 0 || grid_.width == 0 || !line_.ends_with("map"))
      throw error_at(0, "the header is incomplete", kHeaderHint);

    while (next_line()) {
      if (grid_.height() == height)
        throw error_at(0, fmt::format("the map has more than its {} rows", height), kHeaderHint);
      read_letters();
    }
    if (grid_.height() < height) {
      throw error_at(line_.size(), fmt::format("the map ends after {} of its {} rows", grid_.height(), height),
                     "The file may have been cut short.");
    }
  }

  std::string_view rest_;
  std::string_view line_;
  bool bracketed_ = false;
  std::size_t line_number_ = 0;
  std::size_t row_cells_ = 0;
  Interrupts interrupts_;
  Grid grid_;
};

}  // namespace

Grid parse_map(std::string_view text, Interrupts interrupts) { return MapReader(text, interrupts).read(); }

}  // namespace minima::paths
