// Finds the pairs of some outer rows and some inner rows that a join returns.
#pragma once

#include <cstdint>
#include <vector>

#include "core/steps.hpp"
#include "pg/call.hpp"
#include "pg/joins/radius.hpp"
#include "pg/joins/rows.hpp"

namespace minima::pg {

// For EXPLAIN ANALYZE.
struct JoinCounts {
  std::uint64_t searches = 0;
  std::uint64_t searched_pairs = 0;
  double compute_ms = 0;
  Device device = Device::cpu;
};

// Rows with equal keys and shapes are searched, and all other pairs with equal keys are left to the function.
class Matcher final : public Immovable {
 public:
  // `matched` has a flag for each outer row.
  Matcher(const JoinRules& rules, Radius& radius, Call& call, JoinCounts& counts, std::vector<bool>& matched)
      : rules_(&rules), radius_(&radius), call_(&call), counts_(&counts), matched_(&matched) {}

  // Each step leaves a match in the pair.
  Steps match(const SideBlock& outer, const SideBlock& inner);

 private:
  using Rows = SideValues::Rows;

  Steps match_keys(Rows outer, Rows inner);
  Steps test_all(Rows outer, Rows inner);
  Steps search_in_rounds(Rows outer, Rows inner);
  Steps search(Rows outer, Rows inner, bool is_within, bool& has_ended);
  std::size_t drop_done(std::vector<std::uint32_t>& outer) const;
  bool take(std::uint32_t outer, std::uint32_t inner, bool is_sure);

  [[nodiscard]] bool is_done(std::uint32_t outer) const { return rules_->needs_one_match && (*matched_)[outer]; }
  [[nodiscard]] bool are_few(Rows outer, Rows inner) const {
    return outer.size() * inner.size() <= radius_->few_pairs();
  }

  const JoinRules* rules_;
  Radius* radius_;
  Call* call_;
  JoinCounts* counts_;
  std::vector<bool>* matched_;
  const SideBlock* outer_ = nullptr;
  const SideBlock* inner_ = nullptr;
};

}  // namespace minima::pg
