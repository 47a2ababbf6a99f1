#include "core/index/codes.hpp"

#include <algorithm>

#include "core/stepwise.hpp"

namespace minima::index {
namespace {

constexpr std::size_t kShelfBytes = 1 << 20;

}  // namespace

Steps Codes::build(Workers& workers) {
  layout_ = {.pitch = coder_->pitch(), .bits = bits_ ? *bits_ : coder_->bits_for(values_.corpus)};
  const Range all{.begin = 0, .end = divide_up(rows_, kBlockRows)};
  const std::size_t block_bytes = layout_.size_bytes();
  blocks_ = ZeroedArray<std::uint8_t>(all.size() * block_bytes);
  set_size(blocks_.view().size());
  ask_for_large_pages(blocks_.view().data(), blocks_.view().size());

  const auto per_shelf = static_cast<std::uint32_t>(divide_up(kShelfBytes, block_bytes));
  shelves_ = std::vector<Shelf>(divide_up(all.size(), per_shelf));
  const auto fill = [&](std::size_t number) {
    const Range own = all.piece(static_cast<std::uint32_t>(number) * per_shelf, per_shelf);
    shelves_[number].codes = this;
    shelves_[number].blocks = own;
    coder_->encode(values_.corpus, own.begin, layout_.bits,
                   blocks_.view().subspan(own.begin * block_bytes, own.size() * block_bytes));
  };
  co_await tasks_in_steps(workers, shelves_.size(), fill);
  values_ = {};
}

BlockBound Codes::rank(const CodedValue& value, std::uint32_t block, Ranks& ranks, Prefetch prefetch) const {
  return coder_->rank(value, layout_.bits, &blocks_[block * layout_.size_bytes()],
                      std::min(rows_ - (block * kBlockRows), kBlockRows), ranks, prefetch);
}

// Each order prefetches its share of the next block, so that memory is busy all the time.
void Codes::Shelf::serve() {
  if (orders.empty()) return;
  const std::size_t block_bytes = codes->layout_.size_bytes();
  const std::size_t share = block_bytes / orders.size();
  const auto step_bytes = static_cast<std::uint32_t>(share / codes->layout_.words());
  Ranks ranks;
  for (std::uint32_t block = blocks.begin; block < blocks.end; ++block) {
    const std::uint8_t* ahead = &codes->blocks_[std::min(block + 1, blocks.end - 1) * block_bytes];
    for (const Order* const order : orders) {
      order->bounds[block] = {codes->rank(*order->value, block, ranks, {ahead, step_bytes}), order->segment, block};
      ahead += share;
    }
  }
  for (const Order* const order : orders) --*order->unserved;
  orders.clear();
}

CpuPass::CpuPass(std::span<const std::shared_ptr<const Codes>> codes, const CodedValue& value,
                 std::vector<PlacedBound>& bounds) {
  const auto blocks_in = [](const auto& own) { return own ? divide_up(own->rows_, kBlockRows) : 0; };
  std::size_t count = 0;
  for (const auto& own : codes) count += blocks_in(own);
  bounds.resize(count);
  orders_.reserve(codes.size());
  count = 0;
  for (std::uint32_t segment = 0; segment < codes.size(); count += blocks_in(codes[segment++])) {
    if (!codes[segment]) continue;
    orders_.push_back({.value = &value, .segment = segment, .bounds = bounds.data() + count, .unserved = &unserved_});
    for (Codes::Shelf& shelf : codes[segment]->shelves_) stops_.emplace_back(&shelf, &orders_.back());
  }
  unserved_ = stops_.size();
}

CpuPass::~CpuPass() {
  if (unserved_ == 0) return;
  for (const auto& [shelf, order] : stops_) {
    const std::scoped_lock lock(shelf->mutex);
    std::erase(shelf->orders, order);
  }
}

// Lookups with other segments count the shelves otherwise, so a round may miss some. Those are served afterwards, and
// those that another thread is still serving are waited for.
Steps CpuPass::run(Workers& workers, std::atomic<std::size_t>& next_shelf) {
  for (const auto& [shelf, order] : stops_) {
    const std::scoped_lock lock(shelf->mutex);
    shelf->orders.push_back(order);
  }
  const auto serve_next = [&](std::size_t /*task*/) {
    if (unserved_ == 0) return;
    std::size_t number = next_shelf;
    while (!next_shelf.compare_exchange_weak(number, (number + 1) % stops_.size())) {
    }
    Codes::Shelf& shelf = *stops_[number % stops_.size()].first;
    if (const std::unique_lock lock(shelf.mutex, std::try_to_lock); lock) shelf.serve();
  };
  const auto serve_own = [&](std::size_t number) {
    const auto [shelf, order] = stops_[number];
    const std::scoped_lock lock(shelf->mutex);
    if (std::ranges::count(shelf->orders, order) > 0) shelf->serve();
  };
  co_await tasks_in_steps(workers, stops_.size(), serve_next);
  if (unserved_ > 0) co_await tasks_in_steps(workers, stops_.size(), serve_own);
}

}  // namespace minima::index
