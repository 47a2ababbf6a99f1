#include "core/paths/network/arcs.hpp"

#include <utility>

#include "core/stepwise.hpp"

namespace minima::paths {

Steps ArcCosts::adopt(std::span<const Arc> first, std::vector<double> costs) {
  const auto all = std::make_shared<std::vector<double>>(std::move(costs));
  *this = ArcCosts();
  first_ = first;
  own_costs_ = all->size();
  const auto count = divide_up<std::size_t>(first.size() - 1, kBlockRows);
  blocks_.reserve(count);
  co_await in_steps(count, [&](std::size_t block) {
    const Arc arc = first[block * kBlockRows];
    blocks_.push_back({.costs = {all, all->data() + arc}, .first = arc, .is_writable = true, .is_counted = false});
  });
}

ArcCosts ArcCosts::copy(bool lasts) const {
  ArcCosts made = *this;
  for (Block& block : made.blocks_) block.is_writable = false;
  if (lasts) made.own_costs_ = 0;
  return made;
}

std::span<double> ArcCosts::writable_row(std::uint32_t number) {
  Block& block = blocks_[number / kBlockRows];
  if (!block.is_writable) {
    const std::size_t size = end_of(number / kBlockRows) - block.first;
    const auto own = std::make_shared<std::vector<double>>(block.costs.get(), block.costs.get() + size);
    block.costs = {own, own->data()};
    block.is_writable = true;
    if (!std::exchange(block.is_counted, true)) own_costs_ += size;
  }
  return {block.costs.get() + (first_[number] - block.first), first_[number + 1] - first_[number]};
}

void ArcCosts::read(Arc first, std::span<double> costs) const {
  if (costs.empty()) return;
  auto block =
      static_cast<std::size_t>(std::ranges::upper_bound(blocks_, first, {}, &Block::first) - blocks_.begin() - 1);
  for (; !costs.empty(); first = end_of(block++)) {
    const std::size_t count = std::min<std::size_t>(end_of(block) - first, costs.size());
    std::copy_n(blocks_[block].costs.get() + (first - blocks_[block].first), count, costs.begin());
    costs = costs.subspan(count);
  }
}

}  // namespace minima::paths
