#include "core/equal_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/groups.hpp"
#include "core/job.hpp"
#include "core/stepwise.hpp"

namespace minima {
namespace {

struct EqualRows {
  std::vector<Member> left_out;  // each with the first row that equals it
  LiveRows kept;
};

const EqualRows* equal_rows_in(const Context& context) { return static_cast<const EqualRows*>(context.prepared.get()); }

// Equal rows agree in any sample of their bytes, so a long row's digest covers only its middle and its length.
Steps digest_rows(Corpus corpus, Workers& workers, std::vector<std::uint64_t>& digests) {
  constexpr std::uint32_t kRowsPerTask = 1024;
  constexpr std::size_t kMostBytes = 8192;
  co_await grow_in_steps(digests, corpus.size());
  const auto digest_some = [&](std::size_t task) {
    const Range rows = Range{0, corpus.size()}.piece(static_cast<std::uint32_t>(task) * kRowsPerTask, kRowsPerTask);
    for (std::uint32_t i = rows.begin; i < rows.end; ++i) {
      const std::size_t length = corpus.length(i);
      const std::size_t covered = std::min(length, kMostBytes);
      digests[i] = XXH3_64bits_withSeed(corpus.data(i) + ((length - covered) / 2), covered, length);
    }
  };
  co_await tasks_in_steps(workers, divide_up(corpus.size(), kRowsPerTask), digest_some);
}

// The table is a plain array, since a library's could neither be filled with zeros in steps nor be prefetched. A row
// whose digest is taken by a different row simply stays in the search.
Steps list_equal_rows(Corpus corpus, Workers& workers, std::vector<Member>& left_out) {
  constexpr std::size_t kAhead = 16;
  std::vector<std::uint64_t> digests;
  co_await digest_rows(corpus, workers, digests);
  std::vector<std::uint32_t> table;  // 1 + the first row with a digest
  co_await grow_in_steps(table, std::bit_ceil(2 * digests.size()));
  const std::size_t mask = table.size() - 1;
  std::vector<bool> has_second(digests.size());
  const auto visit = [&](std::size_t i) -> std::size_t {
    __builtin_prefetch(&table[digests[std::min(i + kAhead, digests.size() - 1)] & mask]);
    const auto row = static_cast<std::uint32_t>(i);
    std::size_t slot = digests[row] & mask;
    while (table[slot] != 0 && digests[table[slot] - 1] != digests[row]) slot = (slot + 1) & mask;
    if (table[slot] == 0) {
      table[slot] = row + 1;
      return 0;
    }
    const std::uint32_t first = table[slot] - 1;
    if (std::ranges::equal(corpus.vector(row), corpus.vector(first))) {
      make_room_if_long(left_out, digests.size());
      if (has_second[first]) left_out.push_back({.index = row, .first = first});
      has_second[first] = true;
    }
    return corpus.length(row) / 64;
  };
  co_await in_weighed_steps(digests.size(), visit);
}

// Whether a sample has equal rows. If not, they most likely make fewer pairs than there are rows, and are not worth
// looking for.
Steps sample_has_equal_rows(Corpus corpus, Workers& workers, bool& found) {
  const double share = 16 / std::sqrt(corpus.size() + 1.0);
  std::vector<Extent> sample;
  const auto consider = [&](std::size_t i) {
    if (static_cast<std::uint32_t>(XXH3_64bits(&i, sizeof i)) * 0x1p-32 < share) sample.push_back(corpus.extents[i]);
  };
  co_await in_steps(corpus.size(), consider);
  std::vector<std::uint64_t> digests;
  co_await digest_rows({.bytes = corpus.bytes, .extents = sample}, workers, digests);
  std::ranges::sort(digests);
  found = std::ranges::adjacent_find(digests) != digests.end();
}

Steps add_equal_rows(Output& output, std::unique_ptr<Job> job, const EqualRows* rows) {
  Groups groups(rows->kept.corpus().size() + static_cast<std::uint32_t>(rows->left_out.size()));
  const auto take = [&](std::span<const Member> members) {
    for (const Member& member : members) groups.join(rows->kept.row_of(member.index), rows->kept.row_of(member.first));
    output.expect_work(job->progress().total);
    output.set_work_done(job->progress().done);
  };
  co_await job->run<Member>(kItemsPerStep, take);
  const auto join = [&](std::size_t i) {
    const Member& row = rows->left_out[i];
    if (groups.was_joined(row.first)) groups.join(row.first, row.index);
  };
  co_await in_steps(rows->left_out.size(), join);
  co_await deliver_members(output, groups);
}

}  // namespace

Steps find_equal_rows(Corpus corpus, Context& context) {
  bool is_worthwhile = false;
  co_await sample_has_equal_rows(corpus, *context.workers, is_worthwhile);
  if (!is_worthwhile) co_return;
  const auto rows = std::make_shared<EqualRows>();
  co_await list_equal_rows(corpus, *context.workers, rows->left_out);
  if (rows->left_out.empty()) co_return;
  rows->kept.reserve(corpus.size() - rows->left_out.size());
  auto next = rows->left_out.cbegin();
  const auto stays = [&](std::uint32_t row) {
    if (next == rows->left_out.cend() || next->index != row) return true;
    ++next;
    return false;
  };
  co_await rows->kept.add(corpus, stays);
  context.prepared = rows;
}

Corpus without_equal_rows(const Corpus& corpus, const Context& context) {
  const EqualRows* const rows = equal_rows_in(context);
  return rows != nullptr ? rows->kept.corpus() : corpus;
}

std::unique_ptr<Job> with_equal_rows(std::unique_ptr<Job> job, const Context& context) {
  const EqualRows* const rows = equal_rows_in(context);
  return rows != nullptr ? Job::of(add_equal_rows, std::move(job), rows) : std::move(job);
}

}  // namespace minima
