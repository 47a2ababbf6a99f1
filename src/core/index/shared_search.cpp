#include "core/index/shared_search.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

#include "core/slices/operation.hpp"

namespace minima::index {

// It is a Resident for the way in which one is built: any of its lookups may take the next step, so one that is
// cancelled costs the others nothing.
class SharedSearch final : public Resident {
 public:
  // The first lookup's value is number 0.
  SharedSearch(const Lookup& first, StartSearch start)
      : Resident(Device::cpu),
        options_(first.question.slices),
        start_(start),
        version_(first.version),
        values_(first.value.begin(), first.value.end()),
        extents_{Extent::of(0, first.value)} {}

  [[nodiscard]] bool is_like(const Lookup& lookup, StartSearch start) const {
    return start == start_ && lookup.question.slices == options_;
  }

  // Returns the number of the lookup's value, unless the search is full or has begun.
  std::optional<std::uint32_t> join(const Lookup& lookup) {
    constexpr std::size_t kMostValues = 32;
    const std::scoped_lock lock(joining_);
    if (has_begun_ || extents_.size() == kMostValues || lookup.version->identity != version_->identity)
      return std::nullopt;
    if (lookup.version->log_end > version_->log_end) version_ = lookup.version;
    const Extent extent = Extent::of(values_.size(), lookup.value);
    values_.insert(values_.end(), lookup.value.begin(), lookup.value.end());
    extents_.push_back(extent);
    return extents_.size() - 1;
  }

  [[nodiscard]] bool is_next() const {
    const std::shared_ptr<const SharedSearch> own = earlier.lock();
    return !own || own->is_built() || own->has_failed();
  }

  // These two once it is built.
  [[nodiscard]] const std::shared_ptr<const Version>& version() const { return version_; }
  std::vector<Hit> take_hits(std::uint32_t value) { return std::move(hits_[value]); }

  std::weak_ptr<const SharedSearch> earlier;  // the one that it waits for

 private:
  Steps build(Workers& workers) override {
    constexpr std::size_t kMatchesPerStep = 4096;
    {
      const std::scoped_lock lock(joining_);
      has_begun_ = true;
    }
    hits_.resize(extents_.size());
    std::size_t count = 0;
    for (const LiveSegment& segment : version_->segments) count += segment.values().corpus.size();
    LiveRows rows;
    rows.reserve(count);
    for (const LiveSegment& segment : version_->segments) {
      const auto is_live = [&](std::uint32_t row) { return segment.is_live(row); };
      co_await rows.add(segment.values().corpus, is_live);
    }
    const auto search = slices::Search::between(options_, {.bytes = values_, .extents = extents_}, rows.corpus());
    const StartedSearch started = start_(*version_, search, workers);
    for (const auto& form : started.forms) co_await form->finish(workers);
    const auto take = [&](std::span<const slices::Match> matches) {
      for (const slices::Match& match : matches)
        hits_[match.a].push_back(
            {KeyRange::of(match.distance), row_number(rows.segment_of(match.b), rows.row_of(match.b))});
    };
    co_await started.job->run<slices::Match>(kMatchesPerStep, take);
  }

  slices::Options options_;
  StartSearch start_;
  std::mutex joining_;  // guards the next four until the search has begun
  bool has_begun_ = false;
  std::shared_ptr<const Version> version_;
  std::vector<std::uint8_t> values_;
  std::vector<Extent> extents_;
  std::vector<std::vector<Hit>> hits_;  // of each value
};

namespace {

std::pair<std::shared_ptr<SharedSearch>, std::uint32_t> join_search(const Lookup& lookup, StartSearch start) {
  Copy::Sharing& sharing = lookup.copy->sharing();
  const std::scoped_lock lock(sharing.mutex);
  std::erase_if(sharing.searches, [](const auto& own) { return own.expired(); });
  std::shared_ptr<SharedSearch> latest;
  for (const auto& own : sharing.searches) {
    if (auto search = own.lock(); search && search->is_like(lookup, start)) latest = std::move(search);
  }
  if (const auto value = latest ? latest->join(lookup) : std::nullopt) return {latest, *value};
  const auto search = std::make_shared<SharedSearch>(lookup, start);
  search->earlier = latest;
  sharing.searches.push_back(search);
  return {search, 0};
}

}  // namespace

StartedSearch start_search_on_cpu(const Version& /*version*/, const slices::Search& search, Workers& workers) {
  return {.forms = {}, .job = slices::start_search(search, {.workers = &workers})};
}

double slice_pairs_of(const Lookup& lookup) {
  const auto [size, shift] = lookup.question.slices.slicing;
  return std::max(static_cast<double>(lookup.value.size()) - size + shift, 1.0 * shift) / shift *
         static_cast<double>(lookup.value_bytes()) / shift;
}

bool is_brief(const Lookup& lookup, Device device) {
  constexpr std::size_t kMostValueBytes = 128 << 10;
  return lookup.value.size() <= kMostValueBytes && slice_pairs_of(lookup) <= (device == Device::gpu ? 1e12 : 1e9);
}

Steps search_all_rows(Lookup& lookup, StartSearch start, bool may_share, Workers& workers, std::vector<Hit>& hits) {
  const auto [search, value] =
      may_share ? join_search(lookup, start) : std::pair(std::make_shared<SharedSearch>(lookup, start), 0U);
  co_await lookup.gather();
  while (!search->is_next()) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    co_await next_step();
  }
  co_await search->finish(workers);
  lookup.version = search->version();
  hits = search->take_hits(value);
}

}  // namespace minima::index
