// Tells which ways a search took, so that a test can hold it to the way that it means to test.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "core/slices/scanner.hpp"

namespace minima::testing {

// In pairs of vectors, counting whole blocks.
struct Ways {
  std::uint64_t scanned = 0;
  std::uint64_t filtered = 0;
  // These three are parts of the filtered.
  std::uint64_t joined = 0;
  std::uint64_t by_means = 0;
  std::uint64_t by_unary_codes = 0;
  std::uint64_t given_up = 0;
};

class SpyScanner final : public slices::Scanner {
 public:
  SpyScanner(std::unique_ptr<Scanner> scanner, Ways& ways) : scanner_(std::move(scanner)), ways_(&ways) {}

  void scan(const slices::PlannedBlock& planned) override {
    if (!planned.block.only_short) ways_->scanned += planned.block.cells();
    scanner_->scan(planned);
  }

  bool filter(const slices::Block& block, const slices::Filter& filter, std::vector<slices::Match>& matches) override {
    const bool done = scanner_->filter(block, filter, matches);
    (done ? ways_->filtered : ways_->given_up) += block.cells();
    if (done && filter.joins) ways_->joined += block.cells();
    if (done && filter.a.code == slices::Code::means) ways_->by_means += block.cells();
    if (done && filter.a.code == slices::Code::unary) ways_->by_unary_codes += block.cells();
    return done;
  }

  Steps load() override { return scanner_->load(); }
  slices::Grade first_grade() override { return scanner_->first_grade(); }
  std::size_t select_pairs(std::span<const std::uint32_t> groups) override { return scanner_->select_pairs(groups); }
  void read_pairs(std::size_t first, std::span<slices::Match> out) override { scanner_->read_pairs(first, out); }
  void keep_neighbors() override { scanner_->keep_neighbors(); }
  void offer(std::span<const slices::Match> matches) override { scanner_->offer(matches); }
  std::vector<double> reaches(std::span<const std::uint32_t> vectors) override { return scanner_->reaches(vectors); }
  slices::Reach reach(const slices::Block& block) override { return scanner_->reach(block); }
  void read_neighbors(std::size_t first, std::span<slices::Match> out) override {
    scanner_->read_neighbors(first, out);
  }
  void store_distances(Range rows) override { scanner_->store_distances(rows); }
  void read_distances(std::size_t first, std::span<float> out) override { scanner_->read_distances(first, out); }

 private:
  std::unique_ptr<Scanner> scanner_;
  Ways* ways_;
};

}  // namespace minima::testing
