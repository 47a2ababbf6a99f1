#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "core/index/codes.hpp"
#include "core/index/lookup.hpp"

namespace minima::index {

// The GPU's share of a lookup of float vectors. The CPU bounds the segments that it does not take.
class Bounder : public Immovable {
 public:
  [[nodiscard]] virtual bool takes(std::size_t segment) const = 0;
  // Appends the next lowest blocks, which may be none. Then no block that has not been given ranks below `others`. By
  // the third call all have been given, and it is kNoRank.
  virtual Steps add_more(const CodedValue& value, std::vector<PlacedBound>& blocks, Rank& others) = 0;
};

// Gives the live rows of a lookup of whole vectors in the order of their bounds, up to the question's greatest key.
class ClosedRows {
 public:
  // `bounder` may be null.
  ClosedRows(const Lookup& lookup, Bounder* bounder, Workers& workers)
      : lookup_(&lookup), bounder_(bounder), workers_(&workers), sources_(lookup.segments().size()) {}

  Steps begin();
  // Adds the blocks that were put off, or the GPU's next ones, whichever rank lower.
  Steps add_more();
  // Appends the rows of the lowest bound, if they are live. Their keys are only known to be that bound or more.
  void take(std::vector<Hit>& hits);
  // The same for all that are left, in any order.
  Steps take_all(std::vector<Hit>& hits);

  [[nodiscard]] bool is_empty() const {
    return lowest() == kNoRank || bound_in(lowest()) > lookup_->question.keys.most;
  }
  // If there are rows but this is false, add_more() must come first.
  [[nodiscard]] bool can_take() const { return lowest() < others() && !is_empty(); }
  [[nodiscard]] bool are_all_beyond(double key) const { return is_empty() || key < bound_in(lowest()); }

  void report(std::size_t opened_rows, std::size_t given_rows) const {
    if (choice_) choice_->report(opened_rows, given_rows);
  }

 private:
  [[nodiscard]] Rank others() const { return std::min(lowest_put_off_, lowest_on_gpu_); }
  [[nodiscard]] Rank lowest() const { return blocks_.empty() ? others() : std::min(blocks_.front().least, others()); }

  void add_row(const PlacedBound& block, std::uint32_t place, std::vector<Hit>& hits) const;
  Steps list_masked_rows();
  void put_off_far_blocks();
  void push(const PlacedBound& block);
  const CodedValue& value_for(const Coder& coder);
  Steps bound_on_cpu();

  const Lookup* lookup_;
  Bounder* bounder_;
  Workers* workers_;
  std::optional<CodesChoice> choice_;
  std::map<const Coder*, CodedValue> values_;
  std::vector<CpuPass::Source> sources_;
  std::vector<PlacedBound> blocks_;   // a heap
  std::vector<PlacedBound> put_off_;  // those of them that rank below lowest_put_off_ are in the heap already
  Rank lowest_put_off_ = kNoRank;
  Rank lowest_on_gpu_ = kNoRank;  // of the blocks that it has yet to give
};

}  // namespace minima::index
