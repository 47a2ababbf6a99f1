// A directed graph in compressed sparse row form: a *row* holds the arcs that leave one state. The costs are stored
// separately, so that one structure serves many sets of costs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/bytes.hpp"
#include "core/paths/edges.hpp"
#include "core/range.hpp"
#include "core/steps.hpp"

namespace minima::paths {

// A node of the graph that searches run on. Without turns it is a vertex; turns.hpp says what it is with them.
using State = std::uint32_t;
using Arc = std::uint32_t;
inline constexpr Arc kNoArc = 0xffffffff;

// A search goes forward from where routes start, or backward from where they end.
enum class Direction : std::uint8_t { forward, backward };
inline constexpr std::initializer_list<Direction> kDirections{Direction::forward, Direction::backward};

constexpr Direction opposite(Direction direction) {
  return direction == Direction::forward ? Direction::backward : Direction::forward;
}

template <class T>
struct BothWays {
  T forward;
  T backward;

  T& operator[](Direction direction) { return direction == Direction::forward ? forward : backward; }
  const T& operator[](Direction direction) const { return direction == Direction::forward ? forward : backward; }
  bool operator==(const BothWays&) const = default;
};

struct Arcs {
  std::vector<Arc> first;    // the first arc of each tail's row, and the end of the last row
  std::vector<State> heads;  // ascending within a row

  [[nodiscard]] std::uint32_t state_count() const { return static_cast<std::uint32_t>(first.size() - 1); }
  [[nodiscard]] std::uint64_t size_bytes() const { return held_bytes(first, heads); }

  [[nodiscard]] Range from(State tail) const { return {.begin = first[tail], .end = first[tail + 1]}; }
  [[nodiscard]] std::span<const State> heads_from(State tail) const {
    return {heads.data() + first[tail], heads.data() + first[tail + 1]};
  }
  // All arcs from tail to head: none, one, or several parallel ones.
  [[nodiscard]] Range between(State tail, State head) const {
    const auto [begin, end] = std::equal_range(heads.data() + first[tail], heads.data() + first[tail + 1], head);
    return {.begin = static_cast<Arc>(begin - heads.data()), .end = static_cast<Arc>(end - heads.data())};
  }
  [[nodiscard]] State tail_of(Arc arc) const {
    return static_cast<State>(std::ranges::upper_bound(first, arc) - first.begin() - 1);
  }
};

// A cost for each arc of a graph; a closed arc's is infinite. The rows are stored in copy-on-write blocks, so changing
// a few costs in a copy takes time and memory for their blocks alone.
class ArcCosts {
 public:
  // Takes the costs in the order of their arcs. `first` has the rows' offsets, as Arcs::first does, and must outlive
  // this object and all its copies.
  Steps adopt(std::span<const Arc> first, std::vector<double> costs);
  // Makes a copy that shares all blocks. From then on only the copy may be written, since it would see writes to the
  // original. `lasts` says that the original lives as long as the copy, whose size_bytes() then leaves out what they
  // share.
  [[nodiscard]] ArcCosts copy(bool lasts = true) const;

  [[nodiscard]] std::span<const double> row(std::uint32_t number) const {
    const Block& block = blocks_[number / kBlockRows];
    return {block.costs.get() + (first_[number] - block.first), first_[number + 1] - first_[number]};
  }
  [[nodiscard]] double at(std::uint32_t number, Arc arc) const { return row(number)[arc - first_[number]]; }

  // Threads may write different rows at once, except in a copy, where a write may replace a whole block.
  std::span<double> writable_row(std::uint32_t number);
  void set(std::uint32_t number, Arc arc, double cost) { writable_row(number)[arc - first_[number]] = cost; }

  void read(Arc first, std::span<double> costs) const;

  [[nodiscard]] std::uint64_t size_bytes() const { return held_bytes(blocks_) + (own_costs_ * sizeof(double)); }

 private:
  static constexpr std::uint32_t kBlockRows = 64;

  struct Block {
    std::shared_ptr<double> costs;
    Arc first;
    bool is_writable;
    bool is_counted;  // in own_costs_
  };

  [[nodiscard]] Arc end_of(std::size_t block) const {
    return block + 1 < blocks_.size() ? blocks_[block + 1].first : first_.back();
  }

  std::span<const Arc> first_;
  std::vector<Block> blocks_;
  std::uint64_t own_costs_ = 0;
};

// Arcs with their costs, as a search in one direction sees them.
struct Digraph {
  const Arcs* arcs;
  const ArcCosts* costs;
};

}  // namespace minima::paths
