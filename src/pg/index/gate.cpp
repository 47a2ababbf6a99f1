#include "pg/index/gate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "pg/memory.hpp"

namespace minima::pg {
namespace {

// NaN is greater than every number, and so passes a lower limit on the expression and no other.
void apply_limit(const Limit& limit, double number, index::Question& question) {
  constexpr double kRounding = 0x1p-48;
  constexpr double kInfinite = index::Question::kInfiniteKey;
  const bool is_upper = limit.comparison <= BTEqualStrategyNumber;
  const bool is_lower = limit.comparison >= BTEqualStrategyNumber;
  question.keeps_nulls = false;
  question.keeps_nans &= question.is_in_float32 && (!is_upper || std::isnan(number));
  if (std::isnan(number)) return;
  number = std::clamp(number, -kInfinite, kInfinite);
  const double key = (limit.sign * (number - limit.offset)) - (question.by_similarity ? 1 : 0);
  const double margin = kRounding * (std::abs(number) + std::abs(limit.offset) + (question.by_similarity ? 1 : 0));
  index::KeyRange& keys = question.keys;
  if (limit.sign > 0 ? is_upper : is_lower) keys.most = std::min(keys.most, key + margin);
  if (limit.sign > 0 ? is_lower : is_upper) keys.least = std::max(keys.least, key - margin);
}

// A bitmap that has outgrown work_mem knows only the pages of some rows.
std::optional<std::vector<std::uint64_t>> tids_in(TIDBitmap* bitmap) {
  constexpr std::size_t kMostTids = 1 << 20;
  std::vector<std::uint64_t> tids;
  const auto add = [&](std::uint64_t page, const OffsetNumber* places, int count) {
    if (count < 0) tids.push_back(page << 16);
    for (int i = 0; i < count; ++i) tids.push_back((page << 16) | places[i]);
  };
#if PG_VERSION_NUM >= 180000
  TBMPrivateIterator* const pages = from_postgres([=] { return tbm_begin_private_iterate(bitmap); });
  std::array<OffsetNumber, TBM_MAX_TUPLES_PER_PAGE> places{};
  for (TBMIterateResult page{}; tids.size() <= kMostTids && tbm_private_iterate(pages, &page);)
    add(page.blockno, places.data(), page.lossy ? -1 : tbm_extract_page_tuple(&page, places.data(), places.size()));
  tbm_end_private_iterate(pages);
#else
  TBMIterator* const pages = from_postgres([=] { return tbm_begin_iterate(bitmap); });
  for (const TBMIterateResult* page = nullptr; tids.size() <= kMostTids && (page = tbm_iterate(pages)) != nullptr;)
    add(page->blockno, page->offsets, page->ntuples);
  tbm_end_iterate(pages);
#endif
  return tids.size() <= kMostTids ? std::optional(std::move(tids)) : std::nullopt;
}

}  // namespace

void Gate::attach_empty(IndexScanState& scan) {
  auto* const gate = static_cast<Gate*>(palloc0(sizeof(Gate)));
  gate->scan = &scan;
  gate->ordering = {};
  gate->attach();
}

void Gate::narrow(const ScanKeyData& key, index::Question& question) const {
  question.is_ordered = ordering.is_needed;
  question.nulls_first = ordering.nulls_first;
  question.nans_first = question.is_in_float32 ? ordering.descends : ordering.nulls_first;
  question.by_similarity = ordering.by_similarity;
  for (int i = 0; i < list_length(limits); ++i) {
    const auto& limit = *static_cast<Limit*>(list_nth(limits, i));
    const std::optional<double> number = from_postgres([&]() -> std::optional<double> {
      ExprContext* const context = scan->ss.ps.ps_ExprContext;
      bool is_null = false;
      if (limit.value != nullptr) {
        const Datum value = ExecEvalExprSwitchContext(limit.value, context, &is_null);
        if (is_null || (key.sk_flags & SK_ISNULL) != 0 ||
            !datum_image_eq(value, key.sk_argument, get_typbyval(key.sk_subtype), get_typlen(key.sk_subtype))) {
          return std::nullopt;
        }
      }
      const Datum own = ExecEvalExprSwitchContext(limit.number, context, &is_null);
      // No row passes NULL, so any limit will do.
      return is_null ? limit.offset - (limit.sign * index::Question::kInfiniteKey) : DatumGetFloat8(own);
    });
    if (number) apply_limit(limit, *number, question);
  }
  if (question.measure == index::Measure::slices)
    question.slices.max_distance = std::clamp(question.keys.most, 0.0, question.slices.max_distance);
}

void Gate::prepare() {
  const InContext for_the_query(scan->ss.ps.state->es_query_cxt);
  if (bitmap != nullptr && !std::exchange(has_run_bitmap, true)) {
    auto* const pages = from_postgres([this] { return reinterpret_cast<TIDBitmap*>(MultiExecProcNode(bitmap)); });
    const std::optional<std::vector<std::uint64_t>> all = tids_in(pages);
    from_postgres([&] {
      tbm_free(pages);
      if (all) tids = static_cast<std::uint64_t*>(palloc(all->size() * sizeof *tids));
    });
    if (all) tid_count = static_cast<std::size_t>(std::ranges::copy(*all, tids).out - tids);
  }
  if (policies != nullptr) policies->prepare();
}

std::optional<std::span<const std::uint64_t>> Gate::mask() const {
  return tids != nullptr ? std::optional(std::span(tids, tid_count)) : std::nullopt;
}

void Gate::forget_mask() {
  if (tids != nullptr) pfree(tids);
  tids = nullptr;
  has_run_bitmap = false;
  ++mask_number;
}

}  // namespace minima::pg
