// Finds how the rows that a snapshot sees differ from those of a base graph.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/paths/network/prepared.hpp"
#include "core/residents.hpp"
#include "engine/roads/snapshot.hpp"

namespace minima::engine {

// Its build throws the edge query's error if the snapshot sees a row with NULL or NaN.
class Difference final : public Resident {
 public:
  // `positions` are those of the rows that the graph's first edges were made from, ascending. They must outlive the
  // build. The other edges are vacant.
  Difference(Snapshot snapshot, std::shared_ptr<paths::PreparedGraph> graph, std::span<const std::uint64_t> positions,
             std::uint64_t serial);

  // Whether that snapshot sees the same rows of the same log.
  [[nodiscard]] bool serves(const Snapshot& other) const;

  // These are for after the build. Without a fit, the snapshot sees a road that the graph has no edge for.
  [[nodiscard]] bool fits() const { return fits_; }
  [[nodiscard]] const paths::Overlay& overlay() const { return overlay_; }
  [[nodiscard]] std::uint64_t differing_rows() const { return differing_rows_; }

 private:
  struct Vacancy {
    EdgeKey key;
    std::uint32_t edge;
  };

  Steps build(Workers& workers) override;
  Steps list_differing(std::vector<Vacancy>& vacancies, std::vector<paths::EdgeRow>& added) const;
  Steps fill(const paths::EdgeIndex& edges, std::vector<Vacancy>& vacancies, std::vector<paths::EdgeRow>& added,
             std::vector<std::uint32_t>& left_vacant);
  Steps find_absent_vertices(const paths::EdgeIndex& edges, std::vector<std::uint32_t>& left_vacant);

  Snapshot snapshot_;  // its version goes after the build, and so does the graph
  std::uint64_t log_end_;
  std::shared_ptr<paths::PreparedGraph> graph_;
  std::span<const std::uint64_t> positions_;
  paths::Overlay overlay_;
  bool fits_ = true;
  std::uint64_t differing_rows_ = 0;
};

}  // namespace minima::engine
