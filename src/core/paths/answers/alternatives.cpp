// The goal alternatives: the k shortest paths, by Yen's algorithm with Lawler's refinement. The paths that are not yet
// listed are partitioned into *branches*. A branch holds the paths that follow a listed path up to a spur node, and
// deviate from it there. The next path to list is the cheapest of some branch.
//
// A branch waits in a heap with a lower bound on its cost. It is searched only when that bound is the least, and only a
// little beyond the bound. So most branches are never searched at all.
#include <algorithm>
#include <tuple>
#include <utility>

#include "core/paths/answers/detours.hpp"
#include "core/paths/answers/lister.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

class AlternativeLister final : public Lister {
 public:
  explicit AlternativeLister(const Problem& problem) : problem_(&problem), detours_(problem) {}

  Steps list(std::size_t /*search*/, Records& out) override {
    if (problem_->starts.id(0) == problem_->ends.id(0)) co_return;
    co_await detours_.prepare();
    paths_.emplace_back();  // an empty path, for the first branch to follow
    add_branch(0, {});
    while (!waiting_.empty() && paths_.size() <= problem_->options.k) {
      std::ranges::pop_heap(waiting_, Candidate::comes_later);
      Candidate candidate = std::move(waiting_.back());
      waiting_.pop_back();
      if (candidate.rest.empty()) {
        co_await search(std::move(candidate));
      } else {
        co_await accept(std::move(candidate), out);
      }
      co_await next_step();
    }
  }

 private:
  struct Candidate {
    double cost;  // a lower bound while `rest` is empty
    double first_bound;
    std::size_t path;  // the index in paths_ of the path that the branch follows
    std::uint32_t shared;
    std::vector<Hop> banned;
    HopPath rest = {};

    static bool comes_later(const Candidate& a, const Candidate& b) {
      const auto rank = [](const Candidate& one) {
        return std::tuple(one.cost, one.rest.empty(), one.path, one.shared);
      };
      return rank(a) > rank(b);
    }
  };

  void wait(Candidate candidate) {
    if (candidate.cost == kInfinity) return;
    waiting_.push_back(std::move(candidate));
    std::ranges::push_heap(waiting_, Candidate::comes_later);
  }

  void follow(std::size_t path) {
    if (std::exchange(followed_, path) != path) detours_.follow(paths_[path]);
  }

  // Adds the branch that deviates from the last listed path after `shared` hops.
  void add_branch(std::uint32_t shared, std::vector<Hop> banned) {
    follow(paths_.size() - 1);
    const double bound = detours_.lower_bound({.shared = shared, .banned = banned});
    wait({.cost = bound, .first_bound = bound, .path = followed_, .shared = shared, .banned = std::move(banned)});
  }

  // Searches a branch up to a limit, and puts it back with its path or with a higher bound. Each attempt doubles how
  // far the limit lies beyond the branch's first bound.
  Steps search(Candidate candidate) {
    follow(candidate.path);
    const double limit = (candidate.cost * (1 + (3 * detours_.rounding()))) + (candidate.cost - candidate.first_bound);
    co_await detours_.search({.shared = candidate.shared, .banned = candidate.banned}, limit, candidate.rest,
                             candidate.cost);
    wait(std::move(candidate));
  }

  Steps accept(Candidate candidate, Records& out) {
    HopPath path(paths_[candidate.path].begin(), paths_[candidate.path].begin() + candidate.shared);
    path.insert(path.end(), candidate.rest.begin(), candidate.rest.end());
    std::vector<State> states;
    std::vector<Arc> arcs;
    for (std::size_t i = 0; i + 1 < path.size(); ++i) {
      states.push_back(path[i].head);
      if (i > 0) arcs.push_back(path[i].number);
    }
    const Itinerary itinerary{
        .departure = path.front().cost, .arrival = path.back().cost, .states = states, .arcs = arcs};
    co_await list_steps(*problem_, itinerary, out);

    paths_.push_back(std::move(path));
    co_await in_weighed_steps(candidate.rest.size(), [&](std::size_t i) {
      std::vector<Hop> banned = i == 0 ? candidate.banned : std::vector<Hop>();
      banned.push_back(candidate.rest[i]);
      add_branch(candidate.shared + static_cast<std::uint32_t>(i), std::move(banned));
      return std::size_t{64};
    });
  }

  const Problem* problem_;
  Detours detours_;
  std::vector<HopPath> paths_;
  std::size_t followed_ = 0;
  std::vector<Candidate> waiting_;  // a heap
};

}  // namespace

std::unique_ptr<Lister> make_alternative_lister(const Problem& problem) {
  return std::make_unique<AlternativeLister>(problem);
}

}  // namespace minima::paths
