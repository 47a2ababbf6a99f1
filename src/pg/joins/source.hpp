// One side of a join as a source of rows, and the expressions that depend on that side alone.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/job.hpp"
#include "pg/formula.hpp"

namespace minima::pg {

// A join's expressions are computed on its *pair*: the node's scan slot, which has the columns of both sides.
struct JoinRules {
  ExprContext* context;
  ExprState* radius;
  ExprState* others;     // the join's other conditions, or null
  bool orders_rows;      // one of those is like a.id < b.id, which no row passes with itself
  bool needs_one_match;  // for each outer row, as a semi or an anti join does

  // Before rows are put into the pair, since the node above may have changed it.
  void clear_pair() const {
    ResetExprContext(context);
    ExecStoreVirtualTuple(ExecClearTuple(context->ecxt_scantuple));
  }
  [[nodiscard]] bool passes(ExprState* conditions) const {
    return conditions == nullptr || from_postgres([&] { return ExecQual(conditions, context); });
  }
};

// One loop, since most rows have two or three columns.
inline void copy_columns(std::size_t count, const Datum* values, const bool* nulls, Datum* to_values, bool* to_nulls) {
  for (std::size_t i = 0; i < count; ++i) {
    to_values[i] = values[i];
    to_nulls[i] = nulls[i];
  }
}

class Source final : public Immovable {
 public:
  // `value` is this side's argument of the distance.
  Source(CustomScanState* node, PlanState* child, int first_column, Expr* value, Strategy strategy);
  // `operation` is an equality of the two sides, and `place` the argument that is this side's.
  void add_key(const OpExpr& operation, int place);

  // The next row, or null at the end. It stays the next until drop(), and show_next() puts it into the pair.
  TupleTableSlot* peek() { return next_ != nullptr || has_ended_ ? next_ : fetch(); }
  void drop() { next_ = nullptr; }
  void drop_all() {
    next_ = nullptr;
    has_ended_ = true;
  }
  void show_next() const { copy_columns(columns(), next_->tts_values, next_->tts_isnull, values(), nulls()); }
  // `changed` are the parameters that have new values.
  void restart(Bitmapset* changed = nullptr);

  [[nodiscard]] double expected_rows() const { return child_->plan->plan_rows; }
  [[nodiscard]] TupleDesc description() const { return child_->ps_ResultTupleDesc; }
  [[nodiscard]] std::size_t columns() const { return static_cast<std::size_t>(description()->natts); }
  // This side's columns in the pair.
  [[nodiscard]] Datum* values() const { return pair_->tts_values + first_column_; }
  [[nodiscard]] bool* nulls() const { return pair_->tts_isnull + first_column_; }

  // These two are of the row in the pair. There is no hash if a key is NULL.
  [[nodiscard]] NullableDatum value() const;
  [[nodiscard]] std::optional<std::uint32_t> hash() const { return keys_.empty() ? 0 : hash_of_keys(); }

  [[nodiscard]] bool gives_varlena() const { return gives_varlena_; }
  // Whether computing and reading the value can raise an error, and so must wait until the row is known to be in a
  // pair.
  [[nodiscard]] bool may_fail() const { return may_fail_; }
  // The column that is the value, unless it may fail.
  [[nodiscard]] std::optional<std::size_t> plain_column() const { return plain_column_; }
  // Whether both compute their values in one way, and whether their next rows then have the same value.
  [[nodiscard]] bool is_like(const Source& other) const;
  [[nodiscard]] bool has_same_next(const Source& other) const;
  // Whether both are known to have the same rows, values and keys, so that one need not be read.
  [[nodiscard]] bool is_same_as(const Source& other) const;

  // It lasts as long as the source, for the rows of one block at a time.
  [[nodiscard]] MemoryContext rows_context() const { return rows_context_; }

 private:
  struct Key {
    ExprState* value;
    FmgrInfo* hasher;
    Oid collation;
  };

  TupleTableSlot* fetch();
  [[nodiscard]] std::optional<std::uint32_t> hash_of_keys() const;

  PlanState* node_;
  TupleTableSlot* pair_;
  PlanState* child_;
  int first_column_;
  ExprState* value_ = nullptr;
  Node* pattern_ = nullptr;  // the value, with its columns numbered as they come
  List* operands_ = NIL;     // those columns
  List* expressions_ = NIL;  // the value and the keys
  bool may_fail_ = true;
  bool gives_varlena_ = false;
  std::optional<std::size_t> plain_column_;
  std::vector<Key> keys_;
  MemoryContext rows_context_ = nullptr;
  TupleTableSlot* next_ = nullptr;
  bool has_ended_ = false;
};

}  // namespace minima::pg
