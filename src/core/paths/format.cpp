#include "core/paths/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace minima::paths {
namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw Error(Failure::bad_data, fmt::format("invalid graph value: {}", otherwise));
}

bool is_stored_cost(double cost) { return cost == kNoWay || (std::isfinite(cost) && !std::signbit(cost)); }

std::uint64_t bytes_for(std::uint64_t vertex_count, std::uint64_t edge_count) {
  return sizeof(Header) + (vertex_count * sizeof(std::int64_t)) + (edge_count * sizeof(Edge));
}

}  // namespace

std::size_t value_bytes(std::uint64_t vertex_count, std::uint64_t edge_count) {
  const std::uint64_t size_bytes = bytes_for(vertex_count, edge_count);
  if (size_bytes > kMaxValueBytes) {
    throw Error(Failure::past_limit,
                fmt::format("a graph value with {} vertices and {} edges is past the limit of {} bytes", vertex_count,
                            edge_count, kMaxValueBytes),
                "Give the path functions an edge query instead, which has no such limit.");
  }
  return size_bytes;
}

void write_value(EdgeView graph, WritableBytes value, Interrupts interrupts) {
  Header& header = records_in<Header>(value).front();
  header.version = kFormatVersion;
  header.vertex_count = graph.vertex_ids.size();
  header.edge_count = graph.edges.size();
  auto next = value.subspan(sizeof(Header)).begin();
  for (const Bytes array : {bytes_of(graph.vertex_ids), bytes_of(graph.edges)}) {
    interrupts.for_each_piece(array, [&](Bytes piece) { next = std::ranges::copy(piece, next).out; });
  }
  const std::span<Edge> edges = records_in<Edge>(value.last(graph.edges.size_bytes()));
  interrupts.sort(edges, &Edge::rank);
}

void check_value(Bytes value, Interrupts interrupts) {
  require(value.size() >= sizeof(Header), "it is shorter than its header");
  const Header& header = records_in<Header>(value).front();
  if (header.version != kFormatVersion) {
    throw Error(Failure::bad_data,
                fmt::format("invalid graph value: its format version is {}, not {}", header.version, kFormatVersion),
                "If a later release of pg_minima made it, upgrade this one.");
  }
  require(header.vertex_count <= value.size() && header.edge_count <= value.size() &&
              bytes_for(header.vertex_count, header.edge_count) == value.size(),
          "its length is not what its header says");
  value_bytes(header.vertex_count, header.edge_count);

  const auto [ids, edges] = edges_in(value);
  require(std::ranges::adjacent_find(ids, std::ranges::greater_equal()) == ids.end(), "its vertices are out of order");
  for (std::size_t i = 0; i < edges.size(); ++i) {
    interrupts.tick();
    const Edge& edge = edges[i];
    require(edge.source < ids.size() && edge.target < ids.size(), "an edge has an unknown vertex");
    require(
        is_stored_cost(edge.cost) && is_stored_cost(edge.reverse_cost) && std::max(edge.cost, edge.reverse_cost) >= 0,
        "an edge has an impossible cost");
    require(i == 0 || edges[i - 1].rank() <= edge.rank(), "its edges are out of order");
  }
}

EdgeView edges_in(Bytes value) {
  const Header& header = records_in<Header>(value).front();
  return {.vertex_ids = records_in<std::int64_t>(value.subspan(sizeof(Header))).first(header.vertex_count),
          .edges = records_in<Edge>(value.last(header.edge_count * sizeof(Edge)))};
}

std::array<Bytes, 2> digested_parts(Bytes value) {
  return {value.first(offsetof(Header, digest)).subspan(offsetof(Header, version)), value.subspan(sizeof(Header))};
}

}  // namespace minima::paths
