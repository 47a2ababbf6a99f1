#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/index/coder.hpp"
#include "core/index/segment.hpp"
#include "core/zeroed_array.hpp"

namespace minima::index {

// A block's bound, and which block it is.
struct PlacedBound : BlockBound {
  std::uint32_t segment = 0;
  std::uint32_t block = 0;
};

// The codes of a segment of float vectors, for lookups on the CPU. It is a *form* of the segment (segment.hpp).
class Codes final : public Resident {
 public:
  static constexpr const char* kName = "codes";

  // Without `bits` it takes those that suit the values.
  Codes(const Values& values, std::shared_ptr<const Coder> coder, std::optional<std::uint32_t> bits = std::nullopt)
      : Resident(Device::cpu), values_(values), coder_(std::move(coder)), rows_(values.corpus.size()), bits_(bits) {}

  BlockBound rank(const CodedValue& value, std::uint32_t block, Ranks& ranks, Prefetch prefetch = {}) const;

 private:
  friend class CpuPass;

  // What a lookup wants of the codes.
  struct Order {
    const CodedValue* value;
    std::uint32_t segment;
    PlacedBound* bounds;                 // for each block
    std::atomic<std::size_t>* unserved;  // the lookup's count of shelves
  };

  // Some blocks that one thread reads at a time, and the orders that wait for them.
  struct Shelf {
    const Codes* codes = nullptr;
    Range blocks{};
    std::mutex mutex;  // held while they are served
    std::vector<const Order*> orders;

    void serve();
  };

  Steps build(Workers& workers) override;

  Values values_;  // until it is built
  std::shared_ptr<const Coder> coder_;
  std::uint32_t rows_;
  std::optional<std::uint32_t> bits_;
  BlockLayout layout_{};
  ZeroedArray<std::uint8_t> blocks_;
  mutable std::vector<Shelf> shelves_;
};

// One lookup's pass over some segments' codes. It leaves an order at each shelf, and whichever thread comes to a shelf
// serves all orders there. The threads of all lookups go round the shelves together, so a lookup is done after one
// round wherever it joins, and memory is read once for all of them.
class CpuPass final : public Immovable {
 public:
  // `codes` has one entry for each of the lookup's segments, which is built, or null to leave the segment out. `bounds`
  // gets an entry for each of their blocks.
  CpuPass(std::span<const std::shared_ptr<const Codes>> codes, const CodedValue& value,
          std::vector<PlacedBound>& bounds);
  CpuPass(const CpuPass&) = delete;
  CpuPass& operator=(const CpuPass&) = delete;
  ~CpuPass() override;

  // `next_shelf` is shared by the lookups of one copy.
  Steps run(Workers& workers, std::atomic<std::size_t>& next_shelf);

 private:
  std::vector<Codes::Order> orders_;
  std::vector<std::pair<Codes::Shelf*, const Codes::Order*>> stops_;
  std::atomic<std::size_t> unserved_ = 0;
};

}  // namespace minima::index
