#include "core/vectors/scanner.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/crew.hpp"
#include "core/equal_rows.hpp"
#include "core/groups.hpp"
#include "core/held.hpp"
#include "core/job.hpp"
#include "core/neighbors.hpp"

namespace minima::vectors {
namespace {

// Takes a scanner through the strips, slabs and blocks of a search.
class Traversal {
 public:
  Traversal(const Search& search, CutScanner made)
      : search_(search),
        cuts_(made.cuts),
        scanner_(std::move(made.scanner)),
        groups_(search.options.goal == Goal::groups ? search.a.size() : 0) {}

  // Hands out these rows' pairs or neighbours, or joins their groups.
  Steps scan_rows(Output& output, Range rows) {
    output_ = &output;
    if (search_.options.k == 0) co_return;
    const Range columns{.begin = 0, .end = search_.b.size()};
    for (std::uint32_t row = rows.begin; row < rows.end; row += cuts_.strip_rows) {
      const Range strip = rows.piece(row, cuts_.strip_rows);
      co_await scanner_->load_strip(strip);
      for (std::uint32_t column = 0; column < columns.end; column += cuts_.slab_columns) {
        const Range slab = columns.piece(column, cuts_.slab_columns);
        if (search_.is_triangle() && slab.end <= strip.begin) continue;
        if (std::exchange(loaded_, slab) != slab) co_await scanner_->load_slab(slab);
        co_await scan_blocks(strip, slab);
      }
      if (search_.options.keeps_heaps()) {
        co_await deliver_neighbors<Match>(*output_, strip.size(), search_.options.k, Reader{scanner_.get()});
      }
    }
  }

  [[nodiscard]] const Search& search() const { return search_; }
  Groups& groups() { return groups_; }

 private:
  struct Reader {
    Scanner* scanner;
    void operator()(std::size_t first, std::span<Match> out) const { scanner->read(first, out); }
  };

  Steps scan_blocks(Range strip, Range slab) {
    for (std::uint32_t row = strip.begin; row < strip.end; row += cuts_.block_rows) {
      const std::uint32_t first = search_.is_triangle() ? std::max(slab.begin, row) : slab.begin;
      for (std::uint32_t column = first; column < slab.end; column += cuts_.block_columns) {
        co_await scan_block(strip.piece(row, cuts_.block_rows), slab.piece(column, cuts_.block_columns));
      }
    }
  }

  // For groups, a block whose vectors are one group already is not scanned. As a result, the search gets faster with
  // many duplicates.
  Steps scan_block(Range rows, Range columns) {
    constexpr std::size_t kLinksPerStep = 1 << 18;
    const bool for_groups = search_.options.goal == Goal::groups;
    const std::size_t pairs = for_groups && groups_.are_one(rows, columns) ? 0 : scanner_->scan(rows, columns);
    output_->count_work(static_cast<double>(search_.pairs_in(rows, columns)));
    co_await next_step();
    if (!for_groups) co_await output_->deliver<Match>(pairs, Reader{scanner_.get()});
    for (std::size_t first = 0; for_groups && first < pairs; first += kLinksPerStep) {
      links_.resize(std::min(kLinksPerStep, pairs - first));
      scanner_->read(first, links_);
      for (const Match& link : links_) groups_.join(link.a, link.b);
      co_await next_step();
    }
  }

  Output* output_ = nullptr;
  Search search_;
  Cuts cuts_;
  std::unique_ptr<Scanner> scanner_;
  Range loaded_{};  // the slab that the scanner has loaded
  Groups groups_;
  std::vector<Match> links_;
};

// Each card gets some, so that they end together. The neighbours of one are few enough to wait for those before them.
std::vector<Range> pieces_of(const Search& search, Range rows, std::size_t cards) {
  constexpr std::uint32_t kPiecesPerCard = 8;
  constexpr std::uint32_t kMostNeighbors = 1 << 20;
  if (cards == 1) return {rows};
  const std::uint32_t height = std::clamp(divide_up(rows.size(), kPiecesPerCard * static_cast<std::uint32_t>(cards)),
                                          1U, divide_up(kMostNeighbors, std::max(search.options.k, 1U)));
  std::vector<Range> pieces;
  for (std::uint32_t row = rows.begin; row < rows.end; row += height) pieces.push_back(rows.piece(row, height));
  return pieces;
}

Steps scan_dealt(Dealer<Range>* dealer, Output& output, Traversal& traversal) {
  while (const Range* const rows = dealer->take()) co_await traversal.scan_rows(output, *rows);
}

Steps scan_together(Output& output, Crew<Traversal>& crew, Range rows) {
  const Search& search = crew.first().search();
  const Range columns{.begin = 0, .end = search.b.size()};
  output.expect_work(static_cast<double>(search.pairs_in({0, search.a.size()}, columns)));
  output.set_work_done(static_cast<double>(search.pairs_in({0, rows.begin}, columns)));
  Dealer dealer(pieces_of(search, rows, crew.size()));
  const auto merge = [&search](Output& all, Shift& shift) {
    return search.options.keeps_heaps() ? merge_neighbors<Match>(all, shift, search.options.k)
                                        : interleave<Match>(all, shift);
  };
  co_await crew.run(output, std::bind_front(scan_dealt, &dealer), merge);
}

Steps run(Output& output, Crew<Traversal> crew) {
  co_await scan_together(output, crew, {.begin = 0, .end = crew.first().search().a.size()});
  co_await deliver_members(output, crew.first().groups());
}

class HeldVectors final : public HeldSearch {
 public:
  HeldVectors(Crew<Traversal> crew, const Context& context) : HeldSearch(context), crew_(std::move(crew)) {}

 private:
  [[nodiscard]] Parts cut(std::uint32_t count) const override { return crew_.first().search().parts(count); }

  Steps find_part(Output& output, const Parts& parts, std::uint32_t part) override {
    return scan_together(output, crew_, parts.rows_of(part));
  }

  Crew<Traversal> crew_;
};

}  // namespace

std::unique_ptr<Job> start_job(const Search& search, const std::function<CutScanner()>& make, const Context& context) {
  Crew<Traversal> crew(context, [&] { return std::make_unique<Traversal>(search, make()); });
  if (search.options.held) return hold(std::make_shared<HeldVectors>(std::move(crew), context), context);
  return with_equal_rows(Job::of(run, std::move(crew)), context);
}

std::unique_ptr<Job> start_job(const Search& search, const Cuts& cuts, std::unique_ptr<Scanner> scanner,
                               const Context& context) {
  return start_job(search, [&] { return CutScanner{.cuts = cuts, .scanner = std::move(scanner)}; }, context);
}

}  // namespace minima::vectors
