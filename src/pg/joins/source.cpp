#include "pg/joins/source.hpp"

#include <array>
#include <bit>

#include "pg/memory.hpp"

namespace minima::pg {
namespace {

// C code. A copy whose columns name no table, and have lower numbers.
Node* without_table(const List* expressions, int lower_by = 0) {
  auto* const copy = static_cast<Node*>(copyObjectImpl(expressions));
  const List* const columns = pull_var_clause(copy, 0);
  for (int i = 0; i < list_length(columns); ++i) {
    auto* const column = static_cast<Var*>(list_nth(columns, i));
    column->varno = 0;
    column->varattno = static_cast<AttrNumber>(column->varattno - lower_by);
  }
  return copy;
}

}  // namespace

Source::Source(CustomScanState* node, PlanState* child, int first_column, Expr* value, Strategy strategy)
    : node_(&node->ss.ps), pair_(node->ss.ss_ScanTupleSlot), child_(child), first_column_(first_column) {
  from_postgres([&] {
    value_ = ExecInitExpr(value, node_);
    rows_context_ = GenerationContextCreate(CurrentMemoryContext, "minima join", ALLOCSET_DEFAULT_SIZES);
    const Expr* const bare = IsA(value, RelabelType) ? reinterpret_cast<RelabelType*>(value)->arg : value;
    const Oid type = exprType(reinterpret_cast<Node*>(value));
    gives_varlena_ = get_typlen(type) == -1;
    const bool is_parsed = strategy != Strategy::hamming && (type == TEXTOID || type == NUMERICARRAYOID);
    const bool is_safe_cast = IsA(bare, FuncExpr) && list_length(reinterpret_cast<const FuncExpr*>(bare)->args) == 1 &&
                              IsA(linitial(reinterpret_cast<const FuncExpr*>(bare)->args), Var) &&
                              !contain_leaked_vars(reinterpret_cast<Node*>(value));
    may_fail_ = is_parsed || (!IsA(bare, Var) && !is_safe_cast);
    if (IsA(bare, Var) && !may_fail_) plain_column_ = reinterpret_cast<const Var*>(bare)->varattno - 1 - first_column;
    expressions_ = list_make1(value);
    pattern_ = static_cast<Node*>(copyObjectImpl(value));
    const List* const columns = pull_var_clause(pattern_, 0);
    for (int i = 0; i < list_length(columns); ++i) {
      auto* const column = static_cast<Var*>(list_nth(columns, i));
      operands_ = lappend_int(operands_, column->varattno - 1 - first_column);
      column->varattno = static_cast<AttrNumber>(i + 1);
    }
  });
}

void Source::add_key(const OpExpr& operation, int place) {
  keys_.push_back(from_postgres([&] {
    std::array<RegProcedure, 2> hashers{};
    if (!get_op_hash_functions(operation.opno, hashers.data(), &hashers[1]))
      elog(ERROR, "could not find hash function for hash operator %u", operation.opno);
    auto* const hasher = static_cast<FmgrInfo*>(palloc(sizeof(FmgrInfo)));
    fmgr_info(hashers[place], hasher);
    expressions_ = lappend(expressions_, list_nth(operation.args, place));
    return Key{.value = ExecInitExpr(static_cast<Expr*>(list_nth(operation.args, place)), node_),
               .hasher = hasher,
               .collation = operation.inputcollid};
  }));
}

TupleTableSlot* Source::fetch() {
  from_postgres([this] {
    TupleTableSlot* const row = ExecProcNode(child_);
    has_ended_ = TupIsNull(row);
    if (!has_ended_) slot_getallattrs(next_ = row);
  });
  return next_;
}

// A child whose parameters have changed starts anew when it is next run.
void Source::restart(Bitmapset* changed) {
  next_ = nullptr;
  has_ended_ = false;
  from_postgres([&] {
    if (changed != nullptr) UpdateChangedParamSet(child_, changed);
    if (child_->chgParam == nullptr) ExecReScan(child_);
  });
}

NullableDatum Source::value() const {
  if (plain_column_) return {.value = values()[*plain_column_], .isnull = nulls()[*plain_column_]};
  NullableDatum own{};
  from_postgres([&] { own.value = ExecEvalExprSwitchContext(value_, node_->ps_ExprContext, &own.isnull); });
  return own;
}

std::optional<std::uint32_t> Source::hash_of_keys() const {
  const InContext for_the_row(node_->ps_ExprContext->ecxt_per_tuple_memory);
  return from_postgres([this]() -> std::optional<std::uint32_t> {
    std::uint32_t all = 0;
    for (const Key& key : keys_) {
      bool is_null = false;
      const Datum value = ExecEvalExprSwitchContext(key.value, node_->ps_ExprContext, &is_null);
      if (is_null) return std::nullopt;
      all = std::rotl(all, 5) + DatumGetUInt32(FunctionCall1Coll(key.hasher, key.collation, value));
    }
    return all;
  });
}

bool Source::is_like(const Source& other) const {
  return from_postgres([&] { return equal(pattern_, other.pattern_); });
}

// In the recheck after a concurrent update, each scan gives its own row.
bool Source::is_same_as(const Source& other) const {
  const auto table_of = [](const PlanState* scan) {
    return IsA(scan, SeqScanState) ? reinterpret_cast<const ScanState*>(scan)->ss_currentRelation : nullptr;
  };
  if (table_of(child_) == nullptr || table_of(child_) != table_of(other.child_) ||
      node_->state->es_epq_active != nullptr)
    return false;
  return from_postgres([&] {
    const auto work_of = [](const Plan* scan) { return without_table(list_make2(scan->targetlist, scan->qual)); };
    Node* const work = work_of(child_->plan);
    return equal(work, work_of(other.child_->plan)) && !contain_volatile_functions(work) &&
           equal(without_table(expressions_, first_column_), without_table(other.expressions_, other.first_column_));
  });
}

// It compares the columns as they are stored, and so fetches no value from out of line. Two scans of one table mostly
// point to the same buffer.
bool Source::has_same_next(const Source& other) const {
  for (int i = 0; i < list_length(operands_); ++i) {
    const int own = list_nth_int(operands_, i);
    const int others = list_nth_int(other.operands_, i);
    if (next_->tts_isnull[own] != other.next_->tts_isnull[others]) return false;
    const Datum a = next_->tts_values[own];
    const Datum b = other.next_->tts_values[others];
    if (next_->tts_isnull[own] || a == b) continue;
    const auto& type = *TupleDescAttr(description(), own);
    if (!from_postgres([&] { return datumIsEqual(a, b, type.attbyval, type.attlen); })) return false;
  }
  return true;
}

}  // namespace minima::pg
