// Mispredicted branches and the heap's chain of loads bound this. So the heap has four children a node and picks the
// best without a branch, which zeroed entries past its end allow. An improved vertex is pushed again rather than
// moved, and its stale entry is skipped when it comes up.
#include "core/paths/dijkstra.hpp"

#include <algorithm>
#include <bit>

#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::size_t kChildren = 4;
constexpr std::size_t kFirstHeapSize = 256;
constexpr std::size_t kMostHeapGrowth = 1 << 18;  // new pages are touched only as they are needed

}  // namespace

Dijkstra::Dijkstra(const Problem& problem)
    : problem_(&problem),
      labels_(problem.graph->vertex_count()),
      heap_labels_(kFirstHeapSize),
      heap_vertices_(kFirstHeapSize) {}

inline void Dijkstra::push(Label label, Vertex vertex) {
  if (heap_size_ + kChildren >= heap_labels_.size()) {
    heap_labels_.resize(heap_labels_.size() + std::min(heap_labels_.size(), kMostHeapGrowth));
    heap_vertices_.resize(heap_labels_.size());
  }
  Label* const labels = heap_labels_.data();
  Vertex* const vertices = heap_vertices_.data();
  std::size_t hole = heap_size_++;
  while (hole > 0 && labels[(hole - 1) / kChildren] < label) {
    const std::size_t parent = (hole - 1) / kChildren;
    labels[hole] = labels[parent];
    vertices[hole] = vertices[parent];
    hole = parent;
  }
  labels[hole] = label;
  vertices[hole] = vertex;
}

inline void Dijkstra::pop() {
  Label* const labels = heap_labels_.data();
  Vertex* const vertices = heap_vertices_.data();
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
    vertices[hole] = vertices[next];
    hole = next;
  }
  labels[hole] = label;
  vertices[hole] = vertices[size];
}

void Dijkstra::start(const Search& search) {
  for (const Vertex vertex : settled_) labels_[vertex] = kUnreached;
  settled_.clear();
  long_row_ = {};
  for (; heap_size_ > 0; --heap_size_) {
    labels_[heap_vertices_[heap_size_ - 1]] = kUnreached;
    heap_labels_[heap_size_ - 1] = kUnreached;
  }

  open_targets_ = problem_->targets_of(search);
  has_targets_ = !open_targets_.empty();
  for (const Vertex seed : problem_->seeds_of(search)) {
    labels_[seed] = label_of(0);
    push(label_of(0), seed);
  }
}

bool Dijkstra::advance(std::uint64_t arcs) {
  const std::uint64_t* const first_arcs = problem_->graph->first_arcs.data();
  const Vertex* const heads = problem_->graph->heads.data();
  const double* const costs = problem_->graph->costs.data();
  Label* const labels = labels_.view().data();
  const Label dearest = label_of(problem_->options.max_cost);

  const auto relax = [&](const Row& row) {
    for (std::uint64_t arc = row.first; arc < row.end; ++arc) {
      const Label offer = label_of(row.cost + costs[arc]);
      const Vertex head = heads[arc];
      if (offer > labels[head] && offer >= dearest) {
        labels[head] = offer;
        __builtin_prefetch(heads + first_arcs[head]);
        __builtin_prefetch(costs + first_arcs[head]);
        push(offer, head);
      }
    }
  };

  make_room_if_long(settled_, problem_->graph->vertex_count());
  if (long_row_.first < long_row_.end) {
    const std::size_t most = heap_size_ + (long_row_.end - long_row_.first) + kChildren + kMostHeapGrowth;
    make_room_if_long(heap_labels_, std::bit_ceil(most));
    make_room_if_long(heap_vertices_, std::bit_ceil(most));
    const Row piece{.first = long_row_.first,
                    .end = long_row_.first + std::min(arcs, long_row_.end - long_row_.first),
                    .cost = long_row_.cost};
    relax(piece);
    long_row_.first = piece.end;
    return true;
  }
  for (std::uint64_t work = 0; heap_size_ > 0; ++work) {
    if (work >= arcs) return true;
    const Label label = heap_labels_.front();
    const Vertex tail = heap_vertices_.front();
    if (has_targets_) {
      // A target is closed only by something dearer, so that the vertices that tie with it are final too.
      while (labels[open_targets_.front()] > label) {
        open_targets_ = open_targets_.subspan(1);
        if (open_targets_.empty()) return false;
      }
    }
    const std::uint64_t first = first_arcs[tail];
    const std::uint64_t end = first_arcs[tail + 1];
    pop();
    if (labels[tail] != label) continue;

    settled_.push_back(tail);
    const Row row{.first = first, .end = end, .cost = cost_of(label)};
    if (end - first > arcs) {
      long_row_ = row;
      return true;
    }
    relax(row);
    work += end - first;
  }
  return false;
}

}  // namespace minima::paths
