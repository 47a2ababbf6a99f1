#include "core/slices/seeds/cpu_finder.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/budget.hpp"
#include "core/slices/seeds/cpu_index.hpp"
#include "core/slices/seeds/cpu_walks.hpp"
#include "core/slices/seeds/walk.hpp"
#include "core/stepwise.hpp"

namespace minima::slices::seeds {
namespace {

// A batch's entries should still be in the cache when its seeds are walked.
constexpr std::uint32_t kBatchPlacesPerThread = 1 << 12;
constexpr std::uint32_t kPlacesPerLookUp = 1024;
constexpr std::size_t kWalksPerThread = 128;  // tasks between two calls of `take`

// A start of a that has seeds.
struct SeededStart {
  Entry start;
  Range seeds;
};

// One task's share of a batch: `seeds` consecutive seeds, from `probes` on. The first probe's first `skipped` seeds
// belong to earlier tasks.
struct WalkTask {
  const SeededStart* probes;
  const SeededStart* end;  // of the list that holds the probes
  std::uint32_t skipped;
  std::uint32_t seeds;
};

class CpuFinder final : public Finder {
 public:
  CpuFinder(const Search& search, Workers& workers, Room room) : Finder(search, room), workers_(&workers) {
    // An eighth of the limit is taken even if less is free, since resident data is then evicted.
    const std::uint64_t bytes = std::max(host_budget().free_bytes() / 4 * 3, host_budget().limit_bytes() / 8);
    keep_within(
        {.indexed_places = bytes / CpuIndex::kPlaceBytes, .batch_places = kBatchPlacesPerThread * workers.count()});
  }

  CpuFinder(const Search& search, Workers& workers, const Places& places, const CpuIndex& index)
      : Finder(search, places), workers_(&workers), index_(&index) {
    keep_within({.batch_places = kBatchPlacesPerThread * workers.count()});
  }

  Steps find(Batch batch, const Take& take) override {
    probes_.resize(divide_up(batch.places, kPlacesPerLookUp));
    workers_->run(probes_.size(), [&](std::size_t task) { look_up(batch, static_cast<std::uint32_t>(task)); });

    const std::uint32_t task_seeds = seeds_per_task(search().options);
    tasks_.clear();
    for (const std::vector<SeededStart>& probes : probes_) {
      std::uint32_t room = 0;  // in the last task
      for (const SeededStart& probe : probes) {
        for (std::uint32_t done = 0; done < probe.seeds.size();) {
          if (room == 0) {
            if (tasks_.size() == kWalksPerThread * workers_->count()) co_await finish_tasks(take);
            tasks_.push_back({.probes = &probe, .end = probes.data() + probes.size(), .skipped = done, .seeds = 0});
            room = task_seeds;
          }
          const std::uint32_t more = std::min(room, probe.seeds.size() - done);
          tasks_.back().seeds += more;
          done += more;
          room -= more;
        }
      }
    }
    co_await finish_tasks(take);
  }

  void set_groups(std::span<const std::uint32_t> groups) override { groups_ = groups.data(); }

 private:
  Steps build_index(Range columns) override {
    return own_index_.build({.corpus = &search().b, .places = &places_b()}, columns, *workers_);
  }

  // Looks up one task's places in three passes: their keys, the directory, and the entries. Each access is prefetched
  // well before it is made.
  void look_up(const Batch& batch, std::uint32_t task) {
    constexpr std::size_t kAhead = 16;
    const Range numbers = Range{0, batch.places}.piece(task * kPlacesPerLookUp, kPlacesPerLookUp);
    const Directory directory = index_->directory();
    const Entry* const entries = index_->entries();
    std::vector<SeededStart> probes = std::move(probes_[task]);  // neighbours in probes_ share a cache line
    probes.clear();
    const Starts starts{.corpus = &search().a, .places = &places_a()};
    starts.for_each(batch.first_place + numbers.begin, numbers.size(), [&](const Entry& start) {
      __builtin_prefetch(directory.starts + directory.slot_of(start.key));
      probes.push_back({.start = start, .seeds = {}});
    });
    for (SeededStart& probe : probes) probe.seeds = directory.entries_of(probe.start.key);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (i + kAhead < probes.size()) fetch(probes[i + kAhead].seeds);
      probes[kept] = {.start = probes[i].start,
                      .seeds = seeds_of(search(), probes[i].start, entries, probes[i].seeds, batch.columns)};
      kept += probes[kept].seeds.empty() ? 0U : 1U;
    }
    probes.resize(kept);
    probes_[task] = std::move(probes);
  }

  // Prefetches the entries, or the first cache lines of a long range. It must be inlined, since the compiler drops a
  // call to a function that only prefetches.
  [[gnu::always_inline]] void fetch(Range entries) const {
    constexpr std::uint32_t kPerLine = 64 / sizeof(Entry);
    const std::uint32_t end = entries.piece(entries.begin, 12 * kPerLine).end;
    for (std::uint32_t i = entries.begin / kPerLine * kPerLine; i < end; i += kPerLine)
      __builtin_prefetch(index_->entries() + i);
  }

  Steps finish_tasks(const Take& take) {
    found_.resize(std::max(found_.size(), tasks_.size()));
    const auto run = [this](std::size_t i) { walk(tasks_[i], found_[i]); };
    co_await tasks_in_steps(*workers_, tasks_.size(), run);
    for (std::size_t i = 0; i < tasks_.size(); ++i) take(found_[i]);
    tasks_.clear();
    co_await next_step();
  }

  void walk(WalkTask task, std::vector<Match>& found) const {
    std::array<Head, seeds_per_task({})> heads;  // NOLINT(*-member-init): only those that are counted are read
    constexpr std::ptrdiff_t kProbesAhead = 6;
    std::size_t count = 0;
    const Entry* const entries = index_->entries();
    for (const SeededStart* probe = task.probes; task.seeds > 0; ++probe, task.skipped = 0) {
      if (task.end - probe > kProbesAhead) fetch(probe[kProbesAhead].seeds);
      const Entry start = probe->start;
      const Range seeds = probe->seeds.piece(probe->seeds.begin + task.skipped, task.seeds);
      task.seeds -= seeds.size();
      for (const Entry& other : std::span(entries + seeds.begin, seeds.size())) {
        heads[count] = {.a = &probe->start, .b = &other};
        count += is_wanted(search(), groups_, start, other) ? unsigned{start.is_head_with(other.before)} : 0U;
      }
    }
    found.clear();
    walk_heads(search(), std::span(heads).first(count), found);
  }

  Workers* workers_;
  CpuIndex own_index_;
  const CpuIndex* index_ = &own_index_;
  const std::uint32_t* groups_ = nullptr;
  std::vector<std::vector<SeededStart>> probes_;  // for each lookup task
  std::vector<WalkTask> tasks_;
  std::vector<std::vector<Match>> found_;  // for each of tasks_
};

}  // namespace

std::unique_ptr<Finder> make_cpu_finder(const Search& search, Workers& workers, Room room) {
  return std::make_unique<CpuFinder>(search, workers, room);
}

std::unique_ptr<Finder> make_cpu_finder(const Search& search, Workers& workers, const Places& places,
                                        const CpuIndex& index) {
  return std::make_unique<CpuFinder>(search, workers, places, index);
}

}  // namespace minima::slices::seeds
