#include "core/index/closed_rows.hpp"

#include <cmath>
#include <functional>
#include <limits>

#include "core/index/hashes.hpp"
#include "core/stepwise.hpp"

namespace minima::index {

Steps ClosedRows::begin() {
  std::size_t rows = 0;
  for (const LiveSegment& segment : lookup_->segments()) rows += segment.live_rows;
  if (lookup_->mask && lookup_->mask->size() * lookup_->mask->size() <= Mask::kUsualLimit * rows) {
    co_await lookup_->gather();
    co_await list_masked_rows();
    co_return;
  }
  if (lookup_->question.measure != Measure::floats) {
    co_await lookup_->gather();
    co_await bound_hashes(*lookup_, *workers_, blocks_);
  } else if (lookup_->version->coder) {
    co_await bound_on_cpu();
  }
  put_off_far_blocks();
  std::ranges::make_heap(blocks_, std::greater(), &PlacedBound::least);
  if (bounder_ == nullptr) co_return;
  lowest_on_gpu_ = std::numeric_limits<Rank>::min();
  co_await add_more();
}

Steps ClosedRows::add_more() {
  if (lowest_put_off_ < lowest_on_gpu_) {
    const auto is_far = [this](const PlacedBound& block) { return block.least >= lowest_put_off_; };
    std::ranges::copy_if(put_off_, std::back_inserter(blocks_), is_far);
    put_off_ = {};
    lowest_put_off_ = kNoRank;
  } else if (lowest_on_gpu_ != kNoRank) {
    co_await bounder_->add_more(value_for(*lookup_->version->coder), blocks_, lowest_on_gpu_);
  }
  std::ranges::make_heap(blocks_, std::greater(), &PlacedBound::least);
}

// A block gives its nearest row first. Its two ranks then change places, to stand for its other rows.
void ClosedRows::take(std::vector<Hit>& hits) {
  std::ranges::pop_heap(blocks_, std::greater(), &PlacedBound::least);
  const PlacedBound block = blocks_.back();
  blocks_.pop_back();
  if (block.least < block.rest) {
    add_row(block, place_in(block.least), hits);
    if (block.rest != kNoRank) push({{.least = block.rest, .rest = block.least}, block.segment, block.block});
    return;
  }
  RankedBlocks ranked;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const auto& [codes, value] = sources_[block.segment];
  if (codes != nullptr) codes->rank({&value, 1}, {block.block, block.block + 1}, &ranked);
  for (std::uint32_t place = 0; place < kBlockRows; ++place) {
    if (place == place_in(block.rest)) continue;
    if (codes == nullptr) add_row(block, place, hits);
    if (codes != nullptr && ranked.ranks[0][place] != kNoRank)
      push({{.least = ranked.ranks[0][place], .rest = kNoRank}, block.segment, block.block});
  }
}

Steps ClosedRows::take_all(std::vector<Hit>& hits) {
  while (others() != kNoRank && bound_in(others()) <= lookup_->question.keys.most) co_await add_more();
  const auto is_within = [this](Rank rank) { return rank != kNoRank && bound_in(rank) <= lookup_->question.keys.most; };
  const auto take_block = [&](std::size_t number) {
    const PlacedBound& block = blocks_[number];
    if (!is_within(block.least)) return;
    const bool is_whole = block.least < block.rest;
    if (is_whole && !is_within(block.rest)) {
      add_row(block, place_in(block.least), hits);
      return;
    }
    for (std::uint32_t place = 0; place < kBlockRows; ++place) {
      if (is_whole || place != place_in(block.rest)) add_row(block, place, hits);
    }
  };
  co_await in_steps(blocks_.size(), take_block);
  blocks_.clear();
}

void ClosedRows::add_row(const PlacedBound& block, std::uint32_t place, std::vector<Hit>& hits) const {
  const LiveSegment& segment = lookup_->segments()[block.segment];
  const std::uint32_t row = (block.block * kBlockRows) + place;
  if (row >= segment.values().rows.size() || !segment.is_live(row) ||
      lookup_->is_masked_out(row_number(block.segment, row)))
    return;
  hits.push_back({.key = {.least = std::max<double>(bound_in(block.least), -Question::kNanKey)},
                  .row = row_number(block.segment, row)});
}

// They get no bounds, and so are all opened.
Steps ClosedRows::list_masked_rows() {
  for (std::uint32_t number = 0; number < lookup_->segments().size(); ++number) {
    const std::span<const Row> rows = lookup_->segments()[number].values().rows;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      if (lookup_->mask->has(rows[row].tid))
        push({{.least = rank_of(-INFINITY, row % kBlockRows)}, number, row / kBlockRows});
    }
    co_await next_step();
  }
}

// Most lookups never get to them, and a heap of all blocks is slow to make.
void ClosedRows::put_off_far_blocks() {
  constexpr std::size_t kStride = 64;
  constexpr std::size_t kNearSamples = 48;
  if (blocks_.size() < 2 * kStride * kNearSamples) return;
  std::vector<Rank> sample;
  for (std::size_t i = 0; i < blocks_.size(); i += kStride) sample.push_back(blocks_[i].least);
  std::ranges::nth_element(sample, sample.begin() + kNearSamples);
  lowest_put_off_ = sample[kNearSamples];
  put_off_.swap(blocks_);
  const auto is_near = [this](const PlacedBound& block) { return block.least < lowest_put_off_; };
  std::ranges::copy_if(put_off_, std::back_inserter(blocks_), is_near);
}

void ClosedRows::push(const PlacedBound& block) {
  blocks_.push_back(block);
  std::ranges::push_heap(blocks_, std::greater(), &PlacedBound::least);
}

const CodedValue& ClosedRows::value_for(const Coder& coder) {
  if (!values_.contains(&coder)) values_.emplace(&coder, coder.code(lookup_->question, lookup_->float_value()));
  return values_.at(&coder);
}

Steps ClosedRows::bound_on_cpu() {
  constexpr std::uint64_t kLeastComponentsForThreads = 1 << 22;
  std::uint64_t components = 0;
  const CodesChoice& choice = choice_.emplace(*lookup_);
  for (std::size_t number = 0; number < sources_.size(); ++number) {
    const Segment& segment = *lookup_->segments()[number].shared;
    if (segment.values().rows.empty() || (bounder_ != nullptr && bounder_->takes(number))) continue;
    const auto codes = choice.codes_of(segment);
    if (!codes->is_built()) co_await codes->finish(*workers_);
    sources_[number] = {.codes = codes, .value = &value_for(codes->coder())};
    components += segment.values().rows.size() * lookup_->version->coder->pitch();
  }
  Workers this_thread;
  CpuPass pass(sources_, blocks_);
  pass.leave_orders();
  if (bounder_ == nullptr) co_await lookup_->gather();
  co_await pass.run(components < kLeastComponentsForThreads ? this_thread : *workers_, lookup_->copy->sharing());
}

}  // namespace minima::index
