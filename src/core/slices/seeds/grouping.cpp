// A large set of similar vectors has very many seeds, and few of those join two groups. So the finder walks no seeds
// within a group.
#include "core/slices/seeds/grouping.hpp"

#include <vector>

#include "core/groups.hpp"
#include "core/slices/seeds/lister.hpp"
#include "core/stepwise.hpp"

namespace minima::slices::seeds {

Steps find_groups(Output& output, std::unique_ptr<Finder> finder) {
  // A link costs about as much as updating the groups of this many vectors, which sets how often they are updated.
  constexpr std::uint32_t kVectorsPerLink = 64;
  const Block all = whole_block(finder->search());
  const std::uint32_t count = all.a.size();
  output.expect_work(pairs_in(finder->search(), all));
  std::vector<std::uint32_t> known;  // the groups as the finder knows them
  co_await grow_in_steps(known, count);

  Groups groups(count);
  std::size_t links = 0;  // since the last update
  Steps listing = list_matches(*finder, {all}, output, [&](std::span<const Match> matches) {
    for (const Match& link : matches) groups.join(link.a, link.b);
    links += matches.size();
    return Steps();
  });
  for (bool more = true; more;) {
    more = false;  // stays false if all vectors are in one group
    const auto update = [&](std::size_t i) {
      known[i] = groups.first_of(static_cast<std::uint32_t>(i));
      more = more || known[i] != 0;
    };
    co_await in_steps(count, update);
    finder->set_groups(known);
    for (links = 0; more && links <= count / kVectorsPerLink;) {
      more = listing.advance();
      co_await next_step();
    }
  }
  co_await deliver_members(output, groups);
}

}  // namespace minima::slices::seeds
