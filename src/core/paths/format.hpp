// The bytes of a minima.graph: a Header, the vertex ids in ascending order, and the Edges in the order of their
// rank(), all little-endian. One set of edges thus has one value. Users store these, so a released version of the
// format must stay readable.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/bytes.hpp"
#include "core/interrupts.hpp"
#include "core/paths/edges.hpp"

namespace minima::paths {

inline constexpr std::uint32_t kFormatVersion = 1;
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

static_assert(std::endian::native == std::endian::little && sizeof(Header) == 56 && sizeof(Edge) == 32);

// The size of a value, length word included. Past the limit it throws.
std::size_t value_bytes(std::uint64_t vertex_count, std::uint64_t edge_count);

// Fills a value of value_bytes(), but for its length word and digest.
void write_value(EdgeView graph, WritableBytes value, Interrupts interrupts);

// Throws unless write_value() could have written these bytes. It does not look at the digest.
void check_value(Bytes value, Interrupts interrupts);

// These take a value that has been written or checked.
EdgeView edges_in(Bytes value);
std::array<Bytes, 2> digested_parts(Bytes value);

}  // namespace minima::paths
