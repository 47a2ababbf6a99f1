#pragma once

#include <string>

#include "support/session.hpp"

namespace minima::bench {

// Makes an indexed table, once for all its cases. It needs the data sets.
//
//   mixed            a million rows that stand in for real embeddings; it comes with the table `queries`
//   large, parted    ten million such rows, and `mixed` in partitions
//   vectors, peer    `mixed` as pgvector's type, with our index and with HNSW
//   prints           100,000 synthetic fingerprints
void make_lookup_table(testing::Session& session, const std::string& table);

}  // namespace minima::bench
