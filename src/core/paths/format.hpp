// The bytes of a minima.graph, all little-endian. Its text form is their base64 on one line; input takes line breaks
// too.
//
// Format 1 is a Header, the vertex ids as int64 in ascending order, and the Edges. An Edge is its id (int64), the
// places of its source and target among the vertices (uint32), and its two costs (float64, -1 for none). They are
// sorted by source, target, id and costs, so the same set of edges always gives the same bytes.
//
// Format 2 is for graphs that are contracted or have turns. It continues with:
// - Additions.
// - The Restrictions, sorted by their edge ids and then by cost. Each is its cost (float64, infinite for a ban) and its
//   number of edges (uint64).
// - Their edge ids (int64), of one restriction after another.
// - Each vertex's rank, which is its place in the order of contraction (uint32).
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

// The size of a value, length word included. Both throw if it is over kMaxValueBytes. The overload with counts is for a
// graph without ranks or turns.
std::size_t value_bytes(std::uint64_t vertex_count, std::uint64_t edge_count);
std::size_t value_bytes(const GraphView& graph);

// Fills a buffer of value_bytes(), except for the length word and the digest.
void write_value(const GraphView& graph, WritableBytes value, Interrupts interrupts);

// Throws unless write_value() could have written these bytes. It does not look at the digest.
void check_value(Bytes value, Interrupts interrupts);

// Whether the ranks are a permutation of 0 to size - 1.
bool is_order(std::span<const Vertex> ranks, Interrupts interrupts);

// These two trust their input, which must come from write_value() or have passed check_value().
GraphView graph_in(Bytes value);
std::array<Bytes, 2> digested_parts(Bytes value);

}  // namespace minima::paths
