#include "core/vectors/scanner.hpp"

#include <algorithm>
#include <utility>

#include "core/neighbors.hpp"
#include "core/output.hpp"

namespace minima::vectors {
namespace {

auto reader_of(Scanner& scanner) {
  return [&scanner](std::size_t first, std::span<Match> out) { scanner.read(first, out); };
}

double pairs_in(const Search& search, Range rows, Range columns) {
  return static_cast<double>(search.is_triangle() ? ascending_pairs(rows, columns)
                                                  : std::uint64_t{rows.size()} * columns.size());
}

Steps scan_blocks(Output& output, const Search& search, const Cuts& cuts, Scanner& scanner, Range strip, Range tile) {
  for (std::uint32_t row = strip.begin; row < strip.end; row += cuts.block_rows) {
    const std::uint32_t first = search.is_triangle() ? std::max(tile.begin, row) : tile.begin;
    for (std::uint32_t column = first; column < tile.end; column += cuts.block_columns) {
      const std::size_t pairs = scanner.scan(strip.part(row, cuts.block_rows), tile.part(column, cuts.block_columns));
      output.count_work(pairs_in(search, strip.part(row, cuts.block_rows), tile.part(column, cuts.block_columns)));
      co_await next_step();
      co_await output.deliver<Match>(pairs, reader_of(scanner));
    }
  }
}

Steps run(Output& output, Search search, Cuts cuts, std::unique_ptr<Scanner> scanner) {
  if (search.options.k == 0) co_return;
  const Range rows{.begin = 0, .end = search.a.size()};
  const Range columns{.begin = 0, .end = search.b.size()};
  output.expect_work(pairs_in(search, rows, columns));
  Range loaded{};
  for (std::uint32_t row = 0; row < rows.end; row += cuts.strip_rows) {
    const Range strip = rows.part(row, cuts.strip_rows);
    co_await scanner->load_strip(strip);
    for (std::uint32_t column = 0; column < columns.end; column += cuts.tile_columns) {
      const Range tile = columns.part(column, cuts.tile_columns);
      if (search.is_triangle() && tile.end <= strip.begin) continue;
      if (std::exchange(loaded, tile) != tile) co_await scanner->load_tile(tile);
      co_await scan_blocks(output, search, cuts, *scanner, strip, tile);
    }
    if (search.options.goal == Goal::neighbors) {
      co_await deliver_neighbors<Match>(output, strip.size(), search.options.k, reader_of(*scanner));
    }
  }
}

}  // namespace

std::unique_ptr<Job> start_job(const Search& search, const Cuts& cuts, std::unique_ptr<Scanner> scanner) {
  return Output::job_of(run, search, cuts, std::move(scanner));
}

}  // namespace minima::vectors
