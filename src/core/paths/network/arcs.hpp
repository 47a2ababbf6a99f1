// A directed graph as rows of arcs, with the costs apart, so that one structure serves many sets of costs.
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

// What a search gives a cost. Without turns it is a vertex; turns.hpp says what it is with them.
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
};

struct Arcs {
  std::vector<Arc> first;    // of each tail's row, and one more
  std::vector<State> heads;  // ascending within a row

  [[nodiscard]] std::uint32_t state_count() const { return static_cast<std::uint32_t>(first.size() - 1); }
  [[nodiscard]] std::uint64_t size_bytes() const { return held_bytes(first, heads); }

  [[nodiscard]] Range from(State tail) const { return {.begin = first[tail], .end = first[tail + 1]}; }
  [[nodiscard]] std::span<const State> heads_from(State tail) const {
    return {heads.data() + first[tail], heads.data() + first[tail + 1]};
  }
  // Parallel arcs, one, or none.
  [[nodiscard]] Range between(State tail, State head) const {
    const auto [begin, end] = std::equal_range(heads.data() + first[tail], heads.data() + first[tail + 1], head);
    return {.begin = static_cast<Arc>(begin - heads.data()), .end = static_cast<Arc>(end - heads.data())};
  }
  [[nodiscard]] State tail_of(Arc arc) const {
    return static_cast<State>(std::ranges::upper_bound(first, arc) - first.begin() - 1);
  }
};

// A cost for each arc of some rows; a closed arc's is infinite. The rows lie in blocks, which a copy shares until it
// writes to them. So changing a few costs takes time and memory for their blocks alone.
class ArcCosts {
 public:
  // Takes the costs in the order of their arcs. `first` is that of each row and one more, and must outlive all copies.
  Steps adopt(std::span<const Arc> first, std::vector<double> costs);
  // Neither this nor the copy sees what the other writes afterwards, as long as only the copy does.
  // If this `lasts` as long as the copy, the copy's size leaves out what they share.
  [[nodiscard]] ArcCosts copy(bool lasts = true) const;

  [[nodiscard]] std::span<const double> row(std::uint32_t number) const {
    const Block& block = blocks_[number / kBlockRows];
    return {block.costs.get() + (first_[number] - block.first), first_[number + 1] - first_[number]};
  }
  [[nodiscard]] double at(std::uint32_t number, Arc arc) const { return row(number)[arc - first_[number]]; }

  // Threads may write different rows at once, but not of a copy.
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
