#include "pg/toast.hpp"

#include <algorithm>
#include <cstring>

#include "pg/guard.hpp"

namespace minima::pg {
namespace {

// The columns of a TOAST table.
constexpr int kChunkId = 1;
constexpr int kChunkNumber = 2;
constexpr int kChunkData = 3;

// If the wanted value's id is more than this past the last one, a new index search replaces reading on. Such a value is
// unlikely to be the scan's next, and many dead index entries may lie before the one that is.
constexpr Oid kMostIdGap = 64;

}  // namespace

Datum ToastReader::fetch(Datum value) {
  const auto* const stored = reinterpret_cast<const varlena*>(DatumGetPointer(value));
  const bool is_out_of_line = VARATT_IS_EXTERNAL_ONDISK(stored);
  if (!is_out_of_line) return value;
  varatt_external pointer{};
  std::memcpy(&pointer, VARDATA_EXTERNAL(stored), sizeof pointer);
  const varlena* const fetched = from_postgres([&] { return read(pointer); });
  return fetched != nullptr ? PointerGetDatum(fetched) : value;
}

void ToastReader::finish() {
  from_postgres([this] { close(); });
}

varlena* ToastReader::read(const varatt_external& pointer) {
  const std::size_t size = VARATT_EXTERNAL_GET_EXTSIZE(pointer);
  auto* const value = static_cast<varlena*>(palloc(VARHDRSZ + size));
  if (VARATT_EXTERNAL_IS_COMPRESSED(pointer)) {
    SET_VARSIZE_COMPRESSED(value, VARHDRSZ + size);
  } else {
    SET_VARSIZE(value, VARHDRSZ + size);
  }
  const WritableBytes out(reinterpret_cast<std::uint8_t*>(VARDATA(value)), size);

  MemoryContext outer = MemoryContextSwitchTo(context_);
  if (table_ == nullptr || RelationGetRelid(table_) != pointer.va_toastrelid) open(pointer.va_toastrelid);
  const Oid id = pointer.va_valueid;
  bool whole = scan_ != nullptr && id > last_id_ && id - last_id_ <= kMostIdGap && read_chunks(id, out);
  if (!whole && table_->rd_rel->relam == HEAP_TABLE_AM_OID) {
    seek(id);
    whole = read_chunks(id, out);
  }
  last_id_ = id;
  MemoryContextSwitchTo(outer);
  return whole ? value : nullptr;
}

void ToastReader::open(Oid table) {
  close();
  table_ = table_open(table, AccessShareLock);
  valid_index_ = toast_open_indexes(table_, AccessShareLock, &indexes_, &index_count_);
}

void ToastReader::close() {
  if (table_ == nullptr) return;
  if (scan_ != nullptr) systable_endscan_ordered(scan_);
  toast_close_indexes(indexes_, index_count_, AccessShareLock);
  table_close(table_, AccessShareLock);
  scan_ = nullptr;
  table_ = nullptr;
}

void ToastReader::seek(Oid value_id) {
  if (scan_ != nullptr) systable_endscan_ordered(scan_);
  ScanKeyData key;
  ScanKeyInit(&key, kChunkId, BTGreaterEqualStrategyNumber, F_OIDGE, ObjectIdGetDatum(value_id));
#if PG_VERSION_NUM >= 180000
  Snapshot snapshot = get_toast_snapshot();
#else
  Snapshot snapshot = &snapshot_;
  init_toast_snapshot(snapshot);
#endif
  scan_ = systable_beginscan_ordered(table_, indexes_[valid_index_], snapshot, 1, &key);
}

// False unless the next chunks are that value's, in order, and exactly fill `out`.
bool ToastReader::read_chunks(Oid value_id, WritableBytes out) {
  for (std::int32_t number = 0; !out.empty(); ++number) {
    CHECK_FOR_INTERRUPTS();
    HeapTuple row = systable_getnext_ordered(scan_, ForwardScanDirection);
    if (row == nullptr) return false;
    bool null = false;
    const auto column = [&](int position) { return heap_getattr(row, position, table_->rd_att, &null); };
    if (DatumGetObjectId(column(kChunkId)) != value_id || DatumGetInt32(column(kChunkNumber)) != number) return false;
    const auto* const chunk = reinterpret_cast<const varlena*>(DatumGetPointer(column(kChunkData)));
    if (null || VARATT_IS_EXTERNAL(chunk) || VARATT_IS_COMPRESSED(chunk)) return false;
    const std::size_t size = std::min<std::size_t>(out.size(), TOAST_MAX_CHUNK_SIZE);
    if (VARSIZE_ANY_EXHDR(chunk) != size) return false;
    std::memcpy(out.data(), VARDATA_ANY(chunk), size);
    out = out.subspan(size);
  }
  return true;
}

}  // namespace minima::pg
