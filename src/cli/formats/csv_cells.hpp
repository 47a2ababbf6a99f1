// Splits the lines of a CSV into cells.
#pragma once

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

namespace minima::cli {

// A quote inside a bare cell, as in 12", is text. A quoted cell that goes on after its closing quote is an error, since
// it is then unknown where the cell ends.
class CellParser {
 public:
  explicit CellParser(char delimiter);
  CellParser(const CellParser&) = delete;
  CellParser& operator=(const CellParser&) = delete;
  ~CellParser() { csv_free(&parser_); }

  // Returns whether the line ends a record, which it does unless a quoted cell is still open. Throws BadFile.
  bool parse(std::string_view line);

  // Of the record that has just ended. A blank line has none.
  std::vector<std::string>& cells() { return cells_; }

 private:
  void feed(std::string_view text);

  csv_parser parser_{};
  std::vector<std::string> cells_;
  bool has_ended_ = true;
};

}  // namespace minima::cli
