// A tour under search, and the one way to change it: cutting it into pieces and joining them anew.
//
// Besides the tour itself, a ring keeps the same stops travelled backward, with stances and legs of their own. So a
// piece has a known weight in both directions, and reversing it gives its stops stances that suit the new direction.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/tours/legs.hpp"

namespace minima::tours::heuristic {

// The places of a ring from `first` to `last`, both included. It is travelled backward if `last` is the lower.
struct Piece {
  std::uint32_t first;
  std::uint32_t last;

  [[nodiscard]] bool backward() const { return last < first; }
  [[nodiscard]] std::uint32_t size() const { return (backward() ? first - last : last - first) + 1; }
  [[nodiscard]] std::uint32_t at(std::uint32_t offset) const { return backward() ? first - offset : first + offset; }
};

inline void reverse_pieces(std::span<Piece> pieces) {
  std::ranges::reverse(pieces);
  for (Piece& piece : pieces) std::swap(piece.first, piece.last);
}

class Ring {
 public:
  // Each stop starts in its first stance.
  Ring(const Legs& legs, std::span<const std::uint32_t> order) : legs_(&legs), visits_(order.size()), places_(size()) {
    for (std::uint32_t place = 0; place < size(); ++place) {
      const std::uint32_t stance = legs.stances_of(order[place]).begin;
      visits_[place] = {.stop = order[place], .forward_stance = stance, .backward_stance = stance};
      places_[order[place]] = place;
    }
    for (std::uint32_t place = 1; place < size(); ++place) sum_up_to(place);
    close();
  }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(visits_.size()); }
  [[nodiscard]] Weight weight() const { return visits_.back().forward_sum + forward_closing_; }
  [[nodiscard]] std::uint32_t stop_at(std::uint32_t place) const { return visits_[place].stop; }
  [[nodiscard]] std::uint32_t place_of(std::uint32_t stop) const { return places_[stop]; }
  [[nodiscard]] std::uint32_t next(std::uint32_t place) const { return place + 1 == size() ? 0 : place + 1; }
  [[nodiscard]] bool are_adjacent(std::uint32_t a, std::uint32_t b) const { return next(a) == b || next(b) == a; }
  [[nodiscard]] std::uint32_t stance_at(std::uint32_t place, bool backward) const {
    return backward ? visits_[place].backward_stance : visits_[place].forward_stance;
  }

  [[nodiscard]] Weight weight_of(Piece piece) const {
    return piece.backward() ? visits_[piece.first].backward_sum - visits_[piece.last].backward_sum
                            : visits_[piece.last].forward_sum - visits_[piece.first].forward_sum;
  }

  // The weight of the leg between two adjacent places.
  [[nodiscard]] Weight leg(std::uint32_t from, std::uint32_t to) const {
    if (from + 1 == to || to + 1 == from) return weight_of({.first = from, .last = to});
    return to == 0 ? forward_closing_ : backward_closing_;
  }

 private:
  friend class Joiner;

  struct Visit {
    std::uint32_t stop = 0;
    std::uint32_t forward_stance = 0;
    std::uint32_t backward_stance = 0;
    Weight forward_sum = 0;   // from place 0 to here
    Weight backward_sum = 0;  // from here back to place 0
  };

  void sum_up_to(std::uint32_t place) {
    const Visit& before = visits_[place - 1];
    Visit& visit = visits_[place];
    visit.forward_sum = before.forward_sum + legs_->between_stances(before.forward_stance, visit.forward_stance);
    visit.backward_sum = before.backward_sum + legs_->between_stances(visit.backward_stance, before.backward_stance);
  }

  void close() {
    forward_closing_ = legs_->between_stances(visits_.back().forward_stance, visits_.front().forward_stance);
    backward_closing_ = legs_->between_stances(visits_.front().backward_stance, visits_.back().backward_stance);
  }

  // Copies a piece of another ring to the places from `place` on. The places before must be filled.
  void append(std::uint32_t place, const Ring& source, Piece piece) {
    const auto turned = [&](std::uint32_t offset) {
      const Visit& visit = source.visits_[piece.at(offset)];
      if (!piece.backward()) return visit;
      return Visit{visit.stop, visit.backward_stance, visit.forward_stance, -visit.backward_sum, -visit.forward_sum};
    };
    const Visit first = turned(0);
    visits_[place] = {first.stop, first.forward_stance, first.backward_stance};
    if (place > 0) sum_up_to(place);
    const Weight forward_shift = visits_[place].forward_sum - first.forward_sum;
    const Weight backward_shift = visits_[place].backward_sum - first.backward_sum;
    for (std::uint32_t offset = 0, size = piece.size(); offset < size; ++offset) {
      const Visit visit = turned(offset);
      visits_[place + offset] = {visit.stop, visit.forward_stance, visit.backward_stance,
                                 visit.forward_sum + forward_shift, visit.backward_sum + backward_shift};
      places_[visit.stop] = place + offset;
    }
  }

  const Legs* legs_;
  std::vector<Visit> visits_;
  std::vector<std::uint32_t> places_;  // by stop
  Weight forward_closing_ = 0;         // the legs between the last place and the first
  Weight backward_closing_ = 0;
};

// Joins pieces that cover a ring into a new cycle. The stops near the ends of each piece get the best stances for it,
// by a shortest path through layers of stances. Those further inside keep theirs.
class Joiner {
 public:
  Joiner(const Legs& legs, Ring ring) : legs_(&legs), spare_(std::move(ring)) {}

  // The number of legs that have been weighed, and an equivalent for other work.
  [[nodiscard]] std::uint64_t work() const { return work_; }

  // The weight that the ring would have after join().
  Weight price(const Ring& ring, std::span<const Piece> pieces) {
    const Weight kept = make_layers(ring, pieces);
    // The path starts and ends at a layer without a choice. There is one, since home is.
    anchor_ = 0;
    while (layers_[anchor_].stances.size() > 1) ++anchor_;
    labels_.assign(1, {.stance = layers_[anchor_].exit(layers_[anchor_].stances.begin)});
    std::size_t begin = 0;
    for (std::size_t i = anchor_ + 1; i <= anchor_ + layers_.size(); ++i) {
      begin = label(layers_[i < layers_.size() ? i : i - layers_.size()], begin);
    }
    return kept + labels_.back().weight;
  }

  // The same without the leg from the last piece back to the first.
  Weight price_path(const Ring& ring, std::span<const Piece> pieces) {
    const Weight kept = make_layers(ring, pieces);
    labels_.clear();
    const Range first = layers_.front().stances;
    for (std::uint32_t stance = first.begin; stance < first.end; ++stance) labels_.push_back({.stance = stance});
    std::size_t begin = 0;
    for (const Layer& layer : std::span(layers_).subspan(1)) begin = label(layer, begin);
    return kept + std::ranges::min(std::span(labels_).subspan(begin), {}, &Label::weight).weight;
  }

  void join(Ring& ring, std::span<const Piece> pieces) {
    reversed_.assign(pieces.begin(), pieces.end());
    reverse_pieces(reversed_);
    choose_stances(ring, reversed_, backward_stances_);
    std::ranges::reverse(backward_stances_);
    choose_stances(ring, pieces, forward_stances_);
    std::uint32_t place = 0;
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const Piece piece = layers_[i].piece;
      if (piece.size() == 1) {
        ring.visits_[piece.first].forward_stance = forward_stances_[i];
        ring.visits_[piece.first].backward_stance = backward_stances_[i];
      }
      spare_.append(place, ring, piece);
      place += piece.size();
    }
    spare_.close();
    std::swap(ring, spare_);
    work_ += ring.size() / kPlacesPerWork;
  }

 private:
  static constexpr std::uint32_t kLooseStops = 1;  // at each end of a piece
  static constexpr std::uint32_t kPlacesPerWork = 3;

  // A single stop with a choice of stances, or the inside of a piece.
  struct Layer {
    Piece piece;
    Range stances;  // in which it can be entered
    std::uint32_t last_stance = 0;

    [[nodiscard]] std::uint32_t exit(std::uint32_t entry) const { return piece.size() == 1 ? entry : last_stance; }
  };

  struct Label {
    Weight weight = 0;
    std::uint32_t stance = 0;  // in which the layer is left
    std::uint32_t parent = 0;
  };

  // Both return the weight of the insides.
  Weight make_layers(const Ring& ring, std::span<const Piece> pieces) {
    layers_.clear();
    Weight kept = 0;
    for (const Piece piece : pieces) kept += add_layers(ring, piece);
    return kept;
  }

  Weight add_layers(const Ring& ring, Piece piece) {
    Weight kept = 0;
    for (std::uint32_t offset = 0; offset < piece.size(); ++offset) {
      const std::uint32_t place = piece.at(offset);
      if (offset != kLooseStops || piece.size() < (2 * kLooseStops) + 2) {
        layers_.push_back({.piece = {place, place}, .stances = legs_->stances_of(ring.stop_at(place))});
        continue;
      }
      offset = piece.size() - 1 - kLooseStops;
      const Piece inside{.first = place, .last = piece.at(offset)};
      const std::uint32_t entry = ring.stance_at(place, piece.backward());
      layers_.push_back({inside, {entry, entry + 1}, ring.stance_at(inside.last, piece.backward())});
      kept = ring.weight_of(inside);
    }
    return kept;
  }

  // Extends the paths of the labels from `begin` on to each stance of a layer. Returns where the new labels begin.
  std::size_t label(const Layer& layer, std::size_t begin) {
    const std::size_t end = labels_.size();
    for (std::uint32_t stance = layer.stances.begin; stance < layer.stances.end; ++stance) {
      Label best{.weight = kNoWeight, .stance = layer.exit(stance)};
      for (std::size_t i = begin; i < end; ++i) {
        const Weight weight = labels_[i].weight + legs_->between_stances(labels_[i].stance, stance);
        best.parent = weight < best.weight ? static_cast<std::uint32_t>(i) : best.parent;
        best.weight = std::min(best.weight, weight);
      }
      labels_.push_back(best);
    }
    work_ += 2 + (layer.stances.size() * (end - begin));
    return end;
  }

  // Finds the stance in which each layer is left.
  void choose_stances(const Ring& ring, std::span<const Piece> pieces, std::vector<std::uint32_t>& stances) {
    price(ring, pieces);
    stances.resize(layers_.size());
    Label label = labels_.back();
    for (std::size_t i = layers_.size(); i > 0; --i, label = labels_[label.parent]) {
      stances[(anchor_ + i) % layers_.size()] = label.stance;
    }
  }

  const Legs* legs_;
  Ring spare_;
  std::uint64_t work_ = 0;
  std::vector<Layer> layers_;
  std::size_t anchor_ = 0;
  std::vector<Label> labels_;
  std::vector<Piece> reversed_;
  std::vector<std::uint32_t> forward_stances_;
  std::vector<std::uint32_t> backward_stances_;
};

}  // namespace minima::tours::heuristic
