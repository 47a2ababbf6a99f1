// A search for a chain of moves that shortens a ring, after Lin and Kernighan, and Kanellakis and Papadimitriou.
//
// Taking one leg out of the ring leaves a path. Each move gives the path another end, and the chain goes on while the
// path is lighter than the ring. A move either reverses the path's tail, which suits symmetric costs, or exchanges two
// parts of it, which keeps all directions. Moves are tried on a short list of pieces, with each new leg at its least
// weight over all stances. Only the paths that are followed up and the cycles that look better are priced exactly.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "core/tours/ring.hpp"

namespace minima::tours::heuristic {

// All the places of a ring in some order. The *rank* of a place is its index in that order.
class Draft {
 public:
  [[nodiscard]] std::span<const Piece> pieces() const { return pieces_; }
  void clear() { pieces_.clear(); }
  void reverse_from(std::size_t piece) { reverse_pieces(std::span(pieces_).subspan(piece)); }

  // Becomes the ring of `size` places, opened after `place`.
  void open_after(std::uint32_t place, std::uint32_t size) {
    clear();
    if (place + 1 < size) pieces_.push_back({.first = place + 1, .last = size - 1});
    pieces_.push_back({.first = 0, .last = place});
  }

  void append(const Draft& source, Range ranks) {
    std::uint32_t first = 0;
    for (const Piece piece : source.pieces_) {
      const Range shared{.begin = std::max(first, ranks.begin), .end = std::min(first + piece.size(), ranks.end)};
      if (!shared.empty()) pieces_.push_back({piece.at(shared.begin - first), piece.at(shared.end - 1 - first)});
      first += piece.size();
    }
  }

  struct Spot {
    std::uint32_t place;
    std::uint32_t rank;
    std::uint32_t before;  // the places of the ranks beside it, or its own at an end
    std::uint32_t after;
  };

  [[nodiscard]] Spot find(std::uint32_t place) const {
    for (std::uint32_t i = 0, rank = 0;; ++i) {
      const Piece piece = pieces_[i];
      const std::uint32_t offset = piece.backward() ? piece.first - place : place - piece.first;
      if (offset >= piece.size()) {
        rank += piece.size();
        continue;
      }
      const std::uint32_t before = i > 0 ? pieces_[i - 1].last : place;
      const std::uint32_t after = i + 1 < pieces_.size() ? pieces_[i + 1].first : place;
      return {.place = place,
              .rank = rank + offset,
              .before = place == piece.first ? before : piece.at(offset - 1),
              .after = place == piece.last ? after : piece.at(offset + 1)};
    }
  }

 private:
  std::vector<Piece> pieces_;
};

class Chain {
 public:
  Chain(const Legs& legs, const Ring& ring, Joiner& joiner) : legs_(&legs), ring_(&ring), joiner_(&joiner) {}

  // In the units of Joiner::work(), which it includes.
  [[nodiscard]] std::uint64_t work() const { return work_ + joiner_->work(); }

  // Looks for a lighter cycle without the leg that leaves `stop`, or enters it if `mirrored`. Returns its pieces, or
  // none. A mirrored search reads every path from its end to its start.
  std::span<const Piece> improve(std::uint32_t stop, bool mirrored) {
    mirrored_ = mirrored;
    work_limit_ = work() + kMostWork;
    const std::uint32_t place = ring_->place_of(stop);
    Draft& path = paths_.front();
    path.open_after(mirrored ? (place + ring_->size() - 1) % ring_->size() : place, ring_->size());
    if (mirrored) path.reverse_from(0);
    start_ = path.pieces().front().first;
    return explore(0, link(place, start_)) ? cycle_.pieces() : std::span<const Piece>();
  }

 private:
  // How many of the best moves are followed up, at each depth.
  static constexpr std::array<std::size_t, 6> kBreadths{3, 2, 1, 1, 1, 0};
  // Ends a search among stops with very many stances, before it delays a cancel.
  static constexpr std::uint64_t kMostWork = 100'000;
  static constexpr std::uint64_t kWorkPerMove = 3;

  // The ranks from `cut` on are reversed if `middle` is 0. Otherwise those from `middle` on are moved before `cut`.
  struct Move {
    Weight gain;  // by how much the new path is lighter than the ring
    std::uint32_t cut;
    std::uint32_t middle;
    std::uint32_t end;  // the place at which the new path ends
  };

  // The weight of a leg between two places: exact if the ring has it, and otherwise a lower bound.
  [[nodiscard]] Weight link(std::uint32_t from, std::uint32_t to) const {
    if (ring_->are_adjacent(from, to)) return mirrored_ ? ring_->leg(to, from) : ring_->leg(from, to);
    return legs_->least(ring_->stop_at(from), ring_->stop_at(to), mirrored_);
  }

  // What it saves to travel the last `count` places of a path in the opposite direction.
  [[nodiscard]] Weight reversal_gain(const Draft& path, std::uint32_t count) const {
    Weight gain = 0;
    for (std::size_t i = path.pieces().size() - 1;; --i) {
      const Piece piece = path.pieces()[i];
      const std::uint32_t first = count < piece.size() ? piece.at(piece.size() - count) : piece.first;
      const Weight excess = ring_->weight_of({first, piece.last}) - ring_->weight_of({piece.last, first});
      gain += mirrored_ ? -excess : excess;
      if (count <= piece.size()) return gain;
      count -= piece.size();
      gain += link(path.pieces()[i - 1].last, first) - link(first, path.pieces()[i - 1].last);
    }
  }

  // Finds a neighbor, in order to cut the path on one side of it. It stands for all the stops that are at no distance
  // from it, and a cut between those gains nothing. So this goes on to the outermost of them.
  Draft::Spot locate(const Draft& path, Legs::Neighbor neighbor, std::uint32_t Draft::Spot::* side) {
    for (std::uint32_t place = ring_->place_of(neighbor.stop);;) {
      work_ += kWorkPerMove;
      const Draft::Spot spot = path.find(place);
      const std::uint32_t beside = spot.*side;
      if (neighbor.least == 0 || !ring_->are_adjacent(place, beside)) return spot;
      if (ring_->leg(place, beside) > 0 || ring_->leg(beside, place) > 0) return spot;
      place = beside;
    }
  }

  // Only the ring's own legs are taken out, here and in exchanges, so that a chain never undoes itself.
  void list_reversals(const Draft& path, Weight gain, std::vector<Move>& moves) {
    const std::uint32_t end = path.pieces().back().last;
    for (const Legs::Neighbor& neighbor : legs_->neighbors(ring_->stop_at(end), !mirrored_)) {
      if (neighbor.least >= gain) break;
      const Draft::Spot spot = locate(path, neighbor, &Draft::Spot::after);
      const std::uint32_t place = spot.place;
      if (place == end || spot.after == end || !ring_->are_adjacent(place, spot.after)) continue;
      const Weight left = gain - neighbor.least + link(place, spot.after);
      const Weight total = left + reversal_gain(path, ring_->size() - spot.rank - 1);
      if (total > 0) moves.push_back({.gain = total, .cut = spot.rank + 1, .middle = 0, .end = spot.after});
    }
  }

  // A leg from the path's end to an earlier place closes a loop. A second leg, from the place before, opens it again.
  void list_exchanges(const Draft& path, Weight gain, std::vector<Move>& moves) {
    for (const Legs::Neighbor& first : legs_->neighbors(ring_->stop_at(path.pieces().back().last), mirrored_)) {
      if (first.least >= gain) break;
      const Draft::Spot cut = locate(path, first, &Draft::Spot::before);
      const std::uint32_t place = cut.place;
      if (!ring_->are_adjacent(cut.before, place)) continue;
      const Weight left = gain - first.least + link(cut.before, place);
      for (const Legs::Neighbor& second : legs_->neighbors(ring_->stop_at(cut.before), mirrored_)) {
        if (second.least >= left) break;
        const Draft::Spot middle = locate(path, second, &Draft::Spot::before);
        const std::uint32_t entry = middle.place;
        if (middle.rank <= cut.rank || !ring_->are_adjacent(middle.before, entry)) continue;
        moves.push_back({left - second.least + link(middle.before, entry), cut.rank, middle.rank, middle.before});
      }
    }
  }

  void make(const Move& move, const Draft& path, Draft& result) {
    work_ += kWorkPerMove * path.pieces().size();
    result.clear();
    result.append(path, {.begin = 0, .end = move.cut});
    const std::size_t kept = result.pieces().size();
    result.append(path, {.begin = std::max(move.cut, move.middle), .end = ring_->size()});
    if (move.middle == 0) {
      result.reverse_from(kept);
    } else {
      result.append(path, {.begin = move.cut, .end = move.middle});
    }
  }

  bool closes_lighter(const Move& move, const Draft& path) {
    if (move.gain <= link(move.end, start_)) return false;
    make(move, path, cycle_);
    if (mirrored_) cycle_.reverse_from(0);
    return joiner_->price(*ring_, cycle_.pieces()) < ring_->weight();
  }

  // With stances a move's own gain is too hopeful, and a chain that built on it would seldom lead anywhere.
  Weight exact_gain(const Move& move, const Draft& moved) {
    if (!legs_->has_choice_of_stances()) return move.gain;
    cycle_ = moved;
    if (mirrored_) cycle_.reverse_from(0);
    return ring_->weight() - joiner_->price_path(*ring_, cycle_.pieces());
  }

  bool explore(std::size_t depth, Weight gain) {  // NOLINT(misc-no-recursion): as deep as kBreadths is long
    const Draft& path = paths_[depth];
    std::vector<Move>& moves = moves_[depth];
    moves.clear();
    list_reversals(path, gain, moves);
    list_exchanges(path, gain, moves);
    for (const Move& move : moves) {
      if (work() > work_limit_) return false;
      if (closes_lighter(move, path)) return true;
    }
    const std::size_t breadth = std::min(kBreadths[depth], moves.size());
    std::ranges::partial_sort(moves, moves.begin() + static_cast<std::ptrdiff_t>(breadth), {},
                              [](const Move& move) { return std::tuple(-move.gain, move.cut, move.middle); });
    for (std::size_t i = 0; i < breadth; ++i) {
      make(moves[i], path, paths_[depth + 1]);
      const Weight left = exact_gain(moves[i], paths_[depth + 1]);
      if (left > 0 && explore(depth + 1, left)) return true;
    }
    return false;
  }

  const Legs* legs_;
  const Ring* ring_;
  Joiner* joiner_;
  std::uint64_t work_ = 0;

  // These describe the current search.
  bool mirrored_ = false;
  std::uint32_t start_ = 0;  // the place at which all its paths start
  std::uint64_t work_limit_ = 0;
  std::array<Draft, kBreadths.size()> paths_;
  std::array<std::vector<Move>, kBreadths.size()> moves_;
  Draft cycle_;
};

}  // namespace minima::tours::heuristic
