#include "pg/index/gate.hpp"

#include "pg/index/format.hpp"
#include "pg/memory.hpp"

namespace minima::pg {

void Gate::attach() {
  (scan->iss_NumOrderByKeys > 0 ? scan->iss_OrderByKeys : scan->iss_ScanKeys)->sk_func.fn_extra = this;
  if (policies != nullptr) fetch = table_index_fetch_begin(scan->ss.ss_currentRelation);
}

// A bitmap has no test of membership, but intersecting it with a bitmap of one row is one probe of its hash table.
bool Gate::mask_has(std::uint64_t tid) {
  if (bitmap == nullptr) return true;
  const InContext for_the_query(scan->ss.ps.state->es_query_cxt);
  return from_postgres([this, tid] {
    if (mask == nullptr) mask = reinterpret_cast<TIDBitmap*>(MultiExecProcNode(bitmap));
    if (one == nullptr) one = tbm_create(BLCKSZ, nullptr);
    ItemPointerData own = tid_of(tid);
    tbm_add_tuples(one, &own, 1, false);
    tbm_intersect(one, mask);
    if (tbm_is_empty(one)) return false;
    tbm_free(one);
    one = nullptr;
    return true;
  });
}

void Gate::forget_mask() {
  if (mask != nullptr) tbm_free(mask);
  mask = nullptr;
}

// It borrows the scan's slot, which the scan fills anew for a row that passes.
bool Gate::shows(std::uint64_t tid, bool& is_dead) const {
  return from_postgres([&] {
    ItemPointerData own = tid_of(tid);
    bool has_more = false;
    ExprContext* const context = scan->ss.ps.ps_ExprContext;
    context->ecxt_scantuple = scan->ss.ss_ScanTupleSlot;
    return table_index_fetch_tuple(fetch, &own, scan->ss.ps.state->es_snapshot, context->ecxt_scantuple, &has_more,
                                   &is_dead) &&
           ExecQualAndReset(policies, context);
  });
}

Uncounted::Uncounted(const IndexScanState& scan) {
  Count* next = counts_.data();
  for (Relation relation : {scan.ss.ss_currentRelation, scan.iss_RelationDesc}) {
    if (!from_postgres([relation] { return pgstat_should_count_relation(relation); })) continue;
#if PG_VERSION_NUM >= 160000
    auto& all = relation->pgstat_info->counts;
    for (PgStat_Counter* const counter : {&all.blocks_fetched, &all.blocks_hit}) *next++ = {counter, *counter};
#else
    auto& all = relation->pgstat_info->t_counts;
    for (PgStat_Counter* const counter : {&all.t_blocks_fetched, &all.t_blocks_hit}) *next++ = {counter, *counter};
#endif
  }
}

Uncounted::~Uncounted() {
  pgBufferUsage = usage_;
  for (const auto [counter, before] : counts_) {
    if (counter != nullptr) *counter = before;
  }
}

}  // namespace minima::pg
