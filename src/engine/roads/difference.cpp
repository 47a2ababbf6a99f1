#include "engine/roads/difference.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace minima::engine {

Difference::Difference(Snapshot snapshot, std::shared_ptr<paths::PreparedGraph> graph,
                       std::span<const std::uint64_t> positions, std::uint64_t serial)
    : Resident(Device::cpu),
      snapshot_(std::move(snapshot)),
      log_end_(snapshot_.version->log_end),
      graph_(std::move(graph)),
      positions_(positions) {
  overlay_.serial = serial;
}

bool Difference::serves(const Snapshot& other) const {
  return log_end_ == other.version->log_end && snapshot_.rows_end == other.rows_end &&
         std::ranges::equal(snapshot_.hidden, other.hidden);
}

Steps Difference::build(Workers& workers) {
  std::vector<Vacancy> vacancies;
  std::vector<paths::EdgeRow> added;
  co_await list_differing(vacancies, added);
  differing_rows_ = vacancies.size() + added.size();
  fits_ = added.size() <= vacancies.size();
  if (fits_ && !vacancies.empty()) {
    std::shared_ptr<const paths::EdgeIndex> edges;
    co_await graph_->find_edges(workers, edges);
    std::vector<std::uint32_t> left_vacant;
    co_await fill(*edges, vacancies, added, left_vacant);
    co_await find_absent_vertices(*edges, left_vacant);
  }
  snapshot_.version.reset();
  graph_.reset();
  set_size(snapshot_.hidden.size_bytes() + held_bytes(overlay_.overrides, overlay_.absent_vertices));
}

// Of several bad rows, a scan of the table would meet the one with the least TID first.
Steps Difference::list_differing(std::vector<Vacancy>& vacancies, std::vector<paths::EdgeRow>& added) const {
  const std::size_t edge_count = graph_->network().roads.edge_ids.size();
  std::uint32_t next = 0;
  const auto vacate_next = [&] {
    make_room_if_long(vacancies, edge_count);
    vacancies.push_back({.key = {}, .edge = next++});
  };
  std::optional<std::pair<std::uint64_t, paths::LoggedEdge>> bad;
  co_await snapshot_.for_each_row([&](const index::Row& row, bool is_visible, const auto& read) {
    if (!is_visible) return;
    while (next < positions_.size() && positions_[next] < row.position) vacate_next();
    if (next < positions_.size() && positions_[next] == row.position) {
      ++next;
      return;
    }
    const paths::LoggedEdge edge = read();
    if (!edge.is_usable() && (!bad || row.tid < bad->first)) bad.emplace(std::uint64_t{row.tid}, edge);
    make_room_if_long(added, edge_count + 1);
    if (added.size() <= edge_count) added.push_back(edge.row);
  });
  if (bad) bad->second.refuse();
  co_await in_steps(edge_count - next, [&](std::size_t /*i*/) { vacate_next(); });
}

// Gives each added row a vacant edge with its key.
Steps Difference::fill(const paths::EdgeIndex& edges, std::vector<Vacancy>& vacancies,
                       std::vector<paths::EdgeRow>& added, std::vector<std::uint32_t>& left_vacant) {
  const paths::Roads& roads = graph_->network().roads;
  co_await in_steps(vacancies.size(), [&](std::size_t i) {
    const paths::EdgeIndex::Entry& edge = edges.of_edge(vacancies[i].edge);
    vacancies[i].key = {edge.id, roads.vertex_ids[edge.tails.forward], roads.vertex_ids[edge.tails.backward]};
  });
  co_await sort_in_steps(vacancies, &Vacancy::key);
  co_await sort_in_steps(added, key_of);
  std::size_t next = 0;
  co_await in_steps(vacancies.size(), [&](std::size_t i) {
    paths::BothWays<double> costs{paths::kInfinity, paths::kInfinity};
    if (next < added.size() && key_of(added[next]) == vacancies[i].key) {
      const paths::EdgeRow& row = added[next++];
      costs = {paths::arc_cost(paths::stored_cost(row.cost, row.id, "cost")),
               paths::arc_cost(paths::stored_cost(row.reverse_cost, row.id, "reverse_cost"))};
    } else {
      make_room_if_long(left_vacant, vacancies.size());
      left_vacant.push_back(vacancies[i].edge);
    }
    const paths::EdgeIndex::Entry& edge = edges.of_edge(vacancies[i].edge);
    make_room_if_long(overlay_.overrides, vacancies.size());
    if (costs != edge.costs_in(roads)) overlay_.overrides.push_back({.entry = edges.number_of(edge), .costs = costs});
  });
  fits_ = next == added.size();
  co_await sort_in_steps(overlay_.overrides, &paths::Override::entry);
}

// A vertex is there for as long as any row names it, even one without a usable direction.
Steps Difference::find_absent_vertices(const paths::EdgeIndex& edges, std::vector<std::uint32_t>& left_vacant) {
  const paths::Roads& roads = graph_->network().roads;
  std::vector<paths::Vertex> ends;
  ends.reserve(2 * left_vacant.size());
  co_await in_steps(left_vacant.size(), [&](std::size_t i) {
    for (const paths::Direction way : paths::kDirections) ends.push_back(edges.of_edge(left_vacant[i]).tails[way]);
  });
  co_await sort_in_steps(ends);
  // Each end of an edge is one arc of its vertex.
  co_await in_steps(ends.size(), [&](std::size_t i) {
    const std::size_t last = i + roads.arcs.from(ends[i]).size() - 1;
    if (last < ends.size() && ends[last] == ends[i]) overlay_.absent_vertices.push_back(ends[i]);
  });
}

}  // namespace minima::engine
