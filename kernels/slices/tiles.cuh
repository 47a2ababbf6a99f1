#pragma once

#include <cstdint>
#include <optional>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"
#include "core/slices/filter.hpp"
#include "kernels/slices/device_corpus.cuh"
#include "kernels/slices/packing.cuh"
#include "kernels/slices/survivors.cuh"

namespace minima::slices {

// Compares all slices, or runs, of one side with all of the other, laid out like a matrix product. It takes slices of
// the full size, which is at most kMaxTiledBytes.
class Tiles {
 public:
  Tiles(const DeviceCorpus& a, const DeviceCorpus& b, const Search& search, const Tuning& tuning,
        std::uint32_t multiprocessors);

  // Lowers the cells to the best grades of their full-size slices.
  void scan(const Cells& cells) const;

  void list_survivors(const Search& search, const Block& block, const Filter& filter, const SurvivorSink& sink) const;

 private:
  [[nodiscard]] std::uint32_t words_for(Runs runs) const;

  template <class Launch>
  void for_each_tiling(const Search& search, const Block& block, Runs a, Runs b, std::optional<Limits> limits,
                       const Launch& launch) const;

  const DeviceCorpus* a_;
  const DeviceCorpus* b_;
  Metric metric_;
  Tuning tuning_;
  std::uint32_t multiprocessors_;
  PackedRoom rows_;
  PackedRoom columns_;
};

}  // namespace minima::slices
