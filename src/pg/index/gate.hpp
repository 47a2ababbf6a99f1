#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/index/messages.hpp"
#include "pg/index/policies.hpp"
#include "pg/index/read_ahead.hpp"

namespace minima::pg {

// How a query's order differs from the ascending one of the index's operator.
struct Ordering {
  bool is_needed = true;
  bool nulls_first = false;
  bool descends = false;       // so NaN, being the greatest number, comes first
  bool by_similarity = false;  // as in index::Question

  bool operator==(const Ordering&) const = default;
};

// A condition on the distance that a scan orders by: `sign * distance + offset` compared with a number.
struct Limit {
  ExprState* number;
  ExprState* value;           // the condition's own, if it is not known to be the scan's
  StrategyNumber comparison;  // a B-tree's
  double sign;
  double offset;
};

// Keeps rows back inside an index scan, before the executor fetches or counts them. It may have a *mask*, which is
// the bitmap of other indexes for the query's conditions, the table's policies, and limits on the distance. It also has
// the direction of the order, which PostgreSQL tells no index, and the scan's upcoming values.
struct Gate {  // NOLINT(cppcoreguidelines-pro-type-member-init): it starts as zeros
  // C code. The scan finds the gate in its first key, whose function it never calls.
  void attach() { first_key(*scan)->sk_func.fn_extra = this; }
  static void attach_empty(IndexScanState& scan);
  static ScanKeyData* first_key(const IndexScanState& scan) {
    return scan.iss_NumOrderByKeys > 0 ? scan.iss_OrderByKeys : scan.iss_ScanKeys;
  }
  static Gate* in(const ScanKeyData& key) { return static_cast<Gate*>(key.sk_func.fn_extra); }

  // Gives the question its order and its limits. The executor still tests the conditions, so those need not be exact.
  void narrow(const ScanKeyData& key, index::Question& question) const;
  // Before each lookup.
  void prepare();
  // As an index::Mask takes it, once it is prepared. There is none if it would be huge.
  [[nodiscard]] std::optional<std::span<const std::uint64_t>> mask() const;

  // C code.
  void forget_mask();

  IndexScanState* scan;
  Ordering ordering;
  List* limits;
  PlanState* bitmap;   // or null
  Policies* policies;  // or null
  bool has_run_bitmap;
  std::uint64_t* tids;  // or null
  std::size_t tid_count;
  std::uint64_t mask_number;  // changes with the mask
  Upcoming upcoming;
};

}  // namespace minima::pg
