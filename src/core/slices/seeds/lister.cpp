#include "core/slices/seeds/lister.hpp"

#include <algorithm>
#include <utility>

#include "core/stepwise.hpp"

namespace minima::slices::seeds {
namespace {

class Lister {
 public:
  Lister(Finder& finder, Output& output) : finder_(&finder), output_(&output) {}

  Steps list_all(std::vector<Block> blocks);

  std::vector<Match> listed;  // grows in each step

 private:
  Steps list(Block block);
  void keep_closest(std::span<const Match> found);
  void end_row();

  Finder* finder_;
  Output* output_;
  std::uint32_t row_number_ = 0;
  std::vector<Match> row_;             // the closest match so far of each pair in the current row
  std::vector<std::uint32_t> in_row_;  // each column's index in row_; arbitrary if row_ lacks the column
};

Steps Lister::list_all(std::vector<Block> blocks) {
  const Search& search = finder_->search();
  for (Block& block : blocks) {
    if (finder_->is_mirrored()) std::swap(block.a, block.b);
    if (search.within_one_corpus) block.b.begin = std::max(block.b.begin, block.a.begin + 1);
  }
  std::erase_if(blocks, [](const Block& block) { return block.a.empty() || block.b.empty(); });
  Range left{.begin = search.b.size(), .end = 0};
  for (const Block& block : blocks) {
    left = {.begin = std::min(left.begin, block.b.begin), .end = std::max(left.end, block.b.end)};
  }
  // A batch job's parts come in any order, so if all of b fits, it is indexed once for all of them.
  if (search.options.held && finder_->places_b().count() <= finder_->room().indexed_places) left = {0, search.b.size()};
  co_await grow_in_steps(in_row_, search.b.size());

  while (!left.empty()) {
    const Range columns = finder_->places_b().fitting(left, finder_->room().indexed_places);
    const Range indexed = finder_->indexed();
    if (columns.begin < indexed.begin || columns.end > indexed.end) co_await finder_->index(columns);
    for (Block block : blocks) {
      block.b = {.begin = std::max(block.b.begin, columns.begin), .end = std::min(block.b.end, columns.end)};
      if (search.within_one_corpus) block.a = block.a.below(block.b.end - 1);
      if (!block.b.empty()) co_await list(block);
    }
    left.begin = columns.end;
  }
}

Steps Lister::list(Block block) {
  const Places& places = finder_->places_a();
  const std::uint32_t most = finder_->room().batch_places;
  const Finder::Take take = [this](std::span<const Match> found) { keep_closest(found); };
  for (Range rows{}; !block.a.empty(); block.a.begin = rows.end) {
    rows = places.fitting(block.a, most);
    const auto count = static_cast<std::uint32_t>(places.count_in(rows));
    const double pairs = pairs_in(finder_->search(), {.a = rows, .b = block.b});
    for (std::uint32_t done = 0; done < count; done += most) {
      const Batch batch{.rows = rows,
                        .first_place = places.first_of(rows.begin) + done,
                        .places = std::min(most, count - done),
                        .columns = block.b};
      co_await finder_->find(batch, take);
      output_->count_work(pairs * batch.places / count);
    }
    end_row();
  }
}

// Ties are settled by the offsets in the caller's order of a and b, so a mirrored finder's matches are mirrored back
// first.
void Lister::keep_closest(std::span<const Match> found) {
  const bool mirrored = finder_->is_mirrored();
  for (const Match& own : found) {
    if (std::exchange(row_number_, own.a) != own.a) end_row();
    const Match match = mirrored ? own.mirrored() : own;
    std::uint32_t& place = in_row_[own.b];
    if (place < row_.size() && row_[place].a == match.a && row_[place].b == match.b) {
      row_[place] = std::min(row_[place], match);
    } else {
      place = static_cast<std::uint32_t>(row_.size());
      row_.push_back(match);
    }
  }
}

void Lister::end_row() {
  listed.insert(listed.end(), row_.begin(), row_.end());
  row_.clear();
}

}  // namespace

Steps list_matches(Finder& finder, std::vector<Block> blocks, Output& output,
                   std::function<Steps(std::span<const Match>)> take) {
  Lister lister(finder, output);
  Steps steps = lister.list_all(std::move(blocks));
  for (bool more = true; more; lister.listed.clear()) {
    more = steps.advance();
    if (!lister.listed.empty()) co_await take(lister.listed);
    co_await next_step();
  }
}

}  // namespace minima::slices::seeds
