#include "cli/formats/csv.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "cli/formats/csv_records.hpp"

namespace minima::cli {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";
constexpr std::size_t kMostRecordsToHeader = 20;
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";
constexpr std::size_t kQuotedCharacters = 30;

struct Layout {
  char delimiter = ',';
  std::size_t skipped_records = 0;
  std::size_t columns = 2;
  std::size_t id = 0;
  std::size_t data = 1;
  std::optional<std::size_t> name{};
};

std::string_view without_hex_prefix(std::string_view cell) {
  for (const std::string_view prefix : {"\\x", "\\\\x", "0x", "0X"}) {
    if (cell.substr(0, prefix.size()) == prefix) return cell.substr(prefix.size());
  }
  return cell;
}

std::optional<std::size_t> column_named(const Record& header, const std::string& name) {
  for (std::size_t i = 0; i < header.cells.size(); ++i) {
    if (strcasecmp(header.cells[i].c_str(), name.c_str()) == 0) return i;
  }
  return std::nullopt;
}

// Such as "key,bytes". A first row that is merely wrong has a number for its id, or data that starts as hex does.
bool is_header(const Record& record) {
  const std::string_view data = record.cells[1];
  const std::size_t digits = std::min(data.find_first_not_of(kHexDigits), data.size());
  return std::isdigit(static_cast<unsigned char>(record.cells[0].empty() ? 'a' : record.cells[0].back())) == 0 &&
         without_hex_prefix(data) == data && digits < std::min<std::size_t>(6, data.size()) &&
         std::isdigit(static_cast<unsigned char>(data[0])) == 0;
}

Layout find_layout(const std::string& path, const Columns& names) {
  std::optional<Layout> named;
  std::optional<Layout> plain;
  std::size_t records = 0;
  for (const char delimiter : kDelimiters) {
    records = 0;
    read_records(path, delimiter, [&](const Record& record) {
      const auto id = column_named(record, names.id);
      const auto data = column_named(record, names.data);
      ++records;
      if (id && data) named = {delimiter, records, record.cells.size(), *id, *data, column_named(record, names.name)};
      if (records == 1 && record.cells.size() == 2 && !plain) plain = {delimiter, is_header(record) ? 1U : 0U};
      return !named && records < kMostRecordsToHeader;
    });
    if (named) return *named;
  }
  if (plain) return *plain;
  if (records == 0) throw BadFile("it is empty");
  throw BadFile(fmt::format(
      "it needs two columns, the id and the data, or a header that names columns {} and {}; --id and --data give other "
      "names",
      names.id, names.data));
}

// Decimal numbers such as "10 20 30" are valid hex too. Only the whole file tells them apart.
class HexReader {
 public:
  std::string_view bytes_of(std::string_view cell) {
    const std::string_view text = without_hex_prefix(cell);
    const bool is_decimal = cell.find_first_not_of("0123456789 ,;.+-[]{}()") == std::string_view::npos;
    surely_hex_ = surely_hex_ || !is_decimal;
    if (first_.empty()) first_ = cell.substr(0, kQuotedCharacters);
    decimal_digits_ += cell.find(' ') == std::string_view::npos ? cell.size() : kTellingDigits;

    bytes_.clear();
    for (std::size_t at = 0; (at = text.find_first_not_of(" \r\n", at)) != std::string_view::npos; at += 2) {
      const char* const end = text.data() + std::min(at + 2, text.size());
      unsigned char byte = 0;
      if (std::from_chars(&text[at], end, byte, 16).ptr - &text[at] != 2) {
        throw BadFile(fmt::format("the data is not pairs of hex digits{}: '{}'",
                                  is_decimal && !surely_hex_ ? ", and looks like decimal numbers" : "",
                                  cell.substr(0, kQuotedCharacters)));
      }
      bytes_ += static_cast<char>(byte);
    }
    return bytes_;
  }

  void refuse_decimals() const {
    if (surely_hex_ || decimal_digits_ < kTellingDigits) return;
    throw BadFile(fmt::format(
        "its data, such as '{}', looks like decimal numbers, not hex. If it is hex, start it with \\x. For numbers, "
        "load a .npy file",
        first_));
  }

 private:
  // So many random hex digits have no letter with a chance of 3e-7.
  static constexpr std::size_t kTellingDigits = 32;

  std::string bytes_;
  std::string first_;
  bool surely_hex_ = false;
  std::size_t decimal_digits_ = 0;
};

}  // namespace

void read_csv(const std::string& path, const Columns& columns, const TakeRow& take) {
  const Layout layout = find_layout(path, columns);
  HexReader hex;
  std::size_t records = 0;
  read_records(path, layout.delimiter, [&](const Record& record) {
    if (records++ < layout.skipped_records) return true;
    const auto cell = [&](std::size_t i) { return i < record.cells.size() ? std::string_view(record.cells[i]) : ""; };
    try {
      if (record.cells.size() > layout.columns || record.width <= std::max(layout.id, layout.data)) {
        throw BadFile(fmt::format("expected {} columns, found {}", layout.columns, record.cells.size()));
      }
      if (cell(layout.id).empty()) throw BadFile("the id is empty");
      take({layout.name ? std::string(cell(*layout.name)) : row_name(path, records - layout.skipped_records - 1),
            hex.bytes_of(cell(layout.data)), Kind::bytes, cell(layout.id)});
    } catch (const BadFile& error) {
      throw BadFile(fmt::format("line {}: {}", record.line, error.what()));
    }
    return true;
  });
  if (records == layout.skipped_records) throw BadFile("it has no rows");
  hex.refuse_decimals();
}

}  // namespace minima::cli
