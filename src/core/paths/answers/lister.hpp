// A Lister runs a search and turns its result into the records of a Goal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/paths/routers/router.hpp"

namespace minima::paths {

using Records = std::vector<std::uint8_t>;

inline constexpr std::size_t kRecordsPerStep = 1 << 12;

template <Plain Record>
void append(Records& out, std::span<const Record> records) {
  const Bytes bytes = bytes_of(records);
  out.insert(out.end(), bytes.begin(), bytes.end());
}

template <Plain Record>
void append(Records& out, const Record& record) {
  append(out, std::span(&record, 1));
}

// Each thread has its own Lister.
class Lister : public Immovable {
 public:
  // Appends to `out`, which the caller may empty between steps.
  virtual Steps list(std::size_t search, Records& out) = 0;
};

std::unique_ptr<Lister> make_cost_lister(const Problem& problem, std::unique_ptr<Router> router);
std::unique_ptr<Lister> make_length_lister(const Problem& problem, std::unique_ptr<Router> router);
std::unique_ptr<Lister> make_path_lister(const Problem& problem, std::unique_ptr<Router> router);
std::unique_ptr<Lister> make_tree_lister(const Problem& problem, std::unique_ptr<Router> router);
std::unique_ptr<Lister> make_stretch_lister(const Problem& problem, std::unique_ptr<Router> router);
std::unique_ptr<Lister> make_alternative_lister(const Problem& problem);

// A route from a start to an end, ready to be listed. A route that goes straight from one point to another on the same
// edge has no states, and its whole cost is in `arrival`.
struct Itinerary {
  std::uint32_t start = 0;  // `start` and `end` index Problem::starts and Problem::ends
  std::uint32_t end = 0;
  double departure = 0;  // `departure` and `arrival` are the costs of the two accesses
  double arrival = 0;
  std::span<const State> states;
  std::span<const Arc> arcs = {};  // the arcs between the states; if empty, Graph::best_arc() chooses them
};

Steps list_steps(const Problem& problem, Itinerary itinerary, Records& out);

}  // namespace minima::paths
