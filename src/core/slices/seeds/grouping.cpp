// A large set of similar vectors has very many seeds, and few of those join two groups. So copies of a vector are left
// out, and the finder walks no seeds within a group.
#include "core/slices/seeds/grouping.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/groups.hpp"
#include "core/slices/seeds/index.hpp"
#include "core/slices/seeds/lister.hpp"
#include "core/stepwise.hpp"

namespace minima::slices::seeds {
namespace {

// A vector with the same bytes as an earlier one.
struct Duplicate {
  std::uint32_t vector;
  std::uint32_t first;
};

// Lists the third and later vectors of each set of identical ones. They need no search: they belong to the group of the
// first, and the second stays in the search to show whether the copies match each other. This holds only if the lags
// are symmetric, so otherwise nothing is listed.
Steps find_copies(const Finder& finder, Workers& workers, std::vector<Duplicate>& copies) {
  constexpr std::uint64_t kPlacesPerTask = 1 << 18;
  const Corpus& corpus = finder.search().a;
  const Places& places = finder.places_a();
  if (finder.search().band.least != -finder.search().band.most) co_return;

  std::vector<std::uint64_t> digests;
  co_await grow_in_steps(digests, corpus.size());
  const auto digest_some = [&](std::size_t task) {
    places.for_each_vector(task * kPlacesPerTask, std::min(kPlacesPerTask, places.count() - (task * kPlacesPerTask)),
                           [&](std::uint32_t i, Range own) {
                             if (own.begin == 0) digests[i] = XXH3_64bits(corpus.data(i), corpus.length(i));
                           });
  };
  co_await tasks_in_steps(workers, divide_up(places.count(), kPlacesPerTask), digest_some);

  struct Kind {
    std::uint32_t first;
    bool has_second;
  };
  tsl::robin_map<std::uint64_t, Kind> kinds;
  for (Range left{0, corpus.size()}; !left.empty();) {
    for (const Range some = places.fitting(left, kPlacesPerTask); left.begin < some.end; ++left.begin) {
      const auto [entry, is_new] =
          kinds.try_emplace(digests[left.begin], Kind{.first = left.begin, .has_second = false});
      if (is_new || !std::ranges::equal(corpus.vector(left.begin), corpus.vector(entry->second.first))) continue;
      if (std::exchange(entry.value().has_second, true))
        copies.push_back({.vector = left.begin, .first = entry->second.first});
    }
    co_await next_step();
  }
}

}  // namespace

Steps find_groups(Output& output, std::unique_ptr<Finder> finder, Workers* workers) {
  // A link costs about as much as updating the groups of this many vectors, which sets how often they are updated.
  constexpr std::uint32_t kVectorsPerLink = 64;
  const Block all = whole_block(finder->search());
  const std::uint32_t count = all.a.size();
  output.expect_work(pairs_in(finder->search(), all));
  std::vector<Duplicate> copies;
  co_await find_copies(*finder, *workers, copies);
  std::vector<std::uint32_t> known;  // the groups as the finder knows them
  co_await grow_in_steps(known, count);
  for (const Duplicate& copy : copies) known[copy.vector] = kLeftOut;

  Groups groups(count);
  Lister lister(*finder, {all}, output);
  for (bool more = true; more;) {
    more = false;  // stays false if all vectors are in one group
    const auto update = [&](std::size_t i) {
      if (known[i] != kLeftOut) known[i] = groups.first_of(static_cast<std::uint32_t>(i));
      more = more || (known[i] != 0 && known[i] != kLeftOut);
    };
    co_await in_steps(count, update);
    finder->set_groups(known);
    for (std::size_t links = 0; more && links <= count / kVectorsPerLink; links += lister.matches().size()) {
      more = lister.step();
      for (const Match& link : lister.matches()) groups.join(link.a, link.b);
      co_await next_step();
    }
  }

  const auto join_copy = [&](std::size_t i) {
    if (groups.was_joined(copies[i].first)) groups.join(copies[i].first, copies[i].vector);
  };
  co_await in_steps(copies.size(), join_copy);
  co_await deliver_members(output, groups);
}

}  // namespace minima::slices::seeds
