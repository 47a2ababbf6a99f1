#include "core/slices/job.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "core/equal_rows.hpp"
#include "core/groups.hpp"
#include "core/held.hpp"
#include "core/job.hpp"
#include "core/neighbors.hpp"
#include "core/slices/cpu_scanner.hpp"
#include "core/slices/overlaps.hpp"
#include "core/slices/parts.hpp"
#include "core/slices/seeds/grouping.hpp"
#include "core/slices/sweep.hpp"
#include "core/slices/tuning.hpp"
#include "core/slices/widening.hpp"

namespace minima::slices {
namespace {

double pairs_above_row(const Search& search, std::uint32_t row) {
  return pairs_in(search, {.a = {0, row}, .b = {0, search.b.size()}});
}

std::vector<Block> expect_part(Output& output, const Search& search) {
  std::vector<Block> blocks = blocks_of_part(search);
  double pairs = 0;
  for (const Block& block : blocks) pairs += pairs_in(search, block);
  output.expect_work(pairs);
  return blocks;
}

Steps sweep_dealt(Searcher& searcher, Dealer<Blocks>& dealer, Output& output, const Taker& taker) {
  co_await searcher.scanner->load();
  while (const Blocks* const piece = dealer.take()) co_await sweep(searcher, *piece, output, taker);
}

// Hands out each block's pairs before it goes on to the next.
Steps deliver_own_pairs(Dealer<Blocks>* dealer, Output& output, Searcher& searcher) {
  Scanner& scanner = *searcher.scanner;
  const auto read = [&](std::size_t first, std::span<Match> matches) { scanner.read_pairs(first, matches); };
  const Taker taker{
      .scanned = [&](const Block& /*block*/) -> Steps {
        const std::size_t count = scanner.select_pairs({});
        if (count > 0) co_await next_step();
        co_await output.deliver<Match>(count, read);
      },
      .listed = [&](const Block& /*block*/, std::span<const Match> matches) { return output.deliver<Match>(matches); }};
  co_await sweep_dealt(searcher, *dealer, output, taker);
}

Steps offer_to_heaps(Searcher& searcher, std::span<const Match> matches) {
  for (std::size_t done = 0; done < matches.size(); done += Scanner::kMostOffers) {
    searcher.scanner->offer(matches.subspan(done, std::min(Scanner::kMostOffers, matches.size() - done)));
    co_await next_step();
  }
}

// Finds and hands out the neighbours of `rows`. A block's limit is the greatest reach of its heaps.
Steps deliver_own_nearest(Dealer<Blocks>* dealer, Range rows, Output& output, Searcher& searcher) {
  const std::size_t k = searcher.search.options.k;
  if (k == 0) co_return;
  Scanner& scanner = *searcher.scanner;
  const Taker taker{
      .scanned =
          [&](const Block& /*block*/) {
            scanner.keep_neighbors();
            return Steps();
          },
      .listed = [&](const Block& /*block*/, std::span<const Match> found) { return offer_to_heaps(searcher, found); },
      .limit = [&](const Block& block) { return scanner.reach(block).most; }};
  co_await sweep_dealt(searcher, *dealer, output, taker);
  const auto read = [&](std::size_t first, std::span<Match> matches) {
    scanner.read_neighbors((rows.begin * k) + first, matches);
  };
  co_await deliver_neighbors<Match>(output, rows.size(), k, read);
}

Steps deliver_pairs(Output& output, Crew<Searcher>& crew, Blocks blocks) {
  Dealer dealer(pieces_for(crew.first().search, std::move(blocks), crew.size()));
  co_await crew.run(output, std::bind_front(deliver_own_pairs, &dealer), interleave<Match>);
}

Steps deliver_nearest(Output& output, Crew<Searcher>& crew, std::vector<Blocks> pieces, Range rows) {
  Dealer dealer(std::move(pieces));
  const auto merge = [k = crew.first().search.options.k](Output& all, Shift& shift) {
    return merge_neighbors<Match>(all, shift, k);
  };
  co_await crew.run(output, std::bind_front(deliver_own_nearest, &dealer, rows), merge);
}

Steps find_pairs(Output& output, Crew<Searcher> crew) {
  co_await deliver_pairs(output, crew, expect_part(output, crew.first().search));
}

// Finds the matching pairs on the device, and then the overlaps of those pairs alone on the CPU.
Steps find_overlaps(Output& output, std::unique_ptr<Searcher> searcher) {
  static constexpr std::size_t kPairsAtOnce = 1 << 12;
  const auto listed = [&](const Block& /*block*/, std::span<const Match> pairs) {
    return deliver_overlaps(output, searcher->search, *searcher->workers, pairs);
  };
  const auto scanned = [&](const Block& block) -> Steps {
    const std::size_t count = searcher->scanner->select_pairs({});
    if (count > 0) co_await next_step();
    std::vector<Match> pairs;
    for (std::size_t done = 0; done < count; done += pairs.size()) {
      pairs.resize(std::min(count - done, kPairsAtOnce));
      searcher->scanner->read_pairs(done, pairs);
      co_await listed(block, pairs);
    }
  };
  const Taker taker{.scanned = scanned, .listed = listed};
  co_await sweep(*searcher, expect_part(output, searcher->search), output, taker);
}

Steps find_neighbors(Output& output, Crew<Searcher> crew) {
  const Searcher& first = crew.first();
  const Search& search = first.search;
  std::vector<Blocks> pieces = pieces_for(search, expect_part(output, search), crew.size());
  if (first.filters.may_choose() && search.options.parts == 1)
    pieces = widening_blocks(search, first.tuning, static_cast<std::uint32_t>((2 * crew.size()) - 1));
  co_await deliver_nearest(output, crew, std::move(pieces), {.begin = 0, .end = search.a.size()});
}

// The closest pair is also its first vector's nearest neighbour, under the same rule for ties. So this looks for each
// vector's nearest, but no farther than the closest pair so far.
Steps find_closest(Output& output, std::unique_ptr<Searcher> searcher) {
  constexpr std::uint32_t kHeapsPerStep = 1 << 18;
  const Search& search = searcher->search;
  if (search.options.k == 0) co_return;
  double least = search.options.max_distance;
  const auto listed = [&](Block block, std::span<const Match> matches) -> Steps {
    co_await offer_to_heaps(*searcher, matches);
    least = std::min(least, searcher->scanner->reach(block).least);
  };
  const auto scanned = [&](const Block& block) {
    searcher->scanner->keep_neighbors();
    return listed(block, {});
  };
  const Taker taker{.scanned = scanned, .listed = listed, .limit = [&](const Block& /*block*/) { return least; }};
  co_await sweep(*searcher, expect_part(output, search), output, taker);

  auto best = no_neighbor<Match>();
  std::vector<Match> nearest;
  for (std::uint32_t first = 0; first < search.a.size(); first += kHeapsPerStep) {
    nearest.resize(std::min(kHeapsPerStep, search.a.size() - first));
    searcher->scanner->read_neighbors(first, nearest);
    best = std::min(best, std::ranges::min(nearest));
    co_await next_step();
  }
  if (best != no_neighbor<Match>()) co_await output.deliver<Match>(std::span(&best, 1));
}

// Removes `rows` from the ranges of rows that are `waiting`, and returns the blocks of pairs that their heaps have not
// yet been offered. A pair is offered to both its heaps as soon as either of its rows is taken. So it is scanned once,
// in whatever order the rows are taken.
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

class HeldSlices final : public HeldSearch {
 public:
  HeldSlices(Crew<Searcher> crew, const Context& context)
      : HeldSearch(context), crew_(std::move(crew)), waiting_{{.begin = 0, .end = crew_.first().search.a.size()}} {}

 private:
  [[nodiscard]] Parts cut(std::uint32_t count) const override { return parts_of(crew_.first().search, count); }

  Steps find_part(Output& output, const Parts& parts, std::uint32_t part) override {
    const Search& search = crew_.first().search;
    const Range rows = parts.rows_of(part);
    output.expect_work(pairs_above_row(search, search.a.size()));
    output.set_work_done(pairs_above_row(search, rows.begin));
    if (search.options.goal == Goal::pairs) return deliver_pairs(output, crew_, blocks_of(search, parts, part));
    return deliver_nearest(output, crew_, pieces_for(search, take_rows(search, rows, waiting_), crew_.size()), rows);
  }

  Crew<Searcher> crew_;
  std::vector<Range> waiting_;
};

// The first strip takes about a step, so that a LIMIT is met soon. Each later strip has twice the rows, up to what
// fits, since higher strips make better tiles.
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
Steps fill_matrix(Output& output, std::unique_ptr<Searcher> searcher) {
  const Search& search = searcher->search;
  Scanner* const scanner = searcher->scanner.get();
  std::vector<float> listed;  // the strip of a seeded search
  const auto read = [&](std::size_t first, std::span<float> distances) {
    if (listed.empty()) {
      scanner->read_distances(first, distances);
    } else {
      std::ranges::copy(std::span(listed).subspan(first, distances.size()), distances.begin());
    }
  };
  const std::uint32_t count = search.a.size();
  output.expect_work(pairs_in(search, whole_block(search)));
  Range rows{};
  const auto scanned = [&](const Block& /*block*/) {
    scanner->store_distances(rows);
    return Steps();
  };
  const auto store = [&](const Block& /*block*/, std::span<const Match> matches) {
    const Strip strip{.rows = rows, .distances = listed.data()};
    for (const Match& match : matches) strip.at(match.a, match.b, count) = static_cast<float>(match.distance);
    return Steps();
  };
  const Taker taker{.scanned = scanned, .listed = store};
  while (rows.end + 1 < count) {
    rows = next_strip(search, searcher->tuning, rows);
    if (search.options.seeded) listed.assign(strip_size(rows, count), std::numeric_limits<float>::quiet_NaN());
    std::vector<Block> blocks{{.a = rows, .b = {rows.begin, count}}};
    co_await sweep(*searcher, std::move(blocks), output, taker);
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
// are one group already is not scanned. As a result, the search gets faster with many duplicates, not slower.
Steps find_groups(Output& output, std::unique_ptr<Searcher> searcher) {
  Scanner* const scanner = searcher->scanner.get();
  static constexpr std::size_t kLinksPerStep = 1 << 16;
  Groups groups(searcher->search.a.size());
  const auto join = [&](const Block& /*block*/, std::span<const Match> links) {
    for (const Match& link : links) groups.join(link.a, link.b);
    return Steps();
  };
  const auto scanned = [&](const Block& block) -> Steps {
    for (std::vector<Match> links;;) {
      const std::size_t count = scanner->select_pairs(groups_in(block, groups));
      links.resize(std::min(count, kLinksPerStep));
      scanner->read_pairs(0, links);
      join(block, links);
      if (count == links.size()) co_return;
      co_await next_step();
    }
  };
  const Taker taker{.scanned = scanned, .listed = join, .needless = [&](const Block& block) {
                      return groups.are_one(block.a, block.b);
                    }};
  co_await sweep(*searcher, expect_part(output, searcher->search), output, taker);
  co_await deliver_members(output, groups);
}

}  // namespace

std::unique_ptr<Job> start_job(Crew<Searcher> crew, const Context& context) {
  const Search& search = crew.first().search;
  if (search.options.held) return hold(std::make_shared<HeldSlices>(std::move(crew), context), context);
  switch (search.options.goal) {
    case Goal::pairs:
      return Job::of(find_pairs, std::move(crew));
    case Goal::neighbors:
      return Job::of(find_neighbors, std::move(crew));
    case Goal::matrix:
      return Job::of(fill_matrix, crew.release_first());
    case Goal::groups:
      return with_equal_rows(Job::of(find_groups, crew.release_first()), context);
    case Goal::closest:
      return Job::of(find_closest, crew.release_first());
    case Goal::overlaps:
      return Job::of(find_overlaps, crew.release_first());
  }
  throw Input::malformed();
}

std::unique_ptr<Job> start_job(const Search& search, const Tuning& tuning, std::unique_ptr<Scanner> scanner,
                               const Context& context) {
  return start_job(Crew(std::make_unique<Searcher>(search, tuning, std::move(scanner), *context.workers)), context);
}

std::unique_ptr<Job> start_job(const Search& search, std::unique_ptr<seeds::Finder> finder, const Context& context) {
  Workers& workers = *context.workers;
  if (search.options.goal == Goal::groups)
    return with_equal_rows(Job::of(seeds::find_groups, std::move(finder)), context);
  auto searcher =
      std::make_unique<Searcher>(search, cpu_tuning(workers.count()), make_cpu_scanner(search, workers), workers);
  searcher->finder = std::move(finder);
  return start_job(Crew(std::move(searcher)), context);
}

}  // namespace minima::slices
