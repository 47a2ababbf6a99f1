// The speed is limited by mispredicted branches and by the heap's dependent loads. So the heap is 4-ary and picks the
// best child without a branch. The entries past its end are kept zeroed, so that a node's four children can always be
// read. There is no decrease-key: an improved state is pushed again, and its stale entry is skipped when it comes up.
#include "core/paths/routers/dijkstra.hpp"

#include <algorithm>
#include <bit>

#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::uint64_t kArcsPerStep = 1 << 14;
constexpr std::size_t kChildren = 4;
constexpr std::size_t kFirstHeapSize = 256;
constexpr std::size_t kMostHeapGrowth = 1 << 18;  // new pages are touched only as they are needed

}  // namespace

Dijkstra::Dijkstra(std::uint32_t state_count)
    : labels_(state_count), heap_labels_(kFirstHeapSize), heap_states_(kFirstHeapSize) {}

inline void Dijkstra::push(Label label, State state) {
  if (heap_size_ + kChildren >= heap_labels_.size()) {
    heap_labels_.resize(heap_labels_.size() + std::min(heap_labels_.size(), kMostHeapGrowth));
    heap_states_.resize(heap_labels_.size());
  }
  Label* const labels = heap_labels_.data();
  State* const states = heap_states_.data();
  std::size_t hole = heap_size_++;
  while (hole > 0 && labels[(hole - 1) / kChildren] < label) {
    const std::size_t parent = (hole - 1) / kChildren;
    labels[hole] = labels[parent];
    states[hole] = states[parent];
    hole = parent;
  }
  labels[hole] = label;
  states[hole] = state;
}

inline void Dijkstra::pop() {
  Label* const labels = heap_labels_.data();
  State* const states = heap_states_.data();
  const std::size_t size = --heap_size_;
  const Label label = labels[size];
  labels[size] = kUnreached;
  if (size == 0) return;

  std::size_t hole = 0;
  for (std::size_t first = 1; first < size; first = (kChildren * hole) + 1) {
    // Written as arithmetic, or the compiler makes branches of it.
    const std::size_t left = first + static_cast<std::size_t>(labels[first + 1] > labels[first]);
    const std::size_t right = first + 2 + static_cast<std::size_t>(labels[first + 3] > labels[first + 2]);
    const std::size_t next = left + ((right - left) & -static_cast<std::size_t>(labels[right] > labels[left]));
    const Label best = labels[next];
    if (best <= label) break;
    labels[hole] = best;
    states[hole] = states[next];
    hole = next;
  }
  labels[hole] = label;
  states[hole] = states[size];
}

void Dijkstra::start(const Task& task) {
  for (const State state : settled_) labels_[state] = kUnreached;
  settled_.clear();
  long_row_ = {};
  for (; heap_size_ > 0; --heap_size_) {
    labels_[heap_states_[heap_size_ - 1]] = kUnreached;
    heap_labels_[heap_size_ - 1] = kUnreached;
  }

  task_ = task;
  next_target_ = 0;
  for (const auto [state, is_by_target, cost] : task.seeds) {
    if (cost > task.max_cost || label_of(cost) <= labels_[state]) continue;
    labels_[state] = label_of(cost);
    push(label_of(cost), state);
  }
}

template <bool IsGuided>
inline void Dijkstra::relax(const Row& row) {
  Label* const labels = labels_.view().data();
  const auto [arcs, costs] = task_.graph;
  const double max_cost = task_.max_cost;
  for (std::size_t i = 0; i < row.heads.size(); ++i) {
    const double cost = row.cost + row.costs[i];
    const State head = row.heads[i];
    if (label_of(cost) <= labels[head] || cost + (IsGuided ? task_.guide->from(head) : 0) > max_cost) continue;
    labels[head] = label_of(cost);
    __builtin_prefetch(arcs->heads_from(head).data());
    __builtin_prefetch(costs->row(head).data());
    push(label_of(cost), head);
  }
}

void Dijkstra::relax_some_of_long_row(std::uint64_t arcs) {
  const std::size_t most = heap_size_ + long_row_.heads.size() + kChildren + kMostHeapGrowth;
  make_room_if_long(heap_labels_, std::bit_ceil(most));
  make_room_if_long(heap_states_, std::bit_ceil(most));
  Row piece = long_row_;
  piece.heads = piece.heads.first(std::min<std::size_t>(arcs, piece.heads.size()));
  task_.guide != nullptr ? relax<true>(piece) : relax<false>(piece);
  long_row_.heads = long_row_.heads.subspan(piece.heads.size());
  long_row_.costs += piece.heads.size();
}

// Returns whether all targets are final, given the cost at the top of the heap. A target counts as final only once that
// cost is strictly greater than its own, so that the states that tie with it are final too.
inline bool Dijkstra::close_targets(double cost) {
  if (!task_.targets) return false;
  for (; next_target_ < task_.targets->size(); ++next_target_) {
    const std::span<const Access> accesses = (*task_.targets)[next_target_];
    if (!accesses.empty() && best_access(labels(), accesses).cost >= cost) return false;
  }
  return true;
}

bool Dijkstra::advance(std::uint64_t arcs) {
  make_room_if_long(settled_, labels().size());
  if (!long_row_.heads.empty()) {
    relax_some_of_long_row(arcs);
    return true;
  }
  for (std::uint64_t work = 0; heap_size_ > 0; ++work) {
    if (work >= arcs) return true;
    const Label label = heap_labels_.front();
    const State tail = heap_states_.front();
    if (close_targets(cost_of(label))) return false;
    const Row row{.heads = task_.graph.arcs->heads_from(tail),
                  .costs = task_.graph.costs->row(tail).data(),
                  .cost = cost_of(label)};
    pop();
    if (labels_[tail] != label) continue;

    settled_.push_back(tail);
    if (row.heads.size() > arcs) {
      long_row_ = row;
      return true;
    }
    task_.guide != nullptr ? relax<true>(row) : relax<false>(row);
    work += row.heads.size();
  }
  return false;
}

Steps Dijkstra::run(Task task) {
  start(task);
  while (advance(kArcsPerStep)) co_await next_step();
}

}  // namespace minima::paths
