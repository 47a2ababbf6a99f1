// Building an index, and adding a row. Neither needs the engine.
#include <vector>

#include "core/job.hpp"
#include "core/vectors/checks.hpp"
#include "core/vectors/sums.hpp"
#include "pg/arguments.hpp"
#include "pg/index/log_writer.hpp"
#include "pg/index/method.hpp"

namespace minima::pg {
namespace {

bool holds_floats(Relation index) {
  return from_postgres([index] { return OidIsValid(operator_of(index->rd_opfamily[0], Strategy::nearest_floats)); });
}

// The log record for a new row. It owns the detoasted copy of the value, if one was needed.
class NewRecord final : public Immovable {
 public:
  NewRecord(Relation index, NullableDatum value, const ItemPointerData& tid, bool of_floats)
      : index_(index), of_floats_(of_floats && !value.isnull) {
    if (!value.isnull) {
      varlena* const whole = from_postgres([&] { return PG_DETOAST_DATUM_PACKED(value.value); });
      if (PointerGetDatum(whole) != value.value) copy_.reset(whole);
      bytes_ = bytes_of_datum(PointerGetDatum(whole));
    }
    header_ = {.kind = value.isnull ? RecordKind::null : RecordKind::value,
               .unused = 0,
               .tid = tid,
               .size_bytes = static_cast<std::uint32_t>(bytes_.size())};
    if (!of_floats_) return;
    if (bytes_.empty()) throw Error(Failure::bad_data, label() + " is empty", "For a missing vector, store NULL.");
    if (bytes_.size() % sizeof(float) != 0 || !vectors::is_finite(bytes_)) vectors::check_vector(bytes_, label());
  }

  // Checks a float vector's size against the index's `vector_bytes`, which the first vector sets.
  void fit(std::uint64_t& vector_bytes) const {
    if (!of_floats_) return;
    if (vector_bytes == 0) vector_bytes = bytes_.size();
    if (vector_bytes == bytes_.size()) return;
    throw Error(Failure::bad_data,
                fmt::format("{} has {} dimensions, but the others have {}", label(), bytes_.size() / sizeof(float),
                            vector_bytes / sizeof(float)),
                "If no row has such a vector any more, REINDEX forgets their length.");
  }

  [[nodiscard]] Bytes header() const { return bytes_of(std::span(&header_, 1)); }
  [[nodiscard]] Bytes bytes() const { return bytes_; }

 private:
  [[nodiscard]] std::string label() const {
    return fmt::format("a vector for index \"{}\"", RelationGetRelationName(index_));
  }

  Relation index_;
  bool of_floats_;
  std::unique_ptr<void, decltype(&pfree)> copy_{nullptr, pfree};
  Bytes bytes_;
  RecordHeader header_{};
};

// Builds an index. It buffers small records, so that each page is written about once.
class Builder {
 public:
  explicit Builder(Relation index) : index_(index), of_floats_(holds_floats(index)) {}

  void add(NullableDatum value, const ItemPointerData& tid) {
    constexpr std::size_t kMostGatheredBytes = 1 << 20;
    const NewRecord record(index_, value, tid, of_floats_);
    record.fit(vector_bytes_);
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
  bool of_floats_;
  std::uint64_t vector_bytes_ = 0;
  std::int64_t rows_ = 0;
  std::vector<std::uint8_t> gathered_;
};

}  // namespace

IndexBuildResult* build_index(Relation table, Relation index, IndexInfo* info) {
  create_log(index, MAIN_FORKNUM);
  Builder builder(index);
  // NOLINTNEXTLINE(readability-non-const-parameter): PostgreSQL's signature
  const auto add = [](Relation, ItemPointer tid, Datum* values, bool* nulls, bool, void* state) {
    to_postgres([&] { static_cast<Builder*>(state)->add({.value = values[0], .isnull = nulls[0]}, *tid); });
  };
  auto* const result = from_postgres([] { return static_cast<IndexBuildResult*>(palloc0(sizeof(IndexBuildResult))); });
  result->heap_tuples =
      from_postgres([&] { return table_index_build_scan(table, index, info, true, true, add, &builder, nullptr); });
  builder.write();
  result->index_tuples = static_cast<double>(builder.rows());
  return result;
}

void insert_row(Relation index, NullableDatum value, const ItemPointerData& tid) {
  const NewRecord record(index, value, tid, holds_floats(index));
  LogWriter writer(index);
  record.fit(writer.meta().vector_bytes);
  writer.commit({record.header(), record.bytes()});
}

}  // namespace minima::pg
