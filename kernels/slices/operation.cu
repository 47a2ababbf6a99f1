#include "kernels/slices/operation.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/slices/job.hpp"
#include "core/slices/operation.hpp"
#include "core/slices/tuning.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/device_corpus.cuh"
#include "kernels/slices/diagonals.cuh"
#include "kernels/slices/direct.cuh"
#include "kernels/slices/results.cuh"
#include "kernels/slices/seeds/finder.hpp"
#include "kernels/slices/survivors.cuh"
#include "kernels/slices/tiles.cuh"
#include "kernels/slices/tiling.cuh"

namespace minima::slices {
namespace {

class GpuScanner final : public Scanner {
 public:
  GpuScanner(const Search& search, const Tuning& tuning, Workers& workers, std::span<const Bytes> resident_b = {})
      : workers_(&workers),
        multiprocessors_(gpu::multiprocessors()),
        a_(search.a, search.options.slicing, tuning.most_side_bytes),
        grades_(std::size_t{std::min(search.a.size(), tuning.max_side)} * std::min(search.b.size(), tuning.max_side)),
        cells_{.search = search, .block = {}, .grades = grades_.data()} {
    const Slicing slicing = search.options.slicing;
    if (!resident_b.empty()) {
      b_.emplace(search.b, slicing, resident_b);
    } else if (!search.within_one_corpus || !a_.is_whole()) {
      b_.emplace(search.b, slicing, tuning.most_side_bytes);
    }
    if (slicing.size_bytes <= kMaxTiledBytes) tiles_.emplace(a_, b(), search, tuning, multiprocessors_);
    if (FilterChooser(search, tuning).may_choose()) survivors_.emplace(tuning.filter, multiprocessors_);
    if (may_take_diagonals(search)) diagonals_.emplace(a_, b(), slicing, tuning, multiprocessors_);

    switch (search.options.goal) {
      case Goal::pairs:
      case Goal::groups:
      case Goal::overlaps:
        selection_.emplace(grades_.size(), search.options.goal == Goal::groups ? 2 * tuning.max_side : 0);
        break;
      case Goal::neighbors:
      case Goal::closest:
        heaps_.emplace(search);
        break;
      case Goal::matrix:
        distances_ = gpu::Buffer<float>(largest_strip(search, tuning));
        break;
    }
  }

  Steps load() override {
    co_await a_.load(*workers_);
    co_await b().load(*workers_);
  }

  void scan(const PlannedBlock& planned) override {
    bring(planned.block);
    cells_.block = planned.block;
    static_assert(kNoGrade == ~Grade{0});
    grades_.set_bytes(0, planned.block.cells(), 0xff);
    if (planned.work.method == Method::tiles) tiles_->scan(cells_);
    if (planned.work.method == Method::diagonals) diagonals_->scan(cells_, planned.work.largest);
    if (planned.work.direct) scan_direct(cells_, planned.work, multiprocessors_);
  }

  Grade first_grade() override { return grades_.front(); }

  bool filter(const Block& block, const Filter& filter, std::vector<Match>& matches) override {
    bring(block);
    Filter own = filter;
    if (heaps_) own.limits.heaps = heaps_->entries();
    tiles_->list_survivors(cells_.search, block, own, survivors_->restart(own));
    const std::optional<std::size_t> count = survivors_->verify(cells_.search, block, own);
    matches.resize(count && !heaps_ ? *count : 0);
    if (!matches.empty()) survivors_->matches().download(0, matches);
    if (heaps_ && count > 0U) heaps_->offer_on_device({survivors_->matches().data(), *count});
    return count.has_value();
  }

  std::size_t select_pairs(std::span<const std::uint32_t> groups) override {
    return selection_->select(cells_, groups);
  }
  void read_pairs(std::size_t first, std::span<Match> out) override { selection_->read(cells_, first, out); }

  void keep_neighbors() override {
    heaps_->offer(cells_);
    gpu::wait_for_kernels();
  }
  void offer(std::span<const Match> matches) override {
    heaps_->offer(matches);
    gpu::wait_for_kernels();
  }
  std::vector<double> reaches(std::span<const std::uint32_t> vectors) override { return heaps_->reaches(vectors); }
  Reach reach(const Block& block) override {
    return heaps_->reach(block.a, cells_.search.within_one_corpus ? block.b : Range{});
  }
  void read_neighbors(std::size_t first, std::span<Match> out) override { heaps_->read(first, out); }

  void store_distances(Range rows) override {
    store_in_strip(cells_, {.rows = rows, .distances = distances_.data()});
    gpu::wait_for_kernels();
  }
  void read_distances(std::size_t first, std::span<float> out) override { distances_.download(first, out); }

 private:
  DeviceCorpus& b() { return b_ ? *b_ : a_; }

  void bring(const Block& block) {
    a_.bring(block.a);
    b().bring(block.b);
    cells_.search.a = a_.view();
    cells_.search.b = b().view();
  }

  Workers* workers_;
  std::uint32_t multiprocessors_;
  DeviceCorpus a_;
  std::optional<DeviceCorpus> b_;
  gpu::Buffer<Grade> grades_;
  Cells cells_;  // over device memory
  std::optional<Tiles> tiles_;
  std::optional<Diagonals> diagonals_;
  std::optional<Selection> selection_;
  std::optional<Survivors> survivors_;
  std::optional<Heaps> heaps_;
  gpu::Buffer<float> distances_;
};

// Fits the tuning to `memory_bytes` of device memory. The extents, slice numbers and heaps of all vectors come off
// first. Up to half of the rest is scratch: 3/8 of that for the cells, 3/8 for the four arrays of packed slices, and
// 1/4 for a filter's survivors and matches. What remains is for the vectors' bytes.
Tuning fitted(Tuning tuning, const Search& search, std::uint64_t memory_bytes) {
  constexpr std::uint64_t kCellBytes = sizeof(Grade) + sizeof(std::uint32_t);
  constexpr std::uint64_t kMostScratchBytes = std::uint64_t{1} << 30;
  constexpr std::uint64_t kMostBroughtBytes = 64 << 20;  // in one step
  const std::uint64_t heap_bytes =
      search.options.keeps_heaps() ? (search.options.k * sizeof(Match)) + sizeof(std::uint32_t) : 0;
  const std::uint64_t row_bytes = sizeof(Extent) + sizeof(std::uint64_t);
  memory_bytes -= std::min(memory_bytes, (search.a.size() * (row_bytes + heap_bytes)) + (search.b.size() * row_bytes));

  const std::uint64_t scratch_bytes = std::min(memory_bytes / 2, kMostScratchBytes);
  const std::uint64_t eighth = scratch_bytes / 8;
  tuning.max_side = std::clamp(static_cast<std::uint32_t>(std::sqrt(3 * eighth / kCellBytes)), 1U, tuning.max_side);
  tuning.most_packed_words = std::min(tuning.most_packed_words, 3 * eighth / 4 / sizeof(std::uint32_t));
  const auto lower = [](std::uint32_t& most, std::uint64_t room) {
    most = static_cast<std::uint32_t>(std::min<std::uint64_t>(most, room));
  };
  lower(tuning.filter.most_survivors, eighth / Survivors::kSurvivorBytes);
  lower(tuning.filter.most_matches, eighth / Survivors::kMatchBytes);
  const std::uint64_t vector_bytes = memory_bytes - scratch_bytes;
  if (search.a.size_bytes() + (search.within_one_corpus ? 0 : search.b.size_bytes()) > vector_bytes) {
    tuning.most_side_bytes = std::min(vector_bytes / 2, kMostBroughtBytes);
  }
  return tuning;
}

}  // namespace

Tuning tuning_of_card() {
  const std::uint32_t multiprocessors = gpu::multiprocessors();
  return gpu_tuning(multiprocessors, bit_products_of_card());
}

std::unique_ptr<Scanner> make_gpu_scanner(const Search& search, const Tuning& tuning, Workers& workers) {
  return std::make_unique<GpuScanner>(search, tuning, workers);
}

std::unique_ptr<Job> start_with_resident_b(const Search& search, std::span<const Bytes> segments, Workers& workers) {
  Search uploaded = search;
  uploaded.b = {.bytes = {}, .extents = search.b.extents};
  const Tuning tuning = fitted(tuning_of_card(), uploaded, gpu::free_bytes() / 4 * 3);
  return start_job(search, tuning, std::make_unique<GpuScanner>(search, tuning, workers, segments),
                   {.workers = &workers});
}

std::unique_ptr<Job> start_on_gpu(Input input, const Context& context) {
  const Search search = Search::read(input, context);
  if (search.options.seeded) {
    if (search.options.slicing.size_bytes > seeds::kMostBytesOnGpu) return nullptr;
    return start_job(search, seeds::make_gpu_finder(search, *context.workers), context);
  }
  const auto make = [&] {
    const Tuning tuning = fitted(tuning_of_card(), search, gpu::free_bytes() / 4 * 3);
    return std::make_unique<Searcher>(search, tuning, make_gpu_scanner(search, tuning, *context.workers),
                                      *context.workers);
  };
  return start_job(Crew<Searcher>(context, make), context);
}

}  // namespace minima::slices
