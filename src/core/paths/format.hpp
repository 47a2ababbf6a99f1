// The bytes of a minima.graph: a Header, the vertex ids in ascending order, and the Edges in the order of their
// rank(), all little-endian. One set of edges thus has one value. That is format 1. Format 2 is for graphs that are
// contracted or have turns, and goes on with Additions, the Restrictions, their edge ids, and the vertices' ranks.
//
// Users store these, so a released version of the format must stay readable.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/bytes.hpp"
#include "core/interrupts.hpp"
#include "core/paths/edges.hpp"

namespace minima::paths {

inline constexpr std::uint32_t kPlainFormat = 1;
inline constexpr std::uint32_t kFormatWithAdditions = 2;
// Base64 makes a value a third longer, and PostgreSQL cannot dump a row whose text passes 1 GB.
inline constexpr std::uint64_t kMaxValueBytes = 700'000'000;

using Digest = std::array<std::uint8_t, 32>;

struct Header {
  std::uint32_t length_word;  // PostgreSQL's, and no part of the text or binary form
  std::uint32_t version;
  std::uint64_t vertex_count;
  std::uint64_t edge_count;
  Digest digest;  // SHA-256 of digested_parts()
};

struct Additions {
  std::uint64_t rank_count;  // 0, or the number of vertices
  std::uint64_t restriction_count;
  std::uint64_t restricted_edge_count;
  double u_turn_cost;  // -1 for a graph without turns
};

static_assert(std::endian::native == std::endian::little && sizeof(Header) == 56 && sizeof(Edge) == 32 &&
              sizeof(Additions) == 32 && sizeof(Restriction) == 16);

// The size of a value, length word included. Past the limit they throw. The first is for a plain graph.
std::size_t value_bytes(std::uint64_t vertex_count, std::uint64_t edge_count);
std::size_t value_bytes(const GraphView& graph);

// Fills a value of value_bytes(), but for its length word and digest.
void write_value(const GraphView& graph, WritableBytes value, Interrupts interrupts);

// Throws unless write_value() could have written these bytes. It does not look at the digest.
void check_value(Bytes value, Interrupts interrupts);

// Whether each rank from 0 on occurs once.
bool is_order(std::span<const Vertex> ranks, Interrupts interrupts);

// These take a value that has been written or checked.
GraphView graph_in(Bytes value);
std::array<Bytes, 2> digested_parts(Bytes value);

}  // namespace minima::paths
