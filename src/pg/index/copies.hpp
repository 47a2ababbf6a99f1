// The engine's copies of indexes, as a backend sees them.
#pragma once

#include <optional>
#include <span>

#include "core/index/messages.hpp"
#include "pg/index/format.hpp"

namespace minima::pg {

index::Name name_of_index(Relation index);
index::Identity identity_of(Relation index, const Meta& meta);

// Brings the engine's copy up to the end of the log, and returns the metapage whose end it reached. Returns nullopt if
// the catch-up had to restart too often. Throws Failure::out_of_memory if the engine has no room for the index.
std::optional<Meta> catch_up(Relation index);

// Tells the engine of rows that no snapshot sees any more, by their positions in the log with that metapage.
void report_dead_rows(Relation index, const Meta& meta, std::span<const std::uint64_t> positions);

}  // namespace minima::pg
