#include "pg/index/log_writer.hpp"

#include <algorithm>
#include <cstring>

namespace minima::pg {
namespace {

// These are C code, for from_postgres().

// Sets pd_lower. WAL records leave out the part of the page beyond it.
void set_used_bytes(Page page, std::size_t bytes) {  // NOLINT(readability-non-const-parameter)
  reinterpret_cast<PageHeader>(page)->pd_lower = static_cast<LocationIndex>(bytes);
}

void begin_log_page(Page page, LogPage header) {
  PageInit(page, BLCKSZ, 0);
  contents_of<LogPage>(page) = header;
  set_used_bytes(page, kLogOffset);
}

Buffer lock_for_writing(Relation index, std::uint64_t block, ForkNumber fork = MAIN_FORKNUM) {
  const Buffer buffer = ReadBufferExtended(index, fork, static_cast<BlockNumber>(block), RBM_NORMAL, nullptr);
  LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
  return buffer;
}

// A locked page, with its changes that are not yet in the WAL.
struct OpenPage {
  Buffer buffer;
  GenericXLogState* changes;
  Page page;

  static OpenPage of(Relation index, Buffer buffer) {
    GenericXLogState* const changes = GenericXLogStart(index);
    return {.buffer = buffer, .changes = changes, .page = GenericXLogRegisterBuffer(changes, buffer, 0)};
  }
};

// Moves the log's end from the full page `tail` to the next page of the ring. That page is free unless the log starts
// in it, and in that case a new page is inserted between the two. Only the holder of the append lock extends the file.
void turn_page(Relation index, const OpenPage& tail, BlockNumber first_block, Cursor& end) {
  auto& full = contents_of<LogPage>(tail.page);
  const bool is_new = full.next == first_block;
  const Buffer buffer = lock_for_writing(index, is_new ? P_NEW : full.next);
  Page page = GenericXLogRegisterBuffer(tail.changes, buffer, GENERIC_XLOG_FULL_IMAGE);
  begin_log_page(page, {.number = full.number + 1, .next = is_new ? full.next : contents_of<LogPage>(page).next});
  end.block = full.next = BufferGetBlockNumber(buffer);
  GenericXLogFinish(tail.changes);
  UnlockReleaseBuffer(tail.buffer);
  UnlockReleaseBuffer(buffer);
}

void append_and_publish(Relation index, std::initializer_list<Bytes> pieces, BlockNumber first_block, Meta& meta) {
  OpenPage tail = OpenPage::of(index, lock_for_writing(index, meta.end.block));
  for (Bytes bytes : pieces) {
    while (!bytes.empty()) {
      const std::size_t offset = meta.end.position % kPageBytes;
      const std::size_t count = std::min(bytes.size(), kPageBytes - offset);
      std::memcpy(tail.page + kLogOffset + offset, bytes.data(), count);
      set_used_bytes(tail.page, kLogOffset + offset + count);
      bytes = bytes.subspan(count);
      meta.end.position += count;
      if (offset + count < kPageBytes) break;
      turn_page(index, tail, first_block, meta.end);
      CHECK_FOR_INTERRUPTS();
      tail = OpenPage::of(index, lock_for_writing(index, meta.end.block));
    }
  }
  const Buffer buffer = lock_for_writing(index, kMetaBlock);
  contents_of<Meta>(GenericXLogRegisterBuffer(tail.changes, buffer, 0)) = meta;
  GenericXLogFinish(tail.changes);
  UnlockReleaseBuffer(buffer);
  UnlockReleaseBuffer(tail.buffer);
}

}  // namespace

void renew_identity(Meta& meta) {
  from_postgres([&] {
    if (!pg_strong_random(meta.random.data(), meta.random.size())) elog(ERROR, "could not generate random values");
  });
}

// The init fork of an unlogged index is WAL-logged too.
void create_log(Relation index, ForkNumber fork) {
  constexpr Cursor kFirst{.position = 0, .block = 1};
  Meta meta{
      .magic = kIndexMagic, .format = kIndexFormat, .random = {}, .start = kFirst, .end = kFirst, .vector_bytes = 0};
  renew_identity(meta);
  from_postgres([&] {
    for (BlockNumber block = 0; block <= kFirst.block; ++block) {
      const Buffer buffer = lock_for_writing(index, P_NEW, fork);
      Page page = BufferGetPage(buffer);
      START_CRIT_SECTION();
      begin_log_page(page, {.number = 0, .next = kFirst.block});
      if (block == kMetaBlock) {
        contents_of<Meta>(page) = meta;
        set_used_bytes(page, MAXALIGN(SizeOfPageHeaderData) + sizeof meta);
      }
      MarkBufferDirty(buffer);
      if (fork == INIT_FORKNUM || RelationNeedsWAL(index)) log_newpage_buffer(buffer, true);
      END_CRIT_SECTION();
      UnlockReleaseBuffer(buffer);
    }
  });
}

LogWriter::LogWriter(Relation index) : index_(index) {
  from_postgres([index] { LockPage(index, kMetaBlock, ExclusiveLock); });
  meta_ = read_meta(index);
  first_block_ = static_cast<BlockNumber>(meta_.start.block);
}

void LogWriter::commit(std::initializer_list<Bytes> pieces) {
  from_postgres([&] {
    append_and_publish(index_, pieces, first_block_, meta_);
    UnlockPage(index_, kMetaBlock, ExclusiveLock);
  });
}

void mark_removed(Relation index, std::span<const Cursor> records) {
  from_postgres([&] {
    for (auto record = records.begin(); record != records.end();) {
      CHECK_FOR_INTERRUPTS();
      const std::uint64_t block = record->block;
      const OpenPage open = OpenPage::of(index, lock_for_writing(index, block));
      for (; record != records.end() && record->block == block; ++record) {
        open.page[kLogOffset + (record->position % kPageBytes)] = static_cast<char>(RecordKind::removed);
      }
      GenericXLogFinish(open.changes);
      UnlockReleaseBuffer(open.buffer);
    }
  });
}

}  // namespace minima::pg
