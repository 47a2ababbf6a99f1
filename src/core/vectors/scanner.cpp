#include "core/vectors/scanner.hpp"

#include <algorithm>
#include <utility>
#include <vector>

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
  Traversal(const Search& search, const Cuts& cuts, Scanner& scanner)
      : search_(search),
        cuts_(cuts),
        scanner_(&scanner),
        groups_(search.options.goal == Goal::groups ? search.a.size() : 0) {}

  // Hands out these rows' pairs or neighbours, or joins their groups.
  Steps scan_rows(Output& output, Range rows) {
    output_ = &output;
    if (search_.options.k == 0) co_return;
    const Range columns{.begin = 0, .end = search_.b.size()};
    output_->expect_work(static_cast<double>(search_.pairs_in({0, search_.a.size()}, columns)));
    output_->set_work_done(static_cast<double>(search_.pairs_in({0, rows.begin}, columns)));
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
        co_await deliver_neighbors<Match>(*output_, strip.size(), search_.options.k, Reader{scanner_});
      }
    }
  }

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
    if (!for_groups) co_await output_->deliver<Match>(pairs, Reader{scanner_});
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
  Scanner* scanner_;
  Range loaded_{};  // the slab that the scanner has loaded
  Groups groups_;
  std::vector<Match> links_;
};

Steps run(Output& output, Search search, Cuts cuts, std::unique_ptr<Scanner> scanner) {
  Traversal traversal(search, cuts, *scanner);
  co_await traversal.scan_rows(output, {.begin = 0, .end = search.a.size()});
  co_await deliver_members(output, traversal.groups());
}

class HeldVectors final : public HeldSearch {
 public:
  HeldVectors(const Search& search, const Cuts& cuts, std::unique_ptr<Scanner> scanner, const Context& context)
      : HeldSearch(context), search_(search), scanner_(std::move(scanner)), traversal_(search, cuts, *scanner_) {}

 private:
  [[nodiscard]] Parts cut(std::uint32_t count) const override { return search_.parts(count); }

  Steps find_part(Output& output, const Parts& parts, std::uint32_t part) override {
    return traversal_.scan_rows(output, parts.rows_of(part));
  }

  Search search_;
  std::unique_ptr<Scanner> scanner_;
  Traversal traversal_;
};

}  // namespace

std::unique_ptr<Job> start_job(const Search& search, const Cuts& cuts, std::unique_ptr<Scanner> scanner,
                               const Context& context) {
  if (search.options.held)
    return hold(std::make_shared<HeldVectors>(search, cuts, std::move(scanner), context), context);
  return with_equal_rows(Job::of(run, search, cuts, std::move(scanner)), context);
}

}  // namespace minima::vectors
