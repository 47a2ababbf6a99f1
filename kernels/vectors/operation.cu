#include "kernels/vectors/operation.hpp"

#include <algorithm>
#include <vector>

#include "core/neighbors.hpp"
#include "kernels/runtime.cuh"
#include "kernels/vectors/cublas.cuh"
#include "kernels/vectors/scores.cuh"
#include "kernels/vectors/selection.cuh"
#include "kernels/vectors/side.cuh"

namespace minima::vectors {
namespace {

// These limits keep a step short even if the filter rules out nothing. The first bounds the components of the columns
// that one warp goes through, and the second those of all pairs in a block.
constexpr std::uint64_t kMostRowComponents = 1 << 22;
constexpr std::uint64_t kMostBlockComponents = std::uint64_t{1} << 34;
constexpr std::uint64_t kMostBlockColumns = 4096;
constexpr std::uint64_t kMostBlockBytes = 320 << 20;

// Smaller searches do not use cuBLAS. Our own kernel takes a few milliseconds for this many components, far less than
// loading the library.
constexpr double kLeastCublasComponents = 1e11;

std::uint64_t heap_entries(const Search& search) { return search.options.keeps_heaps() ? search.options.k : 0; }

gpu::Buffer<double> upload_center(const Search& search) {
  std::vector<double> center = center_of(search);
  center.resize(pitch_of(search));
  gpu::Buffer<double> buffer(center.size());
  buffer.upload(0, center);
  return buffer;
}

class GpuScanner final : public Scanner {
 public:
  GpuScanner(const Search& search, const Cuts& cuts, Products products, Workers& workers)
      : search_(search),
        filter_(search, Precision::float16),
        cublas_(products == Products::cublas && search.options.metric != Metric::l1 ? take_cublas() : nullptr),
        center_(upload_center(search)),
        strip_(search, cuts.strip_rows, workers),
        slab_(search, cuts.slab_columns, workers),
        score_pitch_(round_up(cuts.block_columns, kScoreTile)),
        scores_(std::size_t{round_up(cuts.block_rows, kScoreTile)} * score_pitch_),
        matches_(search.options.keeps_heaps() ? cuts.strip_rows * heap_entries(search)
                                              : std::size_t{cuts.block_rows} * cuts.block_columns),
        count_(1) {}

  Steps load_strip(Range rows) override {
    first_row_ = rows.begin;
    if (search_.options.keeps_heaps()) matches_.fill(no_neighbor<Match>());
    return strip_.load(rows, [this](std::uint32_t row) { return search_.vector_a(row); });
  }

  Steps load_slab(Range columns) override {
    return slab_.load(columns, [this](std::uint32_t column) { return search_.vector_b(search_.vector_in(column)); });
  }

  std::size_t scan(Range rows, Range columns) override {
    const ScoreBlock block{.rows = strip_.prepared(rows, filter_, center_.data()),
                           .columns = slab_.prepared(columns, filter_, center_.data()),
                           .scores = scores_.data(),
                           .pitch = score_pitch_};
    count_.set_bytes(0, 1, 0);
    if (cublas_ != nullptr && !score_with_cublas(*cublas_, block)) cublas_ = nullptr;
    if (cublas_ == nullptr) score_with_tiles(block);
    select(search_, filter_, block,
           {.matches = matches_.data() + ((rows.begin - first_row_) * heap_entries(search_)), .count = count_.data()});
    return count_.front();
  }

  void read(std::size_t first, std::span<Match> out) override { matches_.download(first, out); }

 private:
  Search search_;
  Filter filter_;
  const Cublas* cublas_;  // null where our own kernel serves
  gpu::Buffer<double> center_;
  Side strip_;
  Side slab_;
  std::uint32_t first_row_ = 0;
  std::uint32_t score_pitch_;
  gpu::Buffer<float> scores_;
  gpu::Buffer<Match> matches_;  // the selected pairs, or the heaps
  gpu::Buffer<std::uint32_t> count_;
};

std::uint32_t fit(std::uint64_t most, std::uint32_t count) {
  return static_cast<std::uint32_t>(std::max<std::uint64_t>(std::min<std::uint64_t>(most, count), 1));
}

std::uint64_t whole_tiles(std::uint64_t most) { return std::max<std::uint64_t>(most / kScoreTile, 1) * kScoreTile; }

Products products_for(const Search& search) {
  const bool large = 1.0 * search.a.size() * search.b.size() * search.dimensions >= kLeastCublasComponents;
  return large && search.options.metric != Metric::l1 ? Products::cublas : Products::own;
}

}  // namespace

// A quarter of the memory is for the block, a quarter for the strip, and half for the slab. If there are several slabs,
// all of them are uploaded again for each strip, so strips are then as high as fits.
Cuts gpu_cuts(const Search& search, std::uint64_t memory_bytes) {
  const std::uint64_t vector_bytes = Side::bytes_per_vector(search);
  const std::uint64_t pair_bytes = sizeof(float) + (search.options.keeps_heaps() ? 0 : sizeof(Match));
  const std::uint64_t pairs =
      std::min(std::min(memory_bytes / 4, kMostBlockBytes) / pair_bytes, kMostBlockComponents / pitch_of(search));

  Cuts cuts{};
  cuts.slab_columns = fit(memory_bytes / 2 / vector_bytes, search.b.size());
  cuts.strip_rows = fit(memory_bytes / 4 / (vector_bytes + (heap_entries(search) * sizeof(Match))), search.a.size());
  cuts.block_columns =
      fit(whole_tiles(std::min({kMostRowComponents / pitch_of(search), kMostBlockColumns, pairs / kScoreTile})),
          cuts.slab_columns);
  cuts.block_rows = fit(whole_tiles(pairs / round_up(cuts.block_columns, kScoreTile)), cuts.strip_rows);
  if (cuts.slab_columns >= search.b.size()) cuts.strip_rows = cuts.block_rows;
  return cuts;
}

std::unique_ptr<Scanner> make_gpu_scanner(const Search& search, const Cuts& cuts, Products products, Workers& workers) {
  return std::make_unique<GpuScanner>(search, cuts, products, workers);
}

// The job leaves half of the free device memory to other calls.
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context) {
  const Search search = Search::read(input, context);
  const auto make = [&] {
    const Cuts cuts = gpu_cuts(search, gpu::free_bytes() / 2);
    return CutScanner{.cuts = cuts, .scanner = make_gpu_scanner(search, cuts, products_for(search), *context.workers)};
  };
  return start_job(search, make, context);
}

Steps warm_up_gpu(Input input, const Context& context) {
  return products_for(Search::read(input, context)) == Products::own ? Steps() : wait_for_cublas();
}

}  // namespace minima::vectors
