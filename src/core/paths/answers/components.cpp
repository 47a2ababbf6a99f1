// Kosaraju's algorithm. A first depth-first search lists the vertices in postorder. They are then taken in reverse, and
// each that has no component yet gets a new one: all unassigned vertices that can reach it. Weak components need only
// the second pass, in any order and over arcs of both directions.
#include "core/paths/answers/components.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/job.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

// Depth-first searches over the open arcs from root_at(0), root_at(1), ..., skipping the vertices that an earlier
// search has seen. It calls leave(vertex, is_root) for each vertex in postorder.
class DepthFirst {
 public:
  explicit DepthFirst(const Arcs& arcs) : arcs_(&arcs), seen_(arcs.state_count()) {}

  template <class Root, class IsOpen, class Leave>
  Steps run(Root root_at, IsOpen is_open, Leave leave) {
    std::size_t work = 0;
    for (std::size_t next = 0; next < seen_.size() || !stack_.empty();) {
      if (++work % kItemsPerStep == 0) co_await next_step();
      if (stack_.empty()) {
        enter(root_at(next++));
      } else if (auto& [tail, arc] = stack_.back(); arc == arcs_->first[tail + 1]) {
        leave(tail, stack_.size() == 1);
        stack_.pop_back();
      } else if (is_open(tail, arc++)) {
        enter(arcs_->heads[arc - 1]);
      }
    }
  }

 private:
  void enter(Vertex vertex) {
    if (seen_[vertex]) return;
    seen_[vertex] = true;
    make_room_if_long(stack_, seen_.size());
    stack_.emplace_back(vertex, arcs_->first[vertex]);
  }

  const Arcs* arcs_;
  std::vector<bool> seen_;
  std::vector<std::pair<Vertex, Arc>> stack_;
};

Steps list_components(Output& output, const Problem* problem) {
  const Roads& roads = problem->graph.network->roads;
  const BothWays<ArcCosts>& costs = problem->graph.weights->roads;
  const bool strong = problem->options.goal == Goal::strong_components;
  const std::size_t count = roads.vertex_ids.size();
  const auto leads_out = [&](Vertex tail, Arc arc) { return costs.forward.at(tail, arc) < kInfinity; };
  const auto joins = [&](Vertex tail, Arc arc) {
    return costs.backward.at(tail, arc) < kInfinity || (!strong && leads_out(tail, arc));
  };

  std::vector<Vertex> order;
  if (strong) {
    order.reserve(count);
    DepthFirst forward(roads.arcs);
    co_await forward.run([](std::size_t i) { return static_cast<Vertex>(i); }, leads_out,
                         [&](Vertex vertex, bool /*is_root*/) { order.push_back(vertex); });
  }

  std::vector<std::uint32_t> components;
  co_await grow_in_steps(components, count);
  std::vector<Vertex> smallest{kNoVertex};
  smallest.reserve(count + 1);
  const auto assign = [&](Vertex vertex, bool is_root) {
    components[vertex] = static_cast<std::uint32_t>(smallest.size() - 1);
    smallest.back() = std::min(smallest.back(), vertex);
    if (is_root) smallest.push_back(kNoVertex);
  };
  DepthFirst backward(roads.arcs);
  co_await backward.run([&](std::size_t i) { return strong ? order[count - 1 - i] : static_cast<Vertex>(i); }, joins,
                        assign);

  std::span<const Vertex> absent = problem->graph.absent_vertices();
  Vertex next = 0;
  const auto list = [&](std::size_t /*first*/, std::span<ComponentRecord> records) {
    for (ComponentRecord& record : records) {
      for (; !absent.empty() && absent.front() == next; absent = absent.subspan(1)) ++next;
      record = {.node = roads.vertex_ids[next], .component = roads.vertex_ids[smallest[components[next]]]};
      ++next;
    }
  };
  co_await output.deliver<ComponentRecord>(count - absent.size(), list);
}

}  // namespace

std::unique_ptr<Job> start_components(const Problem& problem) { return Job::of(list_components, &problem); }

}  // namespace minima::paths
