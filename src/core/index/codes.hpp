#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/index/bounds.hpp"
#include "core/index/segment.hpp"
#include "core/range.hpp"
#include "core/zeroed_array.hpp"

namespace minima::index {

// The form of a segment of float vectors that bounds.hpp describes.
class Codes final : public Resident {
 public:
  static constexpr const char* kName = "codes";

  explicit Codes(const Values& values);

  [[nodiscard]] std::span<const std::int8_t> codes() const { return codes_.view(); }
  [[nodiscard]] std::span<const CodeTerms> terms() const { return terms_.view(); }

  // Of these blocks, on the calling thread.
  void bound(const Probe& probe, Range blocks, float* bounds) const;

 private:
  Steps build(Workers& workers) override;

  Values values_;
  std::uint32_t pitch_;
  ZeroedArray<std::int8_t> codes_;
  ZeroedArray<CodeTerms> terms_;
};

// `components` is the room that the probe points to.
Probe probe_for(vectors::Metric metric, Bytes value, std::vector<float>& components);

}  // namespace minima::index
