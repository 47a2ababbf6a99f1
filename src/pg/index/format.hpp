// The pages of an index, in format 1. They hold the *log*: one stream of records, in which a *position* counts the
// bytes before it. Records are only appended, so the engine's copy catches up by reading on from where it stopped.
// Numbers have the machine's byte order, and all changes go through PostgreSQL's generic write-ahead log.
//
// The pages after block 0 form a ring. When the last is full the next one is used again, unless the log starts in it;
// then a new block goes between the two. A record may lie across any number of pages.
//
// A value is stored without compression: a bytea as it is, a hash as to_bytes() gives it, a float8[] as its components,
// and any other float vector as float32. A road is its id, source and target as int64, and its two costs as float64. If
// any of those is NULL, one more byte has a bit for each, from the lowest on.
//
// Readers need no lock on the log:
// - A crash or a cancel within a write. One writer at a time holds a lock on block 0. It writes past the end, and moves
//   the end last, in one record of the write-ahead log.
// - A TID is used again. Rows are named by position, and VACUUM appends their removal before the table frees the TID. A
//   row that takes it during a scan is newer than that scan's snapshot.
// - VACUUM moves rows. It appends them again and moves the start past their old places in the same commit. So
//   from start to end each row is there exactly once.
// - A page is used again under a reader, as on a standby. Its number no longer fits the position, and the reader begins
//   anew from block 0.
// - VACUUM removes a road and marks its page all-visible, while a route reads the visibility map. The route reads the
//   log's end before the map, for the rows that count, and again after it, for the removals.
// - The pages are copied, or the index is rebuilt. The engine's copy is dropped if the log's identity differs.
// - The server crashes, and loses the log's end. The engine ends with it, and its copies too.
#pragma once

#include <array>
#include <cstdint>

#include "core/index/messages.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

using index::Cursor;

inline constexpr std::uint32_t kIndexMagic = 0x6d696e69;
inline constexpr std::uint32_t kIndexFormat = 1;
inline constexpr BlockNumber kMetaBlock = 0;

// The contents of the metapage, block 0.
struct Meta {
  std::uint32_t magic;
  std::uint32_t format;
  // The log's identity, together with the file's number, its tablespace and the time at which its database's PG_VERSION
  // was written. It changes with `start`.
  std::array<std::uint8_t, 16> random;
  Cursor start;  // of the first record that counts
  Cursor end;
  std::uint64_t vector_bytes;  // the size of every live float vector, or 0. A dead row may have any length.
};

// The header of every other page, after PostgreSQL's own. The log's bytes follow it.
struct LogPage {
  std::uint64_t number;  // any log position in this page, divided by kPageBytes
  std::uint64_t next;    // the block after it in the ring
};

inline constexpr std::uint32_t kLogOffset = MAXALIGN(SizeOfPageHeaderData) + sizeof(LogPage);
inline constexpr std::uint32_t kPageBytes = BLCKSZ - kLogOffset;

// A later place in the log, provided that the pages between are consecutive blocks.
inline Cursor cursor_from(Cursor anchor, std::uint64_t position) {
  return {.position = position, .block = anchor.block + (position / kPageBytes) - (anchor.position / kPageBytes)};
}

enum class RecordKind : std::uint8_t {
  none = 0,
  value = 1,
  null = 2,
  removed = 3,   // a `value` or `null` record that VACUUM has removed; only this byte ever changes
  removals = 4,  // its bytes are the positions of records that were removed, 8 each
};

struct RecordHeader {
  RecordKind kind;
  std::uint8_t unused;
  ItemPointerData tid;
  std::uint32_t size_bytes;  // of what follows

  [[nodiscard]] bool is_row() const { return kind == RecordKind::value || kind == RecordKind::null; }
};

static_assert(sizeof(Meta) == 64 && sizeof(LogPage) == 16 && sizeof(RecordHeader) == 12);

template <class Contents>
Contents& contents_of(Page page) {  // NOLINT(readability-non-const-parameter)
  return *reinterpret_cast<Contents*>(PageGetContents(page));
}

inline constexpr int kOffsetBits = 16;

inline std::uint64_t number_of(const ItemPointerData& tid) {
  return (std::uint64_t{BlockIdGetBlockNumber(&tid.ip_blkid)} << kOffsetBits) | tid.ip_posid;
}

inline ItemPointerData tid_of(std::uint64_t number) {
  ItemPointerData tid;
  ItemPointerSet(&tid, static_cast<BlockNumber>(number >> kOffsetBits), static_cast<OffsetNumber>(number));
  return tid;
}

// Reads the metapage. Throws if the index has another format.
Meta read_meta(Relation index);
[[noreturn]] void throw_corrupt(Relation index, std::uint64_t block);

}  // namespace minima::pg
