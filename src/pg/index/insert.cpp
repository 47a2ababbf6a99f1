// Building an index, and adding a row. Neither needs the engine.
#include <algorithm>
#include <vector>

#include "core/job.hpp"
#include "core/vectors/checks.hpp"
#include "pg/index/column.hpp"
#include "pg/index/log_reader.hpp"
#include "pg/index/log_writer.hpp"
#include "pg/index/method.hpp"
#include "pg/inputs/byte_types.hpp"
#include "pg/memory.hpp"

namespace minima::pg {
namespace {

// The log record for a new row. It owns whatever memory reading the value takes.
class NewRecord final : public Immovable {
 public:
  // A row that is no longer alive is indexed only for older snapshots, and must not make the build fail. If the index
  // cannot take its value it is stored as empty, which lookups treat as unfit.
  NewRecord(Relation index, const IndexedColumn& column, NullableDatum value, const ItemPointerData& tid, bool is_alive)
      : index_(index), element_(column.element()), is_vector_(column.holds_floats && is_alive && !value.isnull) {
    try {
      if (!value.isnull) bytes_ = checked_form(column, value.value);
    } catch (const Error&) {
      if (is_alive) throw;
    }
    header_ = {.kind = value.isnull ? RecordKind::null : RecordKind::value,
               .unused = 0,
               .tid = tid,
               .size_bytes = static_cast<std::uint32_t>(bytes_.size())};
  }

  // Whether it is a live float vector of another size than that.
  [[nodiscard]] bool differs_from(std::uint64_t vector_bytes) const {
    return is_vector_ && bytes_.size() != vector_bytes;
  }

  [[nodiscard]] Error misfit(std::uint64_t other_bytes) const {
    return {Failure::bad_data,
            fmt::format("{} has {} dimensions, but the others have {}", label(), bytes_.size() / size_of(element_),
                        other_bytes / size_of(element_)),
            "To change the length of all vectors, drop the index, update them, and create it again."};
  }

  [[nodiscard]] Bytes header() const { return bytes_of(std::span(&header_, 1)); }
  [[nodiscard]] Bytes bytes() const { return bytes_; }

 private:
  [[nodiscard]] std::string label() const {
    return fmt::format("a vector for index \"{}\"", RelationGetRelationName(index_));
  }

  [[nodiscard]] Bytes checked_form(const IndexedColumn& column, Datum value) const {
    const InContext own(context_.get());
    const vectors::FloatVector stored = stored_form(value, column.type, [this] { return label(); });
    if (!column.has_its_bits(stored.bytes)) {
      throw Error(Failure::bad_data, fmt::format("{} has {} bits, but the column has {}", label(),
                                                 bits_in(stored.bytes, VARBITOID), column.bits));
    }
    if (!column.holds_floats) return stored.bytes;
    if (stored.bytes.empty())
      throw Error(Failure::bad_data, label() + " is empty", "For a missing vector, store NULL.");
    if (!vectors::is_valid(stored)) vectors::check_vector(stored, label());
    return stored.bytes;
  }

  Relation index_;
  Element element_;
  bool is_vector_;
  std::unique_ptr<MemoryContextData, decltype(&MemoryContextDelete)> context_{new_context(CurrentMemoryContext),
                                                                              MemoryContextDelete};
  Bytes bytes_;
  RecordHeader header_{};
};

// Builds an index. It buffers small records, so that each page is written about once.
class Builder {
 public:
  explicit Builder(Relation index) : index_(index), column_(index) {
    if (column_.type != ValueType::bits || column_.bits > 0) return;
    throw Error(Failure::wrong_type, "a minima index needs bit strings of a declared length",
                "Give the column a type such as bit(64), or cast the indexed expression to one.");
  }

  void add(NullableDatum value, const ItemPointerData& tid, bool is_alive) {
    constexpr std::size_t kMostGatheredBytes = 1 << 20;
    const NewRecord record(index_, column_, value, tid, is_alive);
    if (record.differs_from(vector_bytes_)) {
      if (vector_bytes_ != 0) throw record.misfit(vector_bytes_);
      vector_bytes_ = record.bytes().size();
    }
    gathered_.insert(gathered_.end(), record.header().begin(), record.header().end());
    if (gathered_.size() + record.bytes().size() < kMostGatheredBytes) {
      gathered_.insert(gathered_.end(), record.bytes().begin(), record.bytes().end());
    } else {
      write(record.bytes());
    }
    pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, ++rows_);
  }

  void write(Bytes rest = {}) {
    LogWriter writer(index_);
    writer.meta().vector_bytes = vector_bytes_;
    writer.commit({gathered_, rest});
    gathered_.clear();
  }

  [[nodiscard]] std::int64_t rows() const { return rows_; }

 private:
  Relation index_;
  IndexedColumn column_;
  std::uint64_t vector_bytes_ = 0;
  std::int64_t rows_ = 0;
  std::vector<std::uint8_t> gathered_;
};

// C code, for from_postgres(). A row counts from its insertion until its deletion has committed, since a rollback would
// bring it back.
bool may_be_alive(Relation table, ItemPointerData tid) {
  SnapshotData with_uncommitted{};
  InitDirtySnapshot(with_uncommitted);
  IndexFetchTableData* const fetch = table_index_fetch_begin(table);
  TupleTableSlot* const version = table_slot_create(table, nullptr);
  bool is_alive = false;
  bool has_more = false;
  while (!is_alive && table_index_fetch_tuple(fetch, &tid, SnapshotAny, version, &has_more, nullptr)) {
    bool is_null = false;
    const TransactionId deleter =
        DatumGetTransactionId(slot_getsysattr(version, MaxTransactionIdAttributeNumber, &is_null));
    is_alive = TransactionIdIsCurrentTransactionId(deleter) ||
               table_tuple_satisfies_snapshot(table, version, &with_uncommitted);
    if (!has_more) break;
  }
  ExecDropSingleTupleTableSlot(version);
  table_index_fetch_end(fetch);
  return is_alive;
}

// Throws unless every vector of another size than the record's is gone for good.
void check_others_are_gone(Relation table, Relation index, const Meta& meta, const NewRecord& record) {
  LogReader reader(index, meta.start, meta.end);
  while (const std::optional<LogRecord> other = reader.next()) {
    if (other->kind != RecordKind::value || other->size_bytes == 0 || !record.differs_from(other->size_bytes)) continue;
    if (from_postgres([&] { return may_be_alive(table, other->tid); })) throw record.misfit(other->size_bytes);
  }
}

// The subtransaction that gave the relation its present file, if this transaction did.
SubTransactionId birth_of_file(Relation relation) {
#if PG_VERSION_NUM >= 160000
  return std::max(
      {relation->rd_createSubid, relation->rd_firstRelfilelocatorSubid, relation->rd_newRelfilelocatorSubid});
#else
  return std::max({relation->rd_createSubid, relation->rd_firstRelfilenodeSubid, relation->rd_newRelfilenodeSubid});
#endif
}

// SET TABLESPACE gives a table a new file, and its indexes none. A rollback then takes the new rows out of the table
// and leaves them in each index. Routes do not fetch their rows from the table, and so would use those roads.
void require_file_as_new(Relation table, Relation index) {
  if (birth_of_file(table) <= birth_of_file(index)) return;
  throw Error(Failure::bad_argument,
              fmt::format(R"(index "{}" cannot take a row in the transaction that moved table "{}")",
                          RelationGetRelationName(index), RelationGetRelationName(table)),
              "Commit the move first, or REINDEX the index after it.");
}

}  // namespace

IndexBuildResult* build_index(Relation table, Relation index, IndexInfo* info) {
  create_log(index, MAIN_FORKNUM);
  Builder builder(index);
  // NOLINTNEXTLINE(readability-non-const-parameter): PostgreSQL's signature
  const auto add = [](Relation, ItemPointer tid, Datum* values, bool* nulls, bool is_alive, void* state) {
    to_postgres([&] { static_cast<Builder*>(state)->add({.value = values[0], .isnull = nulls[0]}, *tid, is_alive); });
  };
  auto* const result = from_postgres([] { return static_cast<IndexBuildResult*>(palloc0(sizeof(IndexBuildResult))); });
  result->heap_tuples =
      from_postgres([&] { return table_index_build_scan(table, index, info, true, true, add, &builder, nullptr); });
  builder.write();
  result->index_tuples = static_cast<double>(builder.rows());
  return result;
}

// The engine's copy holds only the vectors of one size, so a new size gives the log a new identity. VACUUM moves rows
// only under the append lock, and so cannot overtake the check.
void insert_row(Relation table, Relation index, NullableDatum value, const ItemPointerData& tid) {
  const IndexedColumn column(index);
  if (column.type == ValueType::edge) require_file_as_new(table, index);
  const NewRecord record(index, column, value, tid, true);
  LogWriter writer(index);
  if (record.differs_from(writer.meta().vector_bytes)) {
    check_others_are_gone(table, index, writer.meta(), record);
    writer.meta().vector_bytes = record.bytes().size();
    renew_identity(writer.meta());
  }
  writer.commit({record.header(), record.bytes()});
}

}  // namespace minima::pg
