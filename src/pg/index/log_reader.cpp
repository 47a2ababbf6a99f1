#include "pg/index/log_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace minima::pg {

std::optional<LogRecord> LogReader::next() {
  LogRecord record{{}, finish_record()};
  if (at_.position == end_) return std::nullopt;
  std::memcpy(static_cast<RecordHeader*>(&record), take_all(sizeof(RecordHeader)).data(), sizeof(RecordHeader));
  if (record.kind == RecordKind::none || record.kind > RecordKind::removals ||
      at_.position + record.size_bytes > end_ || record.size_bytes > MaxAllocSize) {
    throw_corrupt(index_, record.at.block);
  }
  unread_ = record.size_bytes;
  return record;
}

Bytes LogReader::bytes() { return take_all(std::exchange(unread_, 0)); }

Cursor LogReader::finish_record() {
  while (unread_ > 0) unread_ -= static_cast<std::uint32_t>(take(unread_).size());
  return at_;
}

// Consumes up to `most` bytes, but stops at the end of the page.
Bytes LogReader::take(std::uint64_t most) {
  if (!std::exchange(has_page_, true)) load_page();
  const std::size_t offset = at_.position % kPageBytes;
  const Bytes some = Bytes(page_bytes_).subspan(offset, std::min(most, kPageBytes - offset));
  at_.position += some.size();
  if (offset + some.size() == kPageBytes) {
    at_.block = page_.next;
    has_page_ = false;
  }
  return some;
}

Bytes LogReader::take_all(std::uint64_t count) {
  if (count == 0) return {};
  if (count <= kPageBytes - (at_.position % kPageBytes)) return take(count);
  joined_.clear();
  joined_.reserve(count);
  while (joined_.size() < count) {
    const Bytes some = take(count - joined_.size());
    joined_.insert(joined_.end(), some.begin(), some.end());
  }
  return joined_;
}

void LogReader::load_page() {
  check_for_interrupts();
  page_ = from_postgres([this] {
    const Buffer buffer =
        ReadBufferExtended(index_, MAIN_FORKNUM, static_cast<BlockNumber>(at_.block), RBM_NORMAL, strategy_);
    LockBuffer(buffer, BUFFER_LOCK_SHARE);
    const LogPage own = contents_of<LogPage>(BufferGetPage(buffer));
    std::memcpy(page_bytes_.data(), BufferGetPage(buffer) + kLogOffset, kPageBytes);
    UnlockReleaseBuffer(buffer);
    return own;
  });
  if (page_.number == at_.position / kPageBytes) return;
  if (read_meta(index_).start.position > at_.position) throw Overtaken();
  throw_corrupt(index_, at_.block);
}

}  // namespace minima::pg
