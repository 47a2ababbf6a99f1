#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "core/job.hpp"
#include "core/slices/search.hpp"
#include "core/slices/seeds/places.hpp"
#include "core/steps.hpp"

namespace minima::slices::seeds {

// Some consecutive places of a, to be looked up among some vectors of b. They make up whole rows, or a part of one row.
struct Batch {
  Range rows;
  std::uint64_t first_place;
  std::uint32_t places;
  Range columns;
};

// Limits on the size of an index and of a batch. Tests lower them, so that small inputs take the paths of large ones.
struct Room {
  std::uint64_t indexed_places = 1 << 30;
  std::uint32_t batch_places = 1 << 22;
};

// Finds and walks the seeds of one search on one device. It indexes b and looks up the places of a. If the caller's a
// is the smaller corpus, the finder is *mirrored*: its search() has a and b exchanged, so that the smaller one is
// indexed.
class Finder : public Immovable {
 public:
  [[nodiscard]] const Search& search() const { return search_; }
  [[nodiscard]] bool is_mirrored() const { return mirrored_; }
  [[nodiscard]] const Places& places_a() const { return places_a_; }
  [[nodiscard]] const Places& places_b() const { return *places_b_; }
  [[nodiscard]] const Room& room() const { return room_; }
  [[nodiscard]] Range indexed() const { return indexed_; }

  // Replaces the index with one of `columns`. They must fit room().indexed_places, or be a single vector.
  Steps index(Range columns) {
    indexed_ = columns;
    return build_index(columns);
  }

  // find() gives `take` the closest slice pair of each head, if that is within max_distance, in the order of the rows.
  // The batch's columns must be in the index.
  using Take = std::function<void(std::span<const Match>)>;
  virtual Steps find(Batch batch, const Take& take) = 0;

  // Sets each vector's group so far. A search for groups calls it before the index is built, and at any
  // time after. The array must stay valid until the next call.
  virtual void set_groups(std::span<const std::uint32_t> groups) = 0;

 protected:
  // A batch job keeps b's index for all its parts, and so is never mirrored.
  Finder(const Search& search, Room room)
      : mirrored_(!search.options.held && search.a.size_bytes() < search.b.size_bytes()),
        search_(mirrored_ ? search.mirrored() : search),
        places_a_(search_.a),
        room_(room) {
    if (!search.within_one_corpus) places_b_ = &own_places_b_.emplace(search_.b);
  }

  // For a search whose b is already indexed in full.
  Finder(const Search& search, const Places& places_b)
      : mirrored_(false), search_(search), places_a_(search.a), places_b_(&places_b), indexed_{0, search.b.size()} {}

  void keep_within(Room room) {
    room_ = {.indexed_places = std::min(room_.indexed_places, room.indexed_places),
             .batch_places = std::min(room_.batch_places, room.batch_places)};
  }

 private:
  virtual Steps build_index(Range columns) = 0;

  bool mirrored_;
  Search search_;
  Places places_a_;
  std::optional<Places> own_places_b_;
  const Places* places_b_ = &places_a_;
  Room room_;
  Range indexed_{};
};

}  // namespace minima::slices::seeds
