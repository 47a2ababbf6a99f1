#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "core/bytes.hpp"
#include "pg/index/format.hpp"

namespace minima::pg {

// VACUUM has moved the rows that a reader was at, and their page has been used again. The reader must begin anew.
struct Overtaken : std::exception {};

struct LogRecord : RecordHeader {
  Cursor at;
};

// Reads the records from one place of the log to another. It holds no page between calls.
class LogReader {
 public:
  LogReader(Relation index, Cursor from, Cursor to, BufferAccessStrategy strategy = nullptr)
      : index_(index), strategy_(strategy), at_(from), end_(to.position) {}

  // Passes over the bytes of the record before, if those were not read.
  std::optional<LogRecord> next();
  // Of the record last returned. They are valid until the next call.
  Bytes bytes();
  // Where the next record starts.
  Cursor finish_record();

 private:
  Bytes take(std::uint64_t most);
  Bytes take_all(std::uint64_t count);
  void load_page();

  Relation index_;
  BufferAccessStrategy strategy_;
  Cursor at_;
  std::uint64_t end_;
  std::uint32_t unread_ = 0;  // of the record
  bool has_page_ = false;
  LogPage page_{};
  std::array<std::uint8_t, kPageBytes> page_bytes_{};
  std::vector<std::uint8_t> joined_;
};

}  // namespace minima::pg
