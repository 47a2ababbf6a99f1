#include "kernels/slices/seeds/finder.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "core/stepwise.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/seeds/index.cuh"
#include "kernels/slices/seeds/side.cuh"
#include "kernels/slices/seeds/walks.cuh"

namespace minima::slices::seeds {
namespace {

class GpuFinder final : public Finder {
 public:
  // The extents and groups of all vectors come off the memory first. An eighth of the rest is for a batch, an eighth
  // for its matches, and three quarters for the columns and their index. A single vector that exceeds its share still
  // gets room.
  GpuFinder(const Search& asked, Workers& workers, Room most) : Finder(asked, most), workers_(&workers) {
    std::uint64_t bytes = gpu::free_bytes() / 4 * 3;
    bytes -=
        std::min(bytes, (std::uint64_t{asked.a.size()} + asked.b.size()) * (sizeof(Extent) + sizeof(std::uint32_t)));
    const auto places_in = [](std::uint64_t room, std::uint64_t place_bytes, const Places& all) {
      return std::max<std::uint64_t>(std::min(room / (place_bytes + kItemBytes), all.count()), 1);
    };
    keep_within({.indexed_places = places_in(bytes / 4 * 3, DeviceIndex::kPlaceBytes, places_b()),
                 .batch_places = static_cast<std::uint32_t>(std::min<std::uint64_t>(
                     places_in(bytes / 8, DeviceWalks::kPlaceBytes, places_a()), most.batch_places))});
    const std::uint64_t indexed = std::max(room().indexed_places, places_b().longest());
    rows_.emplace(search().a, places_a(), std::max<std::uint64_t>(room().batch_places, places_a().longest()));
    columns_.emplace(search().b, places_b(), indexed);
    index_.emplace(static_cast<std::uint32_t>(indexed));
    // A small search gets less room for matches: it finds few, and a large allocation would take longer than the
    // search.
    walks_.emplace(asked.options, room().batch_places,
                   std::min(bytes / 8, (places_a().count() + indexed) * sizeof(Match) * 4));
    if (asked.options.goal == Goal::groups) groups_ = gpu::Buffer<std::uint32_t>(asked.a.size());
  }

  Steps find(Batch batch, const Take& take) override {
    co_await rows_->bring(batch.rows, *workers_);
    DeviceBatch own{.search = search(),
                    .starts = rows_->starts(groups()),
                    .places = batch.places,
                    .columns = batch.columns,
                    .entries = index_->entries(),
                    .directory = index_->directory()};
    own.starts.first = batch.first_place;
    own.search.a = own.starts.corpus;
    own.search.b = columns_->starts(groups()).corpus;
    const std::uint64_t seeds = walks_->look_up(own);
    co_await next_step();
    for (std::uint64_t done = 0; done < seeds;) {
      walks_->walk(own, done, seeds, found_);
      co_await sort_found(batch.rows);
      take(sorted_);
      co_await next_step();
    }
  }

  void set_groups(std::span<const std::uint32_t> groups) override {
    if (!groups.empty()) groups_.upload(0, groups);
  }

 private:
  [[nodiscard]] const std::uint32_t* groups() const { return groups_.size() > 0 ? groups_.data() : nullptr; }

  Steps build_index(Range columns) override {
    co_await columns_->bring(columns, *workers_);
    co_await index_->build(columns_->starts(groups()), static_cast<std::uint32_t>(places_b().count_in(columns)));
  }

  // A counting sort of found_ into sorted_, by row.
  Steps sort_found(Range rows) {
    sorted_.resize(found_.size());
    std::vector<std::uint32_t> cursors(found_.empty() ? 0 : rows.size());
    for (const Match& match : found_) ++cursors[match.a - rows.begin];
    std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), 0U);
    const auto move = [&](std::size_t i) { sorted_[cursors[found_[i].a - rows.begin]++] = found_[i]; };
    co_await in_steps(found_.size(), move);
  }

  Workers* workers_;
  std::optional<DeviceSide> rows_;
  std::optional<DeviceSide> columns_;
  std::optional<DeviceIndex> index_;
  std::optional<DeviceWalks> walks_;
  gpu::Buffer<std::uint32_t> groups_;
  std::vector<Match> found_;
  std::vector<Match> sorted_;
};

}  // namespace

std::unique_ptr<Finder> make_gpu_finder(const Search& search, Workers& workers, Room room) {
  return std::make_unique<GpuFinder>(search, workers, room);
}

}  // namespace minima::slices::seeds
