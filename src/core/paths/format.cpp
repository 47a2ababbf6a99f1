#include "core/paths/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <vector>

#include "core/error.hpp"

namespace minima::paths {
namespace {

constexpr double kNoTurns = -1;
constexpr const char* kWrongLength = "its length is not what its header says";

void require(bool holds, const char* otherwise) {
  if (!holds) throw Error(Failure::bad_data, fmt::format("invalid graph value: {}", otherwise));
}

bool is_penalty(double cost) { return !std::isnan(cost) && !std::signbit(cost); }
bool is_stored_cost(double cost) { return cost == kNoWay || (std::isfinite(cost) && is_penalty(cost)); }

std::uint64_t bytes_for(std::uint64_t vertex_count, std::uint64_t edge_count) {
  return sizeof(Header) + (vertex_count * sizeof(std::int64_t)) + (edge_count * sizeof(Edge));
}

std::uint64_t bytes_for(const Additions& additions) {
  return sizeof additions + (additions.restriction_count * sizeof(Restriction)) +
         (additions.restricted_edge_count * sizeof(std::int64_t)) + (additions.rank_count * sizeof(Vertex));
}

std::size_t within_limit(std::uint64_t size_bytes, std::uint64_t vertex_count, std::uint64_t edge_count) {
  if (size_bytes <= kMaxValueBytes) return size_bytes;
  throw Error(Failure::past_limit,
              fmt::format("a graph value with {} vertices and {} edges is past the limit of {} bytes", vertex_count,
                          edge_count, kMaxValueBytes),
              "Give the path functions an edge query instead, which has no such limit.");
}

bool is_plain(const GraphView& graph) { return graph.ranks.empty() && !graph.turns; }

TurnRules turns_or_none(const GraphView& graph) {
  return graph.turns.value_or(TurnRules{.u_turn_cost = kNoTurns, .restrictions = {}, .edge_ids = {}});
}

Additions additions_of(const GraphView& graph) {
  const TurnRules turns = turns_or_none(graph);
  return {.rank_count = graph.ranks.size(),
          .restriction_count = turns.restrictions.size(),
          .restricted_edge_count = turns.edge_ids.size(),
          .u_turn_cost = turns.u_turn_cost};
}

// Returns the first `count` records of `bytes`, and advances `bytes` past them.
template <Plain T>
std::span<const T> take(Bytes& bytes, std::size_t count) {
  const std::span<const T> taken = records_in<T>(bytes).first(count);
  bytes = bytes.subspan(taken.size_bytes());
  return taken;
}

void check_additions(Bytes rest, const Header& header) {
  require(rest.size() >= sizeof(Additions), kWrongLength);
  const Additions& additions = records_in<Additions>(rest).front();
  require(
      std::max({additions.rank_count, additions.restriction_count, additions.restricted_edge_count}) <= rest.size() &&
          bytes_for(additions) == rest.size(),
      kWrongLength);
  require(additions.rank_count == 0 || additions.rank_count == header.vertex_count, "some vertices have no rank");
  require(additions.u_turn_cost == kNoTurns
              ? additions.rank_count > 0 && additions.restriction_count + additions.restricted_edge_count == 0
              : is_penalty(additions.u_turn_cost),
          "its cost of a U-turn is impossible");
}

void check_edges(const GraphView& graph, Interrupts& interrupts) {
  const std::span<const std::int64_t> ids = graph.vertex_ids;
  require(std::ranges::adjacent_find(ids, std::ranges::greater_equal()) == ids.end(), "its vertices are out of order");
  for (std::size_t i = 0; i < graph.edges.size(); ++i) {
    interrupts.tick();
    const Edge& edge = graph.edges[i];
    require(edge.source < ids.size() && edge.target < ids.size(), "an edge has an unknown vertex");
    require(
        is_stored_cost(edge.cost) && is_stored_cost(edge.reverse_cost) && std::max(edge.cost, edge.reverse_cost) >= 0,
        "an edge has an impossible cost");
    require(i == 0 || graph.edges[i - 1].rank() <= edge.rank(), "its edges are out of order");
  }
}

void check_restrictions(const TurnRules& turns, Interrupts& interrupts) {
  std::span<const std::int64_t> left = turns.edge_ids;
  std::span<const std::int64_t> last_path;
  double last_cost = 0;
  for (const auto [cost, length] : turns.restrictions) {
    interrupts.tick();
    require(length >= 2 && length <= left.size() && is_penalty(cost), "a restriction is impossible");
    const std::span<const std::int64_t> path = left.first(length);
    const auto order =
        std::lexicographical_compare_three_way(last_path.begin(), last_path.end(), path.begin(), path.end());
    require(std::is_lt(order) || (std::is_eq(order) && last_cost <= cost), "its restrictions are out of order");
    last_path = path;
    last_cost = cost;
    left = left.subspan(length);
  }
  require(left.empty(), kWrongLength);
}

}  // namespace

std::size_t value_bytes(std::uint64_t vertex_count, std::uint64_t edge_count) {
  return within_limit(bytes_for(vertex_count, edge_count), vertex_count, edge_count);
}

std::size_t value_bytes(const GraphView& graph) {
  const std::uint64_t more = is_plain(graph) ? 0 : bytes_for(additions_of(graph));
  return within_limit(bytes_for(graph.vertex_ids.size(), graph.edges.size()) + more, graph.vertex_ids.size(),
                      graph.edges.size());
}

void write_value(const GraphView& graph, WritableBytes value, Interrupts interrupts) {
  Header& header = records_in<Header>(value).front();
  header.version = is_plain(graph) ? kPlainFormat : kFormatWithAdditions;
  header.vertex_count = graph.vertex_ids.size();
  header.edge_count = graph.edges.size();
  auto next = value.subspan(sizeof(Header)).begin();
  const auto put = [&](std::initializer_list<Bytes> arrays) {
    for (const Bytes array : arrays) {
      interrupts.for_each_piece(array, [&](Bytes piece) { next = std::ranges::copy(piece, next).out; });
    }
  };
  put({bytes_of(graph.vertex_ids), bytes_of(graph.edges)});
  const std::span<Edge> edges = records_in<Edge>(WritableBytes(value.begin(), next).last(graph.edges.size_bytes()));
  interrupts.sort(edges, &Edge::rank);
  if (is_plain(graph)) return;

  const Additions additions = additions_of(graph);
  const TurnRules turns = turns_or_none(graph);
  put({bytes_of(std::span(&additions, 1)), bytes_of(turns.restrictions), bytes_of(turns.edge_ids),
       bytes_of(graph.ranks)});
}

bool is_order(std::span<const Vertex> ranks, Interrupts interrupts) {
  std::vector<bool> taken(ranks.size());
  for (const Vertex rank : ranks) {
    interrupts.tick();
    if (rank >= ranks.size() || taken[rank]) return false;
    taken[rank] = true;
  }
  return true;
}

void check_value(Bytes value, Interrupts interrupts) {
  require(value.size() >= sizeof(Header), "it is shorter than its header");
  const Header& header = records_in<Header>(value).front();
  if (header.version != kPlainFormat && header.version != kFormatWithAdditions) {
    throw Error(Failure::bad_data,
                fmt::format("invalid graph value: its format version is {}, not 1 or 2", header.version),
                "If a later release of pg_minima made it, upgrade this one.");
  }
  const std::uint64_t plain_bytes = bytes_for(header.vertex_count, header.edge_count);
  require(std::max({header.vertex_count, header.edge_count, plain_bytes}) <= value.size(), kWrongLength);
  if (header.version == kPlainFormat) {
    require(plain_bytes == value.size(), kWrongLength);
  } else {
    check_additions(value.subspan(plain_bytes), header);
  }

  const GraphView graph = graph_in(value);
  value_bytes(graph);
  check_edges(graph, interrupts);
  require(is_order(graph.ranks, interrupts), "its ranks are no order of its vertices");
  check_restrictions(turns_or_none(graph), interrupts);
}

GraphView graph_in(Bytes value) {
  const Header& header = take<Header>(value, 1).front();
  GraphView graph{.vertex_ids = take<std::int64_t>(value, header.vertex_count),
                  .edges = take<Edge>(value, header.edge_count)};
  if (header.version == kPlainFormat) return graph;

  const Additions& additions = take<Additions>(value, 1).front();
  if (additions.u_turn_cost != kNoTurns) {
    graph.turns = {.u_turn_cost = additions.u_turn_cost,
                   .restrictions = take<Restriction>(value, additions.restriction_count),
                   .edge_ids = take<std::int64_t>(value, additions.restricted_edge_count)};
  }
  graph.ranks = take<Vertex>(value, additions.rank_count);
  return graph;
}

std::array<Bytes, 2> digested_parts(Bytes value) {
  return {value.first(offsetof(Header, digest)).subspan(offsetof(Header, version)), value.subspan(sizeof(Header))};
}

}  // namespace minima::paths
