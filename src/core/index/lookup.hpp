#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "core/index/copy.hpp"
#include "core/index/mask.hpp"
#include "core/job.hpp"

namespace minima::index {

// Identifies a row of a version: its segment's number in the upper 32 bits, and its number within the segment in the
// lower.
using RowNumber = std::uint64_t;
constexpr RowNumber row_number(std::size_t segment, std::uint32_t row) { return (RowNumber{segment} << 32) | row; }

struct Hit {
  KeyRange key;
  RowNumber row;

  // Ties go by the order of the log, and so are the same on every device.
  [[nodiscard]] std::pair<double, RowNumber> order() const { return {key.least, row}; }
  bool operator>(const Hit& other) const { return order() > other.order(); }
};

// Lookups that differ only in their values. batch.hpp runs them.
struct Batch {
  std::vector<Bytes> values;
  std::uint32_t wanted_rows;  // of each
};

// A request and the rows that it is about.
struct Lookup {
  Question question;
  Bytes value;
  std::shared_ptr<const Copy> copy;  // held, so that it is not evicted during the lookup
  std::shared_ptr<const Version> version;
  std::shared_ptr<const Mask> mask;      // or null
  std::shared_ptr<const Batch> batch{};  // or null
  bool* has_gathered = nullptr;          // in each single lookup of a batch

  [[nodiscard]] std::size_t batch_size() const { return batch ? batch->values.size() : 1; }
  // For where a lookup has joined the queue for shared work. In a batch it then waits for the others to do so.
  [[nodiscard]] Steps gather() const;

  [[nodiscard]] const std::vector<LiveSegment>& segments() const { return version->segments; }
  [[nodiscard]] const Values& values_of(RowNumber row) const { return segments()[row >> 32].values(); }
  [[nodiscard]] const Row& row_at(RowNumber row) const { return values_of(row).row(static_cast<std::uint32_t>(row)); }
  [[nodiscard]] bool is_masked_out(RowNumber row) const { return mask && !mask->has(row_at(row).tid); }
  [[nodiscard]] vectors::FloatVector float_value() const { return {value, question.element}; }
  [[nodiscard]] std::uint64_t value_bytes() const;
};

inline const Lookup& lookup_in(const Context& context) { return *static_cast<const Lookup*>(context.prepared.get()); }

Steps deliver_hits(Output& output, const Lookup& lookup, std::span<const Hit> hits);

// Hands out the live rows that pass the test, without a distance.
Steps deliver_rows(Output& output, const Lookup& lookup, std::function<bool(RowNumber)> test);
// The same for the blank rows alone, whose number the time follows.
Steps deliver_blanks(Output& output, const Lookup& lookup, bool (*test)(const Row&));

}  // namespace minima::index
