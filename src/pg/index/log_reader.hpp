#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "core/bytes.hpp"
#include "pg/index/format.hpp"

namespace minima::pg {

// Thrown when VACUUM has moved the rows at a reader's position, and their page has been reused. The reader must start
// again from the metapage.
struct Overtaken : std::exception {};

struct LogRecord : RecordHeader {
  Cursor at;
};

inline index::Row row_of(const LogRecord& record, bool is_unfit) {
  return {.position = record.at.position,
          .tid = number_of(record.tid),
          .is_null = record.kind == RecordKind::null ? 1U : 0U,
          .is_unfit = is_unfit ? 1U : 0U};
}

// Reads the records between two positions of the log. It holds no buffer pin or lock between calls.
class LogReader {
 public:
  LogReader(Relation index, Cursor from, Cursor to, BufferAccessStrategy strategy = nullptr)
      : index_(index), strategy_(strategy), at_(from), end_(to.position) {}

  // Returns the next record's header. It skips the previous record's bytes, if they were not read.
  std::optional<LogRecord> next();
  // The bytes of the record that next() last returned. They are valid until the next call.
  Bytes bytes();
  // Skips what is left of the current record, and returns where the next one starts.
  Cursor finish_record();

 private:
  Bytes take(std::uint64_t most);
  Bytes take_all(std::uint64_t count);
  void load_page();

  Relation index_;
  BufferAccessStrategy strategy_;
  Cursor at_;
  std::uint64_t end_;
  std::uint32_t unread_ = 0;  // bytes of the current record
  bool has_page_ = false;
  LogPage page_{};
  std::array<std::uint8_t, kPageBytes> page_bytes_{};
  std::vector<std::uint8_t> joined_;
};

}  // namespace minima::pg
