// Packs rows and columns for the tile kernels. A thread copies some words of one row or column. Speed is limited by the
// scattered stores.
#include "kernels/slices/packing.cuh"

#include "kernels/slices/sums.cuh"

namespace minima::slices {
namespace {

constexpr std::uint64_t kMostPacked = 1 << 17;
constexpr std::uint32_t kWordsBeside = (sizeof(Tag) + sizeof(std::int32_t)) / 4;
constexpr std::uint32_t kWordsPerPacker = 16;
// The tile kernels load ahead, and so read up to this many words past the last panel.
constexpr std::uint32_t kSpareWords = 512;

// The offset, in words from a panel's start, of word number `word` of the panel's row or column `index`.
__device__ std::uint32_t place_in_panel(Layout layout, std::uint32_t index, std::uint32_t word) {
  const std::uint32_t owner = index / lane_share(layout);
  const std::uint32_t own = index % lane_share(layout);
  const std::uint32_t step = word / 8 * 512;
  const std::uint32_t half = word / 4 % 2;
  switch (layout) {
    case Layout::word_rows:
    case Layout::word_columns:
      return (word * panel_width(layout)) + (own / 4 * panel_width(layout) / 2) + (owner * 4) + (own % 4);
    case Layout::bit_rows:
      return step + (own / 2 * 128) + (((4 * owner) + (word % 4)) * 4) + (half * 2) + (own % 2);
    case Layout::bit_columns:
      return step + (own / 4 * 128) + (((4 * ((2 * owner) + (own % 2))) + (word % 4)) * 4) + (own / 2 % 2 * 2) + half;
    case Layout::shared_columns:
      return (((word / 4 * panel_width(layout)) + index) * 4) + (word % 4);
  }
  return 0;
}

struct PackingArguments {
  Source source;
  Corpus corpus;
  const std::uint64_t* first_slices;
  Options options;
  Numbers numbers;
  std::uint32_t words_of_each;
  Tag* tags;
  std::int32_t* terms;
  std::uint32_t* words;

  [[nodiscard]] __device__ std::uint64_t first_number(std::uint32_t vector, Runs runs) const {
    return runs.numbers_for(first_slices[vector] - first_slices[source.vectors.begin], vector - source.vectors.begin);
  }
};

// Whether any of the slices that hold a run is active. Any one will do, so the last is tested first.
__device__ bool lies_in_active_slice(const Options& options, const std::uint8_t* vector, Range slices) {
  for (std::uint32_t slice = slices.end; slice > slices.begin; --slice) {
    if (is_active(options, vector + (std::size_t{slice - 1} * options.slicing.shift_bytes))) return true;
  }
  return false;
}

// The set bits of a run, or those of its unary code less that code's error.
__device__ std::int32_t term_of_bits(Runs runs, const std::uint8_t* run) {
  std::int32_t bits = 0;
  if (runs.code == Code::unary) {
    UnaryCoder coder(runs.step);
#pragma unroll 4
    for (std::uint32_t offset = 0; offset < runs.bytes; offset += 4) {
      const std::uint32_t four = slice_word(run, offset, runs.bytes);
#pragma unroll
      for (std::uint32_t i = 0; i < 4; ++i) {
        if (offset + i < runs.bytes) bits += coder.next(static_cast<std::uint8_t>(four >> (8 * i)));
      }
    }
    return bits - static_cast<std::int32_t>(coder.error());
  }
#pragma unroll 4
  for (std::uint32_t offset = 0; offset < runs.bytes; offset += 4) bits += __popc(slice_word(run, offset, runs.bytes));
  return bits;
}

// The next four codes of a run of means. One thread packs all its words, in order.
__device__ std::uint32_t word_of_means(MeansCoder& coder, Runs runs, Axis axis, const std::uint8_t* run,
                                       std::uint32_t word) {
  static_assert(MeansCoder::kMostCodes <= 4 * kWordsPerPacker);
  std::uint32_t codes = 0;
  for (std::uint32_t i = 0; i < 4; ++i) {
    const std::uint32_t start = ((4 * word) + i) * runs.step;
    std::uint32_t sum = 0;
    for (std::uint32_t offset = 0; start < runs.bytes && offset < runs.step; offset += 4)
      sum = add_differences(L1(), sum, slice_word(run + start, offset, runs.step), 0);
    if (start <= runs.bytes) codes |= std::uint32_t{start < runs.bytes ? coder.next(sum) : coder.last(axis)} << (8 * i);
  }
  return codes;
}

// blockIdx.y picks which words a thread copies. The spare threads of the last thread block write the padding.
__global__ void pack_for_tiles(const PackingArguments packing) {
  const Source& source = packing.source;
  const Runs runs = source.runs;
  const auto index = static_cast<std::uint32_t>(gpu::thread_number());
  const std::uint64_t number = packing.numbers.first + std::min<std::uint64_t>(index, packing.numbers.count - 1);
  const std::uint32_t vector = last_where(source.vectors, [&](std::uint32_t v) {  // without a division
    return packing.first_number(v, {.period = runs.period}) < (number + 1) * runs.stride;
  });
  const auto own_number = static_cast<std::uint32_t>(number - packing.first_number(vector, runs));
  const std::uint32_t slices = packing.options.slicing.slices_in(packing.corpus.length(vector));
  const bool real = index < packing.numbers.count && own_number < runs.count_in(slices);
  const std::uint32_t place = runs.place_of(own_number);
  const std::uint8_t* const start = packing.corpus.data(vector);
  const std::uint8_t* const bytes = start + (std::size_t{place} * packing.options.slicing.shift_bytes);

  if (blockIdx.y == 0) {
    const Range in_block = source.window.below(slices);
    const bool is_last =
        place + 1 == in_block.end || (index + 1) % lane_share(source.layout) == 0 || index + 1 == packing.numbers.count;
    const bool active = real && (!source.marks_silence ||
                                 lies_in_active_slice(packing.options, start, runs.slices_around(place, slices)));
    const std::uint32_t limit = source.limits ? runs.limit_for(source.limits->of(packing.options, vector)) : 0;
    packing.tags[index] = {.vector = vector,
                           .place = place - in_block.begin,
                           .count = in_block.size(),
                           .is_last = real && is_last,
                           .active = active,
                           .limit = static_cast<std::uint16_t>(min(limit, kMostLimitOfBits))};
    const bool of_bits = source.layout != Layout::word_rows && source.layout != Layout::word_columns;
    const std::int32_t ruled_out = of_bits ? kRuledOutOfBits : kRuledOutOfWords;
    std::int32_t term = of_bits && real ? term_of_bits(runs, bytes) : 0;
    if (!of_bits && source.limits) term = static_cast<std::int32_t>(~limit);
    packing.terms[index] = term + (active ? 0 : ruled_out);
  }

  const std::uint32_t width = panel_width(source.layout);
  std::uint32_t* const panel = packing.words + (index / width * packing.words_of_each * width);
  const std::uint32_t end = std::min((blockIdx.y + 1) * kWordsPerPacker, packing.words_of_each);
  const auto four_bytes = [&](std::uint32_t word) {
    return 4 * word < runs.bytes ? slice_word(bytes, 4 * word, runs.bytes) : 0;
  };
  const auto write = [&](const auto& word_of) {
    for (std::uint32_t word = blockIdx.y * kWordsPerPacker; word < end; ++word)
      panel[place_in_panel(source.layout, index % width, word)] = real ? word_of(word) : 0;
  };
  if (runs.code == Code::means) {
    MeansCoder coder(runs.step);
    const Axis axis = source.layout == Layout::word_rows ? Axis::rows : Axis::columns;
    write([&](std::uint32_t word) { return word_of_means(coder, runs, axis, bytes, word); });
  } else if (runs.code == Code::unary) {
    write([&, coder = UnaryCoder(runs.step)](std::uint32_t word) { return coder.word(word, four_bytes); });
  } else {
    write(four_bytes);
  }
}

// Only warpgroups take unary codes.
std::uint64_t words_of_room(std::uint64_t count, std::uint32_t most_words, const Tuning& tuning) {
  const bool may_be_unary = tuning.bit_products == BitProducts::warpgroups;
  return std::max<std::uint64_t>(count * most_words, may_be_unary ? gpu::kBlockThreads * kMostWarpgroupBytes / 4 : 0);
}

}  // namespace

PackedRoom::PackedRoom(std::uint64_t wanted, std::uint32_t most_words, const Tuning& tuning)
    : tags_(round_up<std::uint64_t>(
          std::min({wanted, kMostPacked, (tuning.most_packed_words / (most_words + kWordsBeside)) + 1}),
          gpu::kBlockThreads)),
      terms_(tags_.size()),
      words_(words_of_room(tags_.size(), most_words, tuning) + kSpareWords) {
  words_.set_bytes(0, words_.size(), 0);
}

// The loads are about equal, so that none is small.
std::uint64_t PackedRoom::load_size(std::uint64_t count, std::uint32_t words) const {
  constexpr std::uint64_t kUnit = gpu::kBlockThreads;
  const std::uint64_t most = std::min(tags_.size(), (words_.size() - kSpareWords) / words / kUnit * kUnit);
  return count <= most ? most : round_up(divide_up(count, divide_up(count, most)), kUnit);
}

Packed PackedRoom::pack(const Source& source, const Options& options, std::uint32_t words, Numbers numbers) const {
  static_assert(gpu::kBlockThreads == panel_width(Layout::word_columns));
  gpu::launch(pack_for_tiles, {gpu::blocks_for(numbers.count), divide_up(words, kWordsPerPacker)},
              PackingArguments{.source = source,
                               .corpus = source.corpus->view(),
                               .first_slices = source.corpus->device_first_slices(),
                               .options = options,
                               .numbers = numbers,
                               .words_of_each = words,
                               .tags = tags_.data(),
                               .terms = terms_.data(),
                               .words = words_.data()});
  return {.words = reinterpret_cast<const uint4*>(words_.data()),
          .tags = tags_.data(),
          .terms = terms_.data(),
          .panels = divide_up(static_cast<std::uint32_t>(numbers.count), panel_width(source.layout))};
}

}  // namespace minima::slices
