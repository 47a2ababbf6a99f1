#include "core/slices/job.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "core/groups.hpp"
#include "core/neighbors.hpp"
#include "core/output.hpp"
#include "core/slices/parts.hpp"
#include "core/slices/sweep.hpp"

namespace minima::slices {
namespace {

using State = Sweep::State;

double pairs_above_row(const Search& search, std::uint32_t row) {
  return pairs_in(search, {.a = {0, row}, .b = {0, search.b.size()}});
}

Sweep sweep_part(Output& output, const Search& search, const Tuning& tuning, Scanner& scanner) {
  std::vector<Block> blocks = blocks_of_part(search);
  double pairs = 0;
  for (const Block& block : blocks) pairs += pairs_in(search, block);
  output.expect_work(pairs);
  return {search, tuning, scanner, std::move(blocks), output};
}

// Hands out each block's pairs before it scans the next.
Steps deliver_pairs(Output& output, Sweep sweep, Scanner& scanner) {
  const auto read = [&](std::size_t first, std::span<Match> matches) { scanner.read_pairs(first, matches); };
  for (State state = sweep.step(); state != State::finished; state = sweep.step()) {
    const std::size_t count = state == State::scanned ? scanner.select_pairs({}) : 0;
    co_await next_step();
    co_await output.deliver<Match>(count, read);
  }
}

Steps deliver_nearest(Output& output, Sweep sweep, Scanner& scanner, Range rows, std::size_t k) {
  if (k == 0) co_return;
  for (State state = sweep.step(); state != State::finished; state = sweep.step()) {
    if (state == State::scanned) scanner.keep_neighbors();
    co_await next_step();
  }
  const auto read = [&](std::size_t first, std::span<Match> matches) {
    scanner.read_neighbors((rows.begin * k) + first, matches);
  };
  co_await deliver_neighbors<Match>(output, rows.size(), k, read);
}

Steps find_pairs(Output& output, Search search, Tuning tuning, std::unique_ptr<Scanner> scanner) {
  co_await deliver_pairs(output, sweep_part(output, search, tuning, *scanner), *scanner);
}

Steps find_neighbors(Output& output, Search search, Tuning tuning, std::unique_ptr<Scanner> scanner) {
  const Range rows{.begin = 0, .end = search.a.size()};
  co_await deliver_nearest(output, sweep_part(output, search, tuning, *scanner), *scanner, rows, search.options.k);
}

// Takes `rows` out of the runs of rows that are `waiting`, and returns the pairs that their heaps still lack. A pair is
// offered to both its heaps when the first of its rows has its turn, so in any order of turns it is scanned once.
std::vector<Block> take_rows(const Search& search, Range rows, std::vector<Range>& waiting) {
  if (!search.within_one_corpus) return {{.a = rows, .b = {0, search.b.size()}}};
  std::vector<Block> blocks;
  std::vector<Range> left;
  for (const Range run : waiting) {
    const Range before{.begin = run.begin, .end = std::min(run.end, rows.begin)};
    const Range from{.begin = std::max(run.begin, rows.begin), .end = run.end};
    const Range after{.begin = std::max(run.begin, rows.end), .end = run.end};
    blocks.push_back({.a = before, .b = rows});
    blocks.push_back({.a = rows, .b = from});
    if (!before.empty()) left.push_back(before);
    if (!after.empty()) left.push_back(after);
  }
  waiting = std::move(left);
  return blocks;
}

// The progress is that of the whole search, supposing that the earlier parts are done.
Steps find_by_cue(Output& output, Search search, Tuning tuning, std::unique_ptr<Scanner> scanner) {
  search.options.parts = output.cue().parts;
  const Parts parts(search);
  std::vector<Range> waiting{{.begin = 0, .end = search.a.size()}};
  output.expect_work(pairs_above_row(search, search.a.size()));
  while (output.cue().part < search.options.parts) {
    const Range rows = parts.rows_of(output.cue().part);
    output.set_work_done(pairs_above_row(search, rows.begin));
    const bool of_pairs = search.options.goal == Goal::pairs;
    std::vector<Block> blocks = of_pairs ? parts.blocks_of(output.cue().part) : take_rows(search, rows, waiting);
    Sweep sweep(search, tuning, *scanner, std::move(blocks), output);
    // NOLINTNEXTLINE(misc-const-correctness): awaiting changes it
    Steps part = of_pairs ? deliver_pairs(output, std::move(sweep), *scanner)
                          : deliver_nearest(output, std::move(sweep), *scanner, rows, search.options.k);
    co_await part;
    co_await output.deliver<Match>(std::span(&kEndOfPart, 1));
  }
  throw Input::malformed();
}

// The first strip takes about a step, so that a LIMIT is met soon. Each later one is twice as high, since high
// strips make better tiles, as far as there is room.
Range next_strip(const Search& search, const Tuning& tuning, Range previous) {
  const std::uint32_t width = search.a.size() - previous.end;
  double rows = 2.0 * previous.size();
  if (previous.empty()) {
    const Block all{.a = {0, width}, .b = {0, width}};
    rows = width * tuning.step_cost / estimate(search, all, tuning).cost;
  }
  const std::uint64_t room = std::min<std::uint64_t>(largest_strip(search, tuning) / (width - 1), width);
  return {.begin = previous.end,
          .end = previous.end + static_cast<std::uint32_t>(std::clamp(rows, 1.0, static_cast<double>(room)))};
}

// Fills a strip of whole rows, hands it out, and goes on to the next.
Steps fill_matrix(Output& output, Search search, Tuning tuning, std::unique_ptr<Scanner> scanner) {
  const auto read = [&](std::size_t first, std::span<float> distances) { scanner->read_distances(first, distances); };
  const std::uint32_t count = search.a.size();
  output.expect_work(pairs_in(search, {.a = {0, count}, .b = {0, count}}));
  for (Range rows{}; rows.end + 1 < count;) {
    rows = next_strip(search, tuning, rows);
    Sweep sweep(search, tuning, *scanner, {{.a = rows, .b = {rows.begin, count}}}, output);
    for (State state = sweep.step(); state != State::finished; state = sweep.step()) {
      if (state == State::scanned) scanner->store_distances(rows);
      co_await next_step();
    }
    co_await output.deliver<float>(strip_size(rows, count), read);
  }
}

// The groups of the block's rows, and then of its columns.
std::vector<std::uint32_t> groups_in(const Block& block, Groups& groups) {
  std::vector<std::uint32_t> found;
  for (const Range side : {block.a, block.b}) {
    for (std::uint32_t i = side.begin; i < side.end; ++i) found.push_back(groups.first_of(i));
  }
  return found;
}

// The device selects only pairs that join two groups, and selects anew after each batch of them. A block whose vectors
// are one group already is not scanned. So many duplicates make it faster, not slower.
Steps find_groups(Output& output, Search search, Tuning tuning, std::unique_ptr<Scanner> scanner) {
  constexpr std::size_t kLinksPerStep = 1 << 16;
  Groups groups(search.a.size());
  const auto is_one_group = [&](const Block& block) {
    const std::vector<std::uint32_t> found = groups_in(block, groups);
    return std::ranges::count(found, found.front()) == std::ssize(found);
  };
  std::vector<Match> links;
  Sweep sweep = sweep_part(output, search, tuning, *scanner);
  for (State state = sweep.step(); state != State::finished; state = sweep.step(is_one_group)) {
    for (bool more = state == State::scanned; more;) {
      const std::size_t count = scanner->select_pairs(groups_in(sweep.block(), groups));
      links.resize(std::min(count, kLinksPerStep));
      scanner->read_pairs(0, links);
      for (const Match& link : links) groups.join(link.a, link.b);
      more = count > links.size();
      if (more) co_await next_step();
    }
    co_await next_step();
  }
  co_await deliver_members(output, groups);
}

}  // namespace

std::unique_ptr<Job> start_job(const Search& search, const Tuning& tuning, std::unique_ptr<Scanner> scanner) {
  if (search.options.cued) return Output::job_of(find_by_cue, search, tuning, std::move(scanner));
  switch (search.options.goal) {
    case Goal::pairs:
      return Output::job_of(find_pairs, search, tuning, std::move(scanner));
    case Goal::neighbors:
      return Output::job_of(find_neighbors, search, tuning, std::move(scanner));
    case Goal::matrix:
      return Output::job_of(fill_matrix, search, tuning, std::move(scanner));
    case Goal::groups:
      return Output::job_of(find_groups, search, tuning, std::move(scanner));
  }
  throw Input::malformed();
}

}  // namespace minima::slices
