#include "cli/formats/csv_records.hpp"

#include <csv.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

#include "cli/formats/rows.hpp"
#include "cli/interruption.hpp"

namespace minima::cli {
namespace {

constexpr std::size_t kCsvBlockBytes = 1 << 16;

// libcsv's callbacks only collect, so that no error of a caller is thrown through it.
class RecordParser {
 public:
  explicit RecordParser(char delimiter) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
    csv_set_blk_size(&parser_, kCsvBlockBytes);
  }
  RecordParser(const RecordParser&) = delete;
  RecordParser(RecordParser&&) = delete;
  RecordParser& operator=(const RecordParser&) = delete;
  RecordParser& operator=(RecordParser&&) = delete;
  ~RecordParser() { csv_free(&parser_); }

  // The records that end in the text. An empty text ends the file.
  std::vector<Record> parse(std::string_view text) {
    if (text.empty()) {
      // Strict only here: a stray quote in a title is harmless, but one that swallowed the last rows is not.
      csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
      if (csv_fini(&parser_, add_cell, end_record, this) != 0) throw BadFile("it ends inside a quoted cell");
    }
    while (!text.empty()) {
      const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      if (csv_parse(&parser_, line.data(), line.size(), add_cell, end_record, this) != line.size()) {
        throw BadFile(csv_strerror(csv_error(&parser_)));
      }
      check_vector_size(csv_get_buffer_size(&parser_) / 2);
      record_.line += line.back() == '\n' ? 1U : 0U;
      text.remove_prefix(line.size());
    }
    return std::exchange(ended_, {});
  }

 private:
  static void add_cell(void* start, std::size_t size, void* self) {
    std::string_view cell(static_cast<const char*>(start), size);
    cell = cell.substr(0, cell.find_last_not_of(" \t") + 1);
    cell.remove_prefix(std::min(cell.find_first_not_of(" \t"), cell.size()));
    static_cast<RecordParser*>(self)->record_.cells.emplace_back(cell);
  }

  static void end_record(int /*terminator*/, void* self) {
    RecordParser& parser = *static_cast<RecordParser*>(self);
    std::vector<std::string>& cells = parser.record_.cells;
    const std::size_t width = cells.size();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (!cells.empty()) parser.ended_.push_back({parser.record_.line, std::exchange(cells, {}), width});
  }

  csv_parser parser_{};
  Record record_;
  std::vector<Record> ended_;
};

}  // namespace

void read_records(const std::string& path, char delimiter, const std::function<bool(const Record&)>& take) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw BadFile(std::generic_category().message(errno));
  RecordParser parser(delimiter);
  std::array<char, kCsvBlockBytes> block{};
  for (bool first = true;; first = false) {
    check_for_signal();
    const int count = gzread(file.get(), block.data(), block.size());
    int problem = Z_OK;
    gzerror(file.get(), &problem);
    if (problem == Z_ERRNO) throw BadFile(std::generic_category().message(errno));
    if (problem != Z_OK) throw BadFile("its compressed data is truncated or damaged");
    const std::string_view text(block.data(), static_cast<std::size_t>(count));
    if (text.find('\0') != std::string_view::npos) throw BadFile("it is not UTF-8 text; save it as CSV in UTF-8");
    for (const Record& record : parser.parse(first ? without_byte_order_mark(text) : text)) {
      if (!take(record)) return;
    }
    if (count == 0) return;
  }
}

}  // namespace minima::cli
