#include "core/groups.hpp"

#include <algorithm>

namespace minima {

void Groups::join(std::uint32_t a, std::uint32_t b) {
  const std::uint32_t first_a = first_of(a);
  const std::uint32_t first_b = first_of(b);
  earlier_[first_a] = earlier_[first_b] = std::min(first_a, first_b);
}

// Uses path halving, which shortens the way to the root for later calls.
std::uint32_t Groups::first_of(std::uint32_t index) {
  if (!was_joined(index)) return index;
  while (earlier_[index] != index) {
    earlier_[index] = earlier_[earlier_[index]];
    index = earlier_[index];
  }
  return index;
}

bool Groups::are_one(Range a, Range b) {
  const std::uint32_t first = first_of(a.begin);
  for (const Range side : {a, b}) {
    for (std::uint32_t i = side.begin; i < side.end; ++i) {
      if (first_of(i) != first) return false;
    }
  }
  return true;
}

Steps deliver_members(Output& output, Groups& groups) {
  constexpr std::uint32_t kIndexesPerStep = 1 << 18;
  std::vector<Member> members;
  for (std::uint32_t first = 0; first < groups.size(); first += kIndexesPerStep) {
    members.clear();
    for (std::uint32_t i = first; i < std::min(first + kIndexesPerStep, groups.size()); ++i) {
      if (groups.was_joined(i)) members.push_back({.index = i, .first = groups.first_of(i)});
    }
    if (members.empty()) co_await next_step();
    co_await output.deliver<Member>(members);
  }
}

}  // namespace minima
