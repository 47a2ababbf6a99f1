// The engine's copies of indexes, as a backend sees them.
#pragma once

#include <optional>

#include "core/index/messages.hpp"
#include "pg/index/format.hpp"

namespace minima::pg {

index::Name name_of_index(Relation index);
index::Identity identity_of(Relation index, const Meta& meta);

// Brings the engine's copy up to the end of the log, and returns the metapage whose end it reached. Returns nullopt if
// the index does not fit the engine's memory, or if the catch-up had to restart too often.
std::optional<Meta> catch_up(Relation index);

}  // namespace minima::pg
