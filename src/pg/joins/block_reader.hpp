#pragma once

#include <cstdint>
#include <optional>

#include "core/steps.hpp"
#include "pg/engine/reservation.hpp"
#include "pg/joins/rows.hpp"
#include "pg/toast.hpp"

namespace minima::pg {

// Fills a join's blocks from its sources, and counts their memory.
class BlockReader final : public Immovable {
 public:
  // `has_same_sides` is Source::is_same_as().
  BlockReader(const JoinRules& rules, Radius& radius, bool has_same_sides)
      : rules_(&rules), radius_(&radius), has_same_sides_(has_same_sides) {}

  // Reads an outer block. Meanwhile it reads as many inner rows as look like their twins.
  void read_outer(SideBlock& outer, SideBlock& inner);
  // Reads the rest of an inner block.
  void read_inner(const SideBlock& outer, SideBlock& inner);
  // Each step gives both blocks the values of some of their rows, until each pair of rows has had its turn. There are
  // several only if computed values outgrow a block.
  Steps give_values(SideBlock& outer, SideBlock& inner);

 private:
  using Hash = std::optional<std::uint32_t>;

  bool has_room(const SideBlock& own, const SideBlock& opposite, std::uint64_t uncounted_bytes = 0);
  Hash take_row(SideBlock& block);
  static bool take_twin(SideBlock& inner, Hash hash);
  bool add_value(SideBlock& block, Hash hash, bool may_keep_column);
  std::uint32_t compute_values(SideBlock& block, SideBlock& opposite, std::uint32_t first);

  const JoinRules* rules_;
  Radius* radius_;
  bool has_same_sides_;  // until the first block is read
  ToastReader toast_;
  Reservation reservation_;
  std::optional<std::uint64_t> most_block_bytes_;
};

}  // namespace minima::pg
