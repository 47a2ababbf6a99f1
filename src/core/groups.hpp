// A union-find over the indexes 0, 1, ...: it finds connected components from pairs that arrive one at a time and are
// not stored.
#pragma once

#include <cstdint>
#include <vector>

#include "core/interrupts.hpp"
#include "core/job.hpp"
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
  // The smallest index in the same group as `index`.
  std::uint32_t first_of(std::uint32_t index);
  // Whether all indexes of both ranges are in one group, so that no pair between them can join anything new. Neither
  // range may be empty.
  bool are_one(Range a, Range b);

 private:
  static constexpr std::uint32_t kAlone = 0xffffffff;

  // Each index's parent, a smaller index of its group. A root has itself, or kAlone if it was never joined.
  std::vector<std::uint32_t> earlier_;
};

struct Member {
  std::uint32_t index;
  std::uint32_t first;  // the smallest index of its group

  bool operator==(const Member&) const = default;
};

// Outputs a Member for each index that was ever joined, in ascending order.
Steps deliver_members(Output& output, Groups& groups);

}  // namespace minima
