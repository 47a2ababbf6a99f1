#include "kernels/slices/tiles.cuh"

#include <array>

#include "kernels/slices/tiling.cuh"

namespace minima::slices {
namespace {

// An upper bound on the rows, or columns, to pack for a corpus. A filter with the longest period has the most.
std::uint64_t most_to_pack(const DeviceCorpus& corpus, const Search& search, const Tuning& tuning) {
  const auto [size, shift] = search.options.slicing;
  const Runs runs{.period = may_filter(search, tuning) ? ((size - 1) / shift) + 1 : 1};
  return runs.numbers_for(corpus.slice_count(), corpus.view().size());
}

}  // namespace

Tiles::Tiles(const DeviceCorpus& a, const DeviceCorpus& b, const Search& search, const Tuning& tuning,
             std::uint32_t multiprocessors)
    : a_(&a),
      b_(&b),
      metric_(search.options.metric),
      tuning_(tuning),
      multiprocessors_(multiprocessors),
      rows_(most_to_pack(a, search, tuning), words_for({.bytes = search.options.slicing.size_bytes}), tuning),
      columns_(most_to_pack(b, search, tuning), words_for({.bytes = search.options.slicing.size_bytes}), tuning) {}

std::uint32_t Tiles::words_for(Runs runs) const {
  return round_up(runs.compared_bytes(), tile_word_bytes(runs.compared_by(metric_), tuning_)) / 4;
}

// `limits` are a filter's. A filter rules silent runs out in the rows only. That is enough to keep silence from
// matching silence.
template <class Launch>
void Tiles::for_each_tiling(const Search& search, const Block& block, Runs a, Runs b, std::optional<Limits> limits,
                            const Launch& launch) const {
  constexpr std::array kColumnLayouts{Layout::word_columns, Layout::bit_columns, Layout::shared_columns};
  const BitProducts products = bit_products_for(a.compared_bytes(), limits ? Epilogue::survivors : Epilogue::cells,
                                                a.compared_by(metric_), tuning_);
  const bool has_column_limits = limits && limits->has_column_limits(search);
  const Source row_source{.corpus = a_,
                          .vectors = block.a,
                          .window = block.window_a,
                          .runs = a,
                          .layout = products == BitProducts::none ? Layout::word_rows : Layout::bit_rows,
                          .marks_silence = true,
                          .limits = limits};
  const Source column_source{.corpus = b_,
                             .vectors = block.b,
                             .window = block.window_b,
                             .runs = b,
                             .layout = kColumnLayouts.at(static_cast<std::size_t>(products)),
                             .marks_silence = !limits,
                             .limits = has_column_limits ? limits : std::nullopt};
  const std::uint32_t words = words_for(a);
  rows_.for_each_load(row_source, search.options, words, [&](const Packed& rows) {
    columns_.for_each_load(column_source, search.options, words, [&](const Packed& columns) {
      launch(products, Tiling{.rows = rows,
                              .columns = columns,
                              .words = words,
                              .within_one_corpus = search.within_one_corpus,
                              .has_column_limits = has_column_limits});
    });
  });
}

void Tiles::scan(const Cells& cells) const {
  const Block& block = cells.block;
  const Options& options = cells.search.options;
  const Band band = cells.search.band.within(block.band);
  const CellTarget target{.grades = cells.grades,
                          .a = block.a,
                          .b = block.b,
                          .band = band.counted_from(block.window_a, block.window_b),
                          .has_band = band.has_an_end(),
                          .has_silence = options.min_activity > 0};
  const Runs slices{.bytes = options.slicing.size_bytes};
  for_each_tiling(cells.search, block, slices, slices, std::nullopt, [&](BitProducts products, const Tiling& tiling) {
    if (products == BitProducts::warps) {
      lower_cells_by_bits(tiling, target, multiprocessors_);
    } else {
      lower_cells_by_words(tiling, target, options.metric, multiprocessors_);
    }
  });
}

void Tiles::list_survivors(const Search& search, const Block& block, const Filter& filter,
                           const SurvivorSink& sink) const {
  for_each_tiling(search, block, filter.a, filter.b, filter.limits, [&](BitProducts products, const Tiling& tiling) {
    if (products == BitProducts::warpgroups) {
      list_survivors_by_warpgroups(tiling, sink, multiprocessors_);
    } else if (products == BitProducts::warps) {
      list_survivors_by_bits(tiling, sink, multiprocessors_);
    } else {
      list_survivors_by_words(tiling, sink, search.options.metric, multiprocessors_);
    }
  });
}

}  // namespace minima::slices
