// Connected components of the indexes 0, 1, ..., from pairs that come one at a time and are not kept.
#pragma once

#include <cstdint>
#include <vector>

#include "core/interrupts.hpp"
#include "core/output.hpp"
#include "core/range.hpp"
#include "core/steps.hpp"

namespace minima {

class Groups {
 public:
  explicit Groups(std::uint32_t count = 0) : earlier_(count, kAlone) {}

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(earlier_.size()); }
  void add(const Interrupts& interrupts) { interrupts.append(earlier_, kAlone); }

  void join(std::uint32_t a, std::uint32_t b);
  [[nodiscard]] bool was_joined(std::uint32_t index) const { return earlier_[index] != kAlone; }
  // The smallest index of its group.
  std::uint32_t first_of(std::uint32_t index);
  // Whether all of both ranges, which are not empty, are in one group. Then no pair of them can tell anything new.
  bool are_one(Range a, Range b);

 private:
  static constexpr std::uint32_t kAlone = 0xffffffff;

  std::vector<std::uint32_t> earlier_;  // a smaller index of the same group; for the first, itself
};

struct Member {
  std::uint32_t index;
  std::uint32_t first;  // of its group

  bool operator==(const Member&) const = default;
};

// Hands out the indexes that were joined to any, in their order.
Steps deliver_members(Output& output, Groups& groups);

}  // namespace minima
