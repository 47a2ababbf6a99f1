#include "core/slices/costs.hpp"

#include <algorithm>
#include <limits>

#include "core/bytes.hpp"

namespace minima::slices {
namespace {

// What a slice pair costs beyond its bytes, and a pair of vectors beyond its slice pairs.
constexpr double kOverheadBytes = 32;
constexpr double kCellCost = 1000;
// Of a byte, for one GPU thread's look at its slice's activity.
constexpr double kActivityCost = 8;
constexpr double kImpossible = std::numeric_limits<double>::infinity();

struct Side {
  std::uint32_t vectors = 0;
  std::uint64_t bytes = 0;
  std::uint64_t slices = 0;
  std::uint32_t most_slices = 0;  // in one vector
  std::uint32_t shortest = kUnbounded;
  std::uint32_t longest = 0;
  double short_bytes = 0;  // of the vectors shorter than the size, with their overhead
  double starts = 0;       // at least as many as there are slices of any size

  [[nodiscard]] bool fits(const Tuning& tuning) const { return vectors == 1 || bytes <= tuning.most_side_bytes; }
};

Side summarize(const Corpus& corpus, Range vectors, Range window, Slicing slicing) {
  Side side{.vectors = vectors.size()};
  for (std::uint32_t i = vectors.begin; i < vectors.end; ++i) {
    const std::uint32_t length = corpus.length(i);
    const std::uint32_t slices = window.below(slicing.slices_in(length)).size();
    side.slices += slices;
    side.bytes += length;
    if (length < slicing.size_bytes) side.short_bytes += length + kOverheadBytes;
    side.most_slices = std::max(side.most_slices, slices);
    side.shortest = std::min(side.shortest, length);
    side.longest = std::max(side.longest, length);
  }
  side.starts = (static_cast<double>(side.bytes) / slicing.shift_bytes) + vectors.size();
  return side;
}

// A bound on the bytes compared for one pair in which a vector is shorter than the size.
double short_pair_bytes(const Side& a, const Side& b, Slicing slicing, Band band) {
  const std::uint32_t slack = std::max(a.longest, b.longest) - std::min(a.shortest, b.shortest);
  const std::uint32_t slices = std::min((slack / slicing.shift_bytes) + 1, band.size());
  return slices * (slicing.for_pair(a.longest, b.longest).size_bytes + kOverheadBytes);
}

double tiles_cost(const Side& a, const Side& b, Slicing slicing, const Tuning& tuning) {
  if (slicing.size_bytes > kMaxTiledBytes) return kImpossible;
  const auto rows = static_cast<double>(round_up<std::uint64_t>(a.slices, tuning.tile_rows));
  const auto columns = static_cast<double>(round_up<std::uint64_t>(b.slices, tuning.tile_columns));
  return ((rows * columns) + (tuning.packing_cost * (rows + columns))) * (slicing.size_bytes + kOverheadBytes);
}

std::uint64_t chunks_of(const Side& side, Slicing slicing, const DiagonalTuning& tuning) {
  return side.slices + (std::uint64_t{side.vectors} * spare_chunks(slicing, tuning));
}

// Of a diagonal's first sum.
double start_cost(Slicing slicing, const Tuning& tuning) {
  const DiagonalTuning& own = tuning.diagonals;
  if (own.starts_directly) return tuning.direct_cost * (slicing.size_bytes + kOverheadBytes);
  return 1.0 * round_up(slicing.chunk_bytes(), own.word_bytes) *
         (divide_up(slicing.size_bytes, slicing.shift_bytes) + (4 * own.group));
}

// The CPU finds the slices' activity by a running sum too, and the GPU slice by slice.
double activity_cost(const Side& side, Slicing slicing, const Tuning& tuning) {
  const double slice_bytes = slicing.size_bytes + kOverheadBytes;
  const auto slices = static_cast<double>(side.slices);
  if (!tuning.diagonals.starts_directly) return slices * slice_bytes * kActivityCost;
  return ((side.vectors * slice_bytes) + (slices * 2 * (slicing.chunk_bytes() + kOverheadBytes))) * tuning.direct_cost;
}

// `largest` is the area of the two longest vectors.
double diagonals_cost(const Side& a, const Side& b, const Area& largest, Slicing slicing, const Tuning& tuning) {
  const DiagonalTuning& own = tuning.diagonals;
  const double cells = 1.0 * a.vectors * b.vectors;
  const auto slices_a = static_cast<double>(a.slices);
  const auto slices_b = static_cast<double>(b.slices);
  const double diagonals = std::min(cells * largest.band.size(), (slices_a * b.vectors) + (slices_b * a.vectors));
  const double longest = std::min(a.most_slices, b.most_slices);
  const double steps = std::min(cells * static_cast<double>(largest.slice_pairs()), slices_a * slices_b) +
                       (cells * own.group * longest) + (diagonals * std::min(own.idle_steps, longest));

  const std::uint32_t words = divide_up(slicing.chunk_bytes(), own.word_bytes);
  const double chunk_cost = words * own.word_bytes;
  const double starts = diagonals + (own.starts_directly ? 0 : cells * own.group);
  const auto chunks = static_cast<double>(chunks_of(a, slicing, own) + chunks_of(b, slicing, own));
  return (steps * ((2 * chunk_cost) + own.step_cost)) + (starts * start_cost(slicing, tuning)) +
         (cells * largest.band.size() * own.step_cost) + (chunks * words * own.packing_cost);
}

}  // namespace

// Without overlap they pay only by leaving out lags. Longer chunks overlap little, and would take much room when
// packed.
bool may_take_diagonals(const Search& search) {
  constexpr std::uint32_t kMaxChunkBytes = 1 << 18;
  const Slicing slicing = search.options.slicing;
  return slicing.chunk_bytes() <= kMaxChunkBytes &&
         (slicing.shift_bytes < slicing.size_bytes || search.band.has_an_end());
}

// Many groups' starts, as far as a thread's step has room for them, and never under two.
double least_step_cost(const Search& search, const Tuning& tuning) {
  if (!may_take_diagonals(search)) return 0;
  const double group = tuning.diagonals.group * start_cost(search.options.slicing, tuning) *
                       traits_of(search.options.metric).cost_per_byte;
  return std::max(2 * group, std::min(32 * group, tuning.step_cost));
}

std::uint32_t spare_chunks(Slicing slicing, const DiagonalTuning& tuning) {
  const std::uint32_t for_start = tuning.starts_directly ? 0 : divide_up(slicing.size_bytes, slicing.shift_bytes);
  return round_up(for_start, tuning.group) + (2 * tuning.group);
}

std::uint64_t most_packed_chunks(Slicing slicing, const Tuning& tuning) {
  const std::uint32_t words = (2 * divide_up(slicing.chunk_bytes(), tuning.diagonals.word_bytes)) + 1;
  return std::max(tuning.most_packed_words / words, std::uint64_t{2} * spare_chunks(slicing, tuning.diagonals));
}

Work estimate(const Search& search, const Block& block, const Tuning& tuning) {
  const Slicing full = search.options.slicing;
  const Slicing slicing = block.cells() == 1 ? search.slicing_of(block.a.begin, block.b.begin) : full;
  const Side a = summarize(search.a, block.a, block.window_a, slicing);
  const Side b = summarize(search.b, block.b, block.window_b, slicing);
  const Band band = search.band.within(block.band);
  const Area largest(block.window_a.part(block.window_a.begin, a.most_slices),
                     block.window_b.part(block.window_b.begin, b.most_slices), band);
  const double slice_bytes = slicing.size_bytes + kOverheadBytes;

  // The direct method gives every cell the same share of the device, so the costliest pair sets its time.
  const double direct_per_byte = static_cast<double>(block.cells()) * tuning.direct_cost;
  Work work{.cost = direct_per_byte * static_cast<double>(largest.slice_pairs()) * slice_bytes};
  const double activity =
      search.options.min_activity > 0 ? activity_cost(a, slicing, tuning) + activity_cost(b, slicing, tuning) : 0;
  const auto consider = [&](Method method, double cost) {
    if (slicing == full && cost + activity < work.cost) work = {.cost = cost + activity, .method = method};
  };
  consider(Method::tiles, tiles_cost(a, b, slicing, tuning));
  if (may_take_diagonals(search)) consider(Method::diagonals, diagonals_cost(a, b, largest, slicing, tuning));

  const bool has_short = std::min(a.shortest, b.shortest) < slicing.size_bytes;
  const double short_pairs = has_short ? direct_per_byte * short_pair_bytes(a, b, slicing, band) : 0;
  const double cut_short_pairs = tuning.direct_cost * ((a.short_bytes * b.starts) + (b.short_bytes * a.starts));
  const double per_byte = traits_of(search.options.metric).cost_per_byte;
  const double cell_costs = static_cast<double>(block.cells()) * kCellCost;
  work.cut_cost = ((work.cost + std::min(short_pairs, cut_short_pairs)) * per_byte) + cell_costs;
  work.cost = ((work.cost + short_pairs) * per_byte) + cell_costs;
  work.largest = largest;
  work.direct = has_short || work.method == Method::direct;

  const std::uint64_t chunks =
      std::max(chunks_of(a, slicing, tuning.diagonals), chunks_of(b, slicing, tuning.diagonals));
  work.fits = (largest.band.empty() || std::uint64_t{a.most_slices} * b.most_slices <= kMaxPositions) &&
              (work.method != Method::diagonals || chunks <= most_packed_chunks(slicing, tuning)) && a.fits(tuning) &&
              b.fits(tuning);
  return work;
}

}  // namespace minima::slices
