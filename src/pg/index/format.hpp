// The pages of an index, in format 1. They hold the "log": an append-only stream of records, on a ring of pages.
// docs/index-format.md describes it, and says why readers need no lock on it.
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
  std::array<std::uint8_t, 16> random;
  Cursor start;
  Cursor end;
  std::uint64_t vector_bytes;  // the size of every live value in a float_ops index; 0 until there is one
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
  removed = 3,   // a `value` or `null` record that VACUUM has removed
  removals = 4,  // its bytes are the positions of records that were removed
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
