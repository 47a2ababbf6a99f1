#include "core/slices/jobs.hpp"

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

Sweep sweep_part(Output& output, const Search& search, const Tuning& tuning, Scanner& scanner) {
  std::vector<Block> blocks = blocks_of_part(search);
  double pairs = 0;
  for (const Block& block : blocks) pairs += pairs_in(search, block);
  output.expect_work(pairs);
  return {search, tuning, scanner, std::move(blocks), output};
}

// Hands out each block's pairs before it scans the next.
Steps find_pairs(Output& output, Search search, Tuning tuning, std::unique_ptr<Scanner> scanner) {
  const auto read = [&](std::size_t first, std::span<Match> matches) { scanner->read_pairs(first, matches); };
  Sweep sweep = sweep_part(output, search, tuning, *scanner);
  for (State state = sweep.step(); state != State::finished; state = sweep.step()) {
    const std::size_t count = state == State::scanned ? scanner->select_pairs({}) : 0;
    co_await next_step();
    co_await output.deliver<Match>(count, read);
  }
}

Steps find_neighbors(Output& output, Search search, Tuning tuning, std::unique_ptr<Scanner> scanner) {
  if (search.options.k == 0) co_return;
  const auto read = [&](std::size_t first, std::span<Match> matches) { scanner->read_neighbors(first, matches); };
  Sweep sweep = sweep_part(output, search, tuning, *scanner);
  for (State state = sweep.step(); state != State::finished; state = sweep.step()) {
    if (state == State::scanned) scanner->keep_neighbors();
    co_await next_step();
  }
  co_await deliver_neighbors<Match>(output, search.a.size(), search.options.k, read);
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
