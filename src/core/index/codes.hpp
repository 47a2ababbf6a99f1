#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/index/bounds.hpp"
#include "core/index/segment.hpp"
#include "core/range.hpp"
#include "core/zeroed_array.hpp"

namespace minima::index {

// The 8-bit codes of a segment of float vectors, as bounds.hpp describes them. It is a *form* of the segment
// (segment.hpp).
class Codes final : public Resident {
 public:
  static constexpr const char* kName = "codes";

  explicit Codes(const Values& values);

  [[nodiscard]] std::span<const std::int8_t> codes() const { return codes_.view(); }
  [[nodiscard]] std::span<const CodeTerms> terms() const { return terms_.view(); }

  // For the rows of one block. It leaves the segment's number to the caller.
  [[nodiscard]] BlockBound bound(const Probe& probe, Range rows) const;

 private:
  Steps build(Workers& workers) override;

  Values values_;
  std::uint32_t pitch_;
  ZeroedArray<std::int8_t> codes_;
  ZeroedArray<CodeTerms> terms_;
};

// The probe points into `components`, which must outlive it.
Probe probe_for(const Question& question, Bytes value, std::vector<float>& components);

}  // namespace minima::index
