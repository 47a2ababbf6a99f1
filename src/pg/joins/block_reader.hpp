#pragma once

#include <cstdint>
#include <optional>

#include "pg/engine/reservation.hpp"
#include "pg/joins/rows.hpp"
#include "pg/toast.hpp"

namespace minima::pg {

// Fills a join's blocks from its sources, and counts their memory.
class BlockReader final : public Immovable {
 public:
  BlockReader(const JoinRules& rules, Radius& radius) : rules_(&rules), radius_(&radius) {}

  // Reads an outer block. Meanwhile it reads as many inner rows as look like their twins.
  void read_outer(SideBlock& outer, SideBlock& inner);
  // Reads the rest of an inner block. Both then have their values.
  void read_inner(SideBlock& outer, SideBlock& inner);

 private:
  using Hash = std::optional<std::uint32_t>;

  bool has_room(const SideBlock& own, const SideBlock& other);
  Hash take_row(SideBlock& block);
  bool take_twin(SideBlock& inner, Hash hash);
  bool add_value(SideBlock& block, Hash hash, bool may_keep_column);
  void compute_values(SideBlock& block, const SideBlock& other);

  const JoinRules* rules_;
  Radius* radius_;
  bool is_first_ = true;
  ToastReader toast_;
  Reservation reservation_;
  std::optional<std::uint64_t> most_block_bytes_;
};

}  // namespace minima::pg
