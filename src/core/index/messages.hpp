// What a backend and the engine say to each other about an index. The index's pages hold a *log* of its rows, and the
// engine keeps a *copy* of that, which a backend brings up to date an *increment* at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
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

// Both ends count. keys.hpp says what a key is.
struct KeyRange {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();

  static KeyRange of(double key) { return {.least = key, .most = key}; }
  [[nodiscard]] bool is_exact() const { return least == most; }
  bool operator==(const KeyRange&) const = default;
};

struct Question {
  // The keys of an infinite distance, of NaN and of NULL. The last two are negated where such rows come first.
  static constexpr double kInfiniteKey = 1e300;
  static constexpr double kNanKey = 2e300;
  static constexpr double kNullKey = 3e300;

  Measure measure = Measure::slices;
  slices::Options slices{};       // with the value as a, and the rows as b
  std::uint32_t least_bytes = 0;  // by slices, a shorter row has no distance
  vectors::Metric metric = vectors::Metric::cosine;
  Element element = Element::float32;  // of a float vector that is looked up
  bool by_similarity = false;          // the key is the negated cosine, which has more digits than 1 less it
  // The distance is pgvector's, whose sums are float32. The engine then gives a range that the key lies in.
  bool is_in_float32 = false;

  bool is_ordered = true;  // if not, the rows may come in any order
  // NaN is the distance of a vector without a cosine, also where SQL gives NULL for that.
  bool nulls_first = false;
  bool nans_first = false;
  // The rows that are wanted. A lookup may give others too.
  KeyRange keys{};
  bool keeps_nulls = true;
  bool keeps_nans = true;

  bool operator==(const Question&) const = default;

  [[nodiscard]] double null_key() const { return nulls_first ? -kNullKey : kNullKey; }
  [[nodiscard]] double key_of(double distance) const {
    if (std::isnan(distance)) return nans_first ? -kNanKey : kNanKey;
    return std::clamp(distance, -kInfiniteKey, kInfiniteKey);
  }

  // A row that does not fit the value has the key minus infinity, and is always wanted.
  [[nodiscard]] bool may_want(KeyRange own) const {
    if (own.is_exact() && std::abs(own.least) > kInfiniteKey)
      return std::isinf(own.least) || (std::abs(own.least) == kNanKey ? keeps_nans : keeps_nulls);
    return own.most >= keys.least && own.least <= keys.most;
  }
};

// The input of kLookupOperation is a Request, the value, which is not empty and fits the index, and optionally the
// TIDs of a Mask. It returns Found rows, in order. It fails with Failure::not_resident if the copy is missing, is of
// another log, or ends before the request's log_end.
//
// A *batch* has several values, and an empty array after them. It returns Answered records.
struct Request {
  Name name{};
  Identity identity{};
  std::uint64_t log_end = 0;
  Question question;
  std::uint32_t wanted_rows = 0;  // of each lookup of a batch; 0 if it is none
};

// In an ordered lookup, no later row's key is below key.least. A row without a distance may have an infinite key.
struct Found {
  Row row;
  KeyRange key = KeyRange::of(std::numeric_limits<double>::infinity());
  Cursor anchor{};  // for reading its value, unless the key is exact
};

// One of the first rows for a batch's value of that number, or the mark that it has no more.
struct Answered {
  Found found;
  std::uint32_t value = 0;
  bool is_end = false;
};

// The input of kCopiesOperation is the Names of copies to drop. It returns a CopyRecord for each copy that remains.
struct CopyRecord {
  Name name;
  std::uint64_t rows;
  std::uint64_t host_bytes;
  std::uint64_t gpu_bytes;
};

}  // namespace minima::index
