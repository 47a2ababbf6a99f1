// The filter on the CPU. Each function runs on one thread, with the widest vector instructions that the processor has.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <span>

#include "core/range.hpp"
#include "core/vectors/filter.hpp"
#include "core/vectors/search.hpp"

namespace minima::vectors {

inline constexpr std::uint32_t kPanelRows = 32;
// A multiple of the number of columns in a register tile, for every instruction set.
inline constexpr std::uint32_t kColumnGroup = 12;

// One stored component of each row of a panel.
struct alignas(64) PanelComponents {
  std::array<float, kPanelRows> of;
};

struct PanelTerms {
  std::array<double, kPanelRows> base{};
  std::array<double, kPanelRows> weight{};
  // The greatest key (see filter.hpp) that passes the filter for each row. Other threads lower it during a scan.
  std::array<std::atomic<double>, kPanelRows> limit;
};

// Prepared rows, transposed so that one load gives the same component of several.
struct Panels {
  Range rows;
  std::span<PanelComponents> components;  // `dimensions` for each panel
  std::span<PanelTerms> terms;
};

struct Preparation {
  const Search* search;
  Filter filter;
  std::span<const double> center;
};

// Prepares the rows and fills the panels. Each row's limit starts as that of the search's max_distance.
void pack_panels(const Preparation& preparation, const Panels& panels);

// Calls `offer` with the indexes of each pair that counts and passes the filter.
using Offer = std::function<void(std::uint32_t a, std::uint32_t b)>;
void filter_pairs(const Preparation& preparation, const Panels& panels, Range columns, const Offer& offer);

}  // namespace minima::vectors
