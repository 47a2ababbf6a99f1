// What a backend and the engine say to each other about an index. The index's pages hold a *log* of its rows, and the
// engine keeps a *copy* of that, which a backend brings up to date an *increment* at a time.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>

#include "core/slices/search.hpp"
#include "core/vectors/metric.hpp"

namespace minima::index {

struct Name {
  std::uint32_t database;
  std::uint32_t index;
};

// Logs with the same identity have the same records at the same positions, as far as both go.
struct Identity {
  std::array<std::uint8_t, 16> random;
  std::uint32_t tablespace;
  std::uint32_t file;
  std::int64_t database_birth;

  bool operator==(const Identity&) const = default;
};

// A place in the log. The engine does not use the block number; it only stores it for the backend.
struct Cursor {
  std::uint64_t position;
  std::uint64_t block;
};

struct Row {
  std::uint64_t position = 0;  // of its record in the log; no other row ever has the same
  std::uint64_t tid : 62 = 0;
  std::uint64_t is_null : 1 = 0;
  // Whether the lookup's function raises an error for its value. Every lookup returns such rows first, so that the
  // query fails if it sees one, as it would without the index.
  std::uint64_t is_unfit : 1 = 0;
};

// The input of kUpdateOperation is a corpus of values, their Rows, the Rows that are NULL, empty or unfit, the anchors
// (segment.hpp), the positions of earlier rows that were removed, and an Increment. It returns a Standing.
struct Increment {
  Name name{};
  Identity identity{};
  Cursor from{};
  Cursor to{};
  std::uint64_t log_start = 0;
  // Only at the log's end are the rows from log_start on sure to be the whole index, with each row once.
  bool reaches_log_end = false;
  std::uint32_t dimensions = 0;  // of float vectors; 0 for other values
  // If this is not 0, the backend asks whether there is room for the log up to `to`, each byte of which would take this
  // much memory.
  double growth = 0;
  double lean_growth = 0;  // the same for a lean copy
};

// The state of the engine's copy after an update.
struct Standing {
  Cursor has{};                         // where the next increment must start, unless the log starts later
  std::optional<std::uint64_t> serves;  // the greatest log_end that a Request may have
  bool is_new = false;                  // the engine had no copy of this log
  bool has_room = true;
  std::uint64_t memory_limit = 0;
};

enum class Measure : std::uint8_t { slices, hamming, floats };

struct Question {
  Measure measure = Measure::slices;
  // If set, the lookup returns all rows, nearest first. Otherwise it returns the rows within slices.max_distance.
  bool is_ordered = false;
  bool nulls_first = false;
  slices::Options slices{};       // with the value as a, and the rows as b
  std::uint32_t least_bytes = 0;  // by slices, a shorter row has no distance
  vectors::Metric metric = vectors::Metric::cosine;
  Element element = Element::float32;  // of a float vector that is looked up

  // Where a row without a distance sorts.
  [[nodiscard]] double null_distance() const {
    return std::numeric_limits<double>::infinity() * (nulls_first ? -1 : 1);
  }
};

// The input of kLookupOperation is a Request and the value, which is not empty and fits the index. It returns Found
// rows, in order. It fails with Failure::not_resident if the copy is missing, is of another log, or ends before the
// request's log_end.
struct Request {
  Name name{};
  Identity identity{};
  std::uint64_t log_end = 0;
  Question question;
};

struct Found {
  Row row;
  double distance = std::numeric_limits<double>::infinity();  // infinite for a row that has none
  // If this is set, the engine lacks the row's value, and `distance` is only a lower bound. No page of the log is block
  // 0.
  Cursor anchor{};

  [[nodiscard]] bool is_exact() const { return anchor.block == 0; }
};

// The input of kCopiesOperation is the Names of copies to drop. It returns a CopyRecord for each copy that remains.
struct CopyRecord {
  Name name;
  std::uint64_t rows;
  std::uint64_t host_bytes;
  std::uint64_t gpu_bytes;
};

}  // namespace minima::index
