#pragma once

#include <optional>

#include "core/paths/hierarchy/climbs.hpp"
#include "core/paths/routers/dijkstra.hpp"
#include "core/paths/routers/router.hpp"
#include "core/zeroed_array.hpp"

namespace minima::paths {

// The router for a contracted graph. For each pair it searches upward from the start and from the end, and finds where
// the two searches meet. For a start with very many ends it sweeps the whole hierarchy instead.
class HierarchyRouter final : public Router {
 public:
  explicit HierarchyRouter(const Problem& problem);

  Steps find_costs(std::size_t search, std::span<double> costs) override;
  Steps begin_routes(std::size_t search) override;
  Steps find_route(std::size_t search, std::uint32_t end, Route& route) override;
  Steps find_labels(std::size_t search, std::span<const Label>& labels) override;

 private:
  Steps sweep_from(const Search& search);

  const Problem* problem_;
  Climbs start_;
  Climbs end_;
  std::optional<Dijkstra> dijkstra_;
  ZeroedArray<Label> swept_;
};

}  // namespace minima::paths
