#include "cli/formats/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "cli/formats/csv_cells.hpp"
#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";
constexpr std::size_t kMostLinesToHeader = 20;
constexpr std::size_t kMostBytesToHeader = 1 << 20;

using Cells = std::vector<std::string>;

struct Layout {
  char delimiter;
  std::uint64_t first_line;  // of the rows
  Cells keys;
};

// Spreadsheets add empty cells to the right.
std::size_t filled_width(const Cells& cells) {
  const auto last = std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !trimmed(cell).empty(); });
  return static_cast<std::size_t>(cells.rend() - last);
}

bool has_key(const Cells& keys, const std::string& key) {
  return std::any_of(keys.begin(), keys.end(), [&](const auto& other) { return lower_case(other) == lower_case(key); });
}

// The record that starts at lines[first], taken for a header. It has no keys if it is no CSV with that delimiter.
Layout as_header(const std::vector<std::string>& lines, std::size_t first, char delimiter) try {
  CellParser parser(delimiter);
  for (std::size_t i = first; i < lines.size(); ++i) {
    if (!parser.parse(lines[i])) continue;
    Cells keys = std::move(parser.cells());
    keys.resize(filled_width(keys));
    for (std::string& key : keys) key = std::string(trimmed(key));
    return {delimiter, i + 2, keys};
  }
  return {};
} catch (const BadFile&) {
  return {};
}

// Whether a line, taken alone, has hex digits or a list where the layout has its data.
bool looks_like_row(const std::string& line, const Layout& layout, const Columns& columns) {
  const Cells cells = as_header({line}, 0, layout.delimiter).keys;
  for (std::size_t i = 0; i < cells.size() && cells.size() <= layout.keys.size(); ++i) {
    if (!has_key({layout.keys[i]}, columns.data) || cells[i].empty()) continue;
    return begins(cells[i], "[") || begins(cells[i], "{") || has_only(lower_case(cells[i]), "0123456789abcdef\\x-");
  }
  return false;
}

// Such as "file,phash". Any other first line is a row, so that one whose hash is None or "failed" is an error.
bool are_usual_titles(const Cells& cells) {
  constexpr std::array kEndings{"data", "hash", "bytes", "hex", "digest", "print", "vector", "embedding", "value"};
  const std::string data = lower_case(cells[1]);
  return cells[0].find_first_of("./0123456789") == std::string::npos && !begins(data, "no") &&
         has_only(data, "abcdefghijklmnopqrstuvwxyz_") &&
         std::any_of(kEndings.begin(), kEndings.end(), [&](const char* ending) { return ends(data, ending); });
}

// Of two columns the first is the id, whatever its title, unless the table has another use for it.
bool is_id_and_data(const Cells& keys, const Reading& reading) {
  const Columns& columns = reading.options.columns;
  if (keys.size() != 2 || !has_key({keys[1]}, columns.data)) return false;
  if (reading.can_number_rows && has_key(keys, columns.name)) return false;
  return std::none_of(reading.further.begin(), reading.further.end(),
                      [&](const FurtherColumn& column) { return has_key(keys, column.name); });
}

std::optional<Layout> find_header(const std::vector<std::string>& lines, const Cells& wanted) {
  for (std::size_t line = 0; line < lines.size(); ++line) {
    for (const char delimiter : kDelimiters) {
      Layout layout = as_header(lines, line, delimiter);
      if (std::all_of(wanted.begin(), wanted.end(), [&](const auto& key) { return has_key(layout.keys, key); }))
        return layout;
    }
  }
  return std::nullopt;
}

// The first line with anything in it must have two cells.
std::optional<Layout> find_two_columns(const std::vector<std::string>& lines, const Columns& columns) {
  const auto first = static_cast<std::size_t>(
      std::find_if(lines.begin(), lines.end(), [](const auto& line) { return !has_only(line, ",;\t| \r\n"); }) -
      lines.begin());
  if (first == lines.size()) throw BadFile("it is empty");
  // In 1;[2,3] the comma is not the delimiter, and it is the only one that data may hold.
  for (auto delimiter = kDelimiters.rbegin(); delimiter != kDelimiters.rend(); ++delimiter) {
    const Layout layout = as_header(lines, first, *delimiter);
    if (layout.keys.size() != 2 || (*delimiter != ',' && layout.keys[1].find(',') < layout.keys[1].find_first_of("[{")))
      continue;
    return Layout{
        *delimiter, are_usual_titles(layout.keys) ? layout.first_line : first + 1, {columns.id, columns.data}};
  }
  return std::nullopt;
}

Layout find_layout(const std::string& path, const Reading& reading) {
  const Columns& columns = reading.options.columns;
  std::vector<std::string> lines;
  std::size_t size_bytes = 0;
  read_lines(path, reading.options.encoding, [&](std::string_view line, std::uint64_t number) {
    size_bytes += lines.emplace_back(line).size();
    return number < kMostLinesToHeader && size_bytes < kMostBytesToHeader;
  });
  if (const std::optional<Layout> layout = find_header(lines, {columns.id, columns.data})) return *layout;
  if (std::optional<Layout> layout = find_header(lines, {columns.data})) {
    if (is_id_and_data(layout->keys, reading)) layout->keys[0] = columns.id;
    return *layout;
  }
  if (const std::optional<Layout> layout = find_two_columns(lines, columns)) return *layout;
  throw at_line(1, fmt::format("it needs two columns, the id and the data, or a header that names the column {}; --id "
                               "and --data give other names",
                               columns.data));
}

// A row may end early, once it has had its id and its data.
void fill_record(Record& record, Cells& cells, const Columns& columns) {
  const std::size_t width = record.fields.size();
  bool is_whole = filled_width(cells) <= width;
  for (std::size_t i = 0; i < width; ++i) {
    Field& field = record.fields[i];
    if (i >= cells.size() && has_key({columns.id, columns.data}, field.key)) is_whole = false;
    field.type = i < cells.size() && cells[i] == "\\N" ? Field::Type::null : Field::Type::cell;
    field.text.clear();
    if (i < cells.size() && field.type == Field::Type::cell) field.text = cells[i];
  }
  if (is_whole) return;
  const bool has_open_list = std::any_of(cells.begin(), cells.end(), [](const std::string& cell) {
    return (begins(cell, "[") && !ends(cell, "]")) || (begins(cell, "{") && !ends(cell, "}"));
  });
  throw BadFile(fmt::format("expected {} columns, found {}{}", width, filled_width(cells),
                            has_open_list ? ". A list with commas needs quotes around it" : ""));
}

void read_csv(const std::string& path, const Layout& layout, const LoadOptions& options, const TakeRecord& take) {
  Record record;
  for (const std::string& key : layout.keys) record.fields.push_back({key});
  CellParser parser(layout.delimiter);
  bool has_ended = true;
  bool is_wanted = true;
  std::string opening;  // the first line of a record that goes on, without the quote that is still open
  read_lines(path, options.encoding, [&](std::string_view line, std::uint64_t number) {
    const auto is_row = [&](std::string_view own) { return looks_like_row(std::string(own), layout, options.columns); };
    if (number + 1 < layout.first_line && is_row(line))
      throw at_line(number, "it looks like a row, but stands above the header");
    if (number < layout.first_line) return true;
    if (has_ended) record.line = number;
    try {
      if (!has_ended && is_row(opening) && is_row(line))
        throw BadFile(R"(a quote opens a cell that takes in the next rows. If it is text, write it as in """Heroes")");
      has_ended = parser.parse(line);
      if (!has_ended && record.line == number) opening = std::string(line).erase(line.rfind('"'), 1);
      if (!has_ended || filled_width(parser.cells()) == 0) return true;
      fill_record(record, parser.cells(), options.columns);
    } catch (const BadFile& error) {
      throw at_line(record.line, error.what());
    }
    return is_wanted = take(record);
  });
  if (is_wanted && !has_ended) throw at_line(record.line, "the file ends inside a quoted cell that starts here");
}

}  // namespace

ReadRecords csv_records(const std::string& path, const Reading& reading) {
  return [path, layout = find_layout(path, reading), &options = reading.options](const TakeRecord& take) {
    read_csv(path, layout, options, take);
  };
}

}  // namespace minima::cli
