#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "core/index/coder.hpp"
#include "core/index/lookup.hpp"
#include "core/zeroed_array.hpp"

namespace minima::index {

// A block's bound, and which block it is.
struct PlacedBound : BlockBound {
  std::uint32_t segment = 0;
  std::uint32_t block = 0;
};

// A short coder (coder.hpp) from one segment's rows, for all segments of its copy. It is a *form* of that segment
// (segment.hpp).
class Basis final : public Resident {
 public:
  static constexpr const char* kName = "basis";

  Basis(Values values, std::shared_ptr<const Coder> whole)
      : Resident(Device::cpu), values_(std::move(values)), whole_(std::move(whole)) {}

  // Once it is built. It may be null.
  [[nodiscard]] const std::shared_ptr<const Coder>& coder() const { return short_; }

 private:
  Steps build(Workers& workers) override;

  Values values_;  // until it is built
  std::shared_ptr<const Coder> whole_;
  std::shared_ptr<const Coder> short_;
};

// The codes of a segment of float vectors, for lookups on the CPU. It is a form too.
class Codes : public Resident {
 public:
  static constexpr const char* kName = "codes";

  // It takes the coarsest codes from `least` on that suit the values. For the coarsest it needs a basis.
  Codes(const Values& values, std::shared_ptr<const Coder> coder, Fineness least,
        std::shared_ptr<Basis> basis = nullptr)
      : Resident(Device::cpu),
        values_(values),
        coder_(std::move(coder)),
        basis_(std::move(basis)),
        rows_(values.corpus.size()),
        least_(least) {}

  // For a lean segment: four bits, whether they suit or not.
  static std::shared_ptr<Codes> lean(const Values& values, std::shared_ptr<const Coder> coder);

  [[nodiscard]] Fineness least() const { return least_; }

  // These three once it is built. The values must be of that coder.
  [[nodiscard]] const Coder& coder() const { return *coder_; }
  [[nodiscard]] std::uint32_t bits() const { return layout_.bits; }
  void rank(CodedValue::Some values, Range blocks, RankedBlocks* ranked, Prefetch prefetch = {}) const;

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
  std::shared_ptr<Basis> basis_;  // until it is built
  std::uint32_t rows_;
  Fineness least_;
  BlockLayout layout_{.pitch = 0, .bits = 8};
  ZeroedArray<std::uint8_t> blocks_;
  mutable std::vector<Shelf> shelves_;
};

// Codes of 8 bits beside a segment's coarser ones. The lookups of a batch share the reading of the codes, so their time
// goes into the rows that they must open, and these codes leave a hundredth as many.
class BatchCodes final : public Codes {
 public:
  static constexpr const char* kName = "batch codes";

  BatchCodes(const Values& values, std::shared_ptr<const Coder> coder)
      : Codes(values, std::move(coder), Fineness::eight_bits) {}
};

// Chooses the codes for the segments of one lookup.
class CodesChoice {
 public:
  explicit CodesChoice(const Lookup& lookup);

  // They may have yet to be built.
  [[nodiscard]] std::shared_ptr<Codes> codes_of(const Segment& segment) const;
  // Coarse codes leave many rows to a scan that goes far, as one with a filter does. Once most lookups have had to
  // open too many, the copy takes eight bits.
  void report(std::size_t opened_rows, std::size_t given_rows) const;

 private:
  [[nodiscard]] std::shared_ptr<Codes> usual_codes_of(const Segment& segment) const;

  const Lookup* lookup_;
  std::uint64_t rows_ = 0;
  Fineness least_;
};

// One lookup's pass over some segments' codes. It leaves an order at each shelf, and whichever thread comes to a shelf
// serves all orders there. The threads of all lookups go round the shelves together, so a lookup is done after one
// round wherever it joins, and memory is read once for all of them.
class CpuPass final : public Immovable {
 public:
  struct Source {
    std::shared_ptr<const Codes> codes;  // built, or null to leave the segment out
    const CodedValue* value = nullptr;
  };

  // There is a source for each of the lookup's segments. `bounds` gets an entry for each of their blocks.
  CpuPass(std::span<const Source> sources, std::vector<PlacedBound>& bounds);
  CpuPass(const CpuPass&) = delete;
  CpuPass& operator=(const CpuPass&) = delete;
  ~CpuPass() override;

  void leave_orders();
  Steps run(Workers& workers, Copy::Sharing& sharing);

 private:
  std::vector<Codes::Order> orders_;
  std::vector<std::pair<Codes::Shelf*, const Codes::Order*>> stops_;
  std::atomic<std::size_t> unserved_ = 0;
};

}  // namespace minima::index
