#include "cli/formats/csv_cells.hpp"

#include "cli/formats/rows.hpp"
#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

constexpr unsigned char kCsvOptions = CSV_REPALL_NL | CSV_STRICT;
constexpr std::size_t kCsvBlockBytes = 1 << 16;

}  // namespace

CellParser::CellParser(char delimiter) {
  csv_init(&parser_, kCsvOptions);
  csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
  csv_set_blk_size(&parser_, kCsvBlockBytes);
}

bool CellParser::parse(std::string_view line) {
  if (has_ended_) cells_.clear();
  has_ended_ = false;
  feed(line);
  if (!ends(line, "\n") && !ends(line, "\r")) feed("\n");
  check_vector_size(csv_get_buffer_size(&parser_) / 2);
  return has_ended_;
}

// The callbacks only collect, so that no error of a caller is thrown through libcsv.
void CellParser::feed(std::string_view text) {
  const auto add_cell = [](void* start, std::size_t size, void* self) {
    static_cast<CellParser*>(self)->cells_.emplace_back(std::string_view(static_cast<const char*>(start), size));
  };
  const auto end_record = [](int /*terminator*/, void* self) { static_cast<CellParser*>(self)->has_ended_ = true; };
  while (true) {
    text.remove_prefix(csv_parse(&parser_, text.data(), text.size(), add_cell, end_record, this));
    if (text.empty()) return;
    if (csv_error(&parser_) != CSV_EPARSE) throw BadFile(csv_strerror(csv_error(&parser_)));
    if (parser_.quoted != 0) {
      throw BadFile(
          R"(a quoted cell goes on after its closing quote. Quote the whole cell and double the quotes in it, )"
          R"x(as in """Heroes"" (live)")x");
    }
    csv_set_opts(&parser_, kCsvOptions & ~CSV_STRICT);
    text.remove_prefix(csv_parse(&parser_, text.data(), 1, add_cell, end_record, this));
    csv_set_opts(&parser_, kCsvOptions);
  }
}

}  // namespace minima::cli
