#include "core/index/copy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/budget.hpp"

namespace minima::index {
namespace {

constexpr std::uint64_t kLeastShedBytes = 64 << 10;
constexpr std::uint64_t kSmallChangeBytes = 1 << 20;
constexpr std::chrono::seconds kLeastIdleTime(10);
// One part in this many of the memory limit stays free for the lookups themselves.
constexpr std::uint64_t kSpareShare = 16;

// The limit on a merged segment. The next lookup has to rebuild that segment's forms, and the limit keeps that quick.
std::uint64_t most_merged_bytes() {
  return std::min(std::uint64_t{16} << 20, host_budget().limit_bytes() / kSpareShare);
}

// Marks rows as removed. Earlier versions share a segment's marks, so they are copied before the first change.
class Remover {
 public:
  explicit Remover(std::vector<LiveSegment>& segments) : segments_(&segments), marks_(segments.size()) {}

  void remove(std::size_t segment_number, std::uint32_t row) {
    LiveSegment& segment = (*segments_)[segment_number];
    if (!segment.is_live(row)) return;
    std::shared_ptr<std::vector<bool>>& marks = marks_[segment_number];
    if (!marks) {
      segment.removed = marks = std::make_shared<std::vector<bool>>(
          segment.removed ? *segment.removed : std::vector<bool>(segment.values().count()));
    }
    (*marks)[row] = true;
    --segment.live_rows;
  }

  void remove_at(std::uint64_t position) {
    const auto segment = std::ranges::upper_bound(*segments_, position, {}, &LiveSegment::end);
    if (segment == segments_->end()) return;
    if (const auto row = segment->values().number_at(position))
      remove(static_cast<std::size_t>(segment - segments_->begin()), *row);
  }

  // Removes the first segment's rows that lie before `position`.
  void remove_before(std::uint64_t position) {
    const Values& values = segments_->front().values();
    const auto remove_first = [&](std::span<const Row> rows, std::size_t first_number) {
      for (std::size_t i = 0; i < rows.size() && rows[i].position < position; ++i)
        remove(0, static_cast<std::uint32_t>(first_number + i));
    };
    remove_first(values.rows, 0);
    remove_first(values.blanks, values.rows.size());
  }

 private:
  std::vector<LiveSegment>* segments_;
  std::vector<std::shared_ptr<std::vector<bool>>> marks_;
};

LiveSegment segment_of(Values values, std::uint64_t end, Residents& residents) {
  const std::uint32_t count = values.count();
  return {.shared = std::make_shared<Segment>(std::move(values), residents),
          .end = end,
          .removed = nullptr,
          .live_rows = count};
}

Values merged(std::span<const LiveSegment> segments) {
  ValueArrays all;
  std::size_t bytes = 0;
  for (const LiveSegment& segment : segments) bytes += segment.values().corpus.bytes.size();
  all.bytes.reserve(bytes);
  for (const LiveSegment& segment : segments) {
    const Values& values = segment.values();
    for (const Cursor& anchor : values.anchors) all.anchors.push_back(anchor);
    for (std::uint32_t i = 0; i < values.count(); ++i) {
      if (!segment.is_live(i)) continue;
      (i < values.rows.size() ? all.rows : all.blanks).push_back(values.row(i));
      if (i >= values.rows.size()) continue;
      const Bytes value = values.corpus.vector(i);
      all.extents.push_back(Extent::of(all.bytes.size(), value));
      all.bytes.insert(all.bytes.end(), value.begin(), value.end());
    }
  }
  return std::move(all).into_values(segments.front().values().corpus.element);
}

// Merges the latest segments, so that each small segment is at least twice as large as the next. So segments are few,
// and a row is copied only a few times.
void merge_latest(std::vector<LiveSegment>& segments, Residents& residents) {
  std::size_t count = 0;
  for (std::uint64_t bytes = 0; count < segments.size(); ++count) {
    const Segment& segment = *segments[segments.size() - 1 - count].shared;
    const std::uint64_t earlier = segment.size_bytes();
    if (segment.is_lean() || (count > 0 && (earlier > 2 * bytes || bytes + earlier > most_merged_bytes()))) break;
    bytes += earlier;
  }
  if (count < 2) return;
  LiveSegment one = segment_of(merged(std::span(segments).last(count)), segments.back().end, residents);
  segments.resize(segments.size() - count);
  segments.push_back(std::move(one));
}

}  // namespace

std::string Copy::key_of(Name name) { return fmt::format("{}{} {} ", kKeyPrefix, name.database, name.index); }

// The update works on a copy of the list of segments, so that running out of memory changes nothing.
Standing Copy::update(const Increment& increment, Values values, std::span<const std::uint64_t> removed) {
  const std::scoped_lock lock(updating_);
  const bool is_new = std::exchange(identity_, increment.identity) != increment.identity;
  if (is_new) {
    start_ = 0;
    end_ = {};
    segments_.clear();
    coder_.reset();
    is_lean_ = false;
    publish(nullptr);
  }
  const bool continues =
      increment.log_start >= start_ && increment.from.position == std::max(end_.position, increment.log_start);
  if (continues || !removed.empty()) {
    const std::uint64_t start = continues ? increment.log_start : start_;
    const Cursor end = continues ? increment.to : end_;
    std::vector<LiveSegment> segments = segments_;
    if (!coder_ && increment.dimensions > 0 && !values.rows.empty()) coder_ = std::make_shared<Coder>(values.corpus);
    if (continues && values.count() > 0) segments.push_back(segment_of(std::move(values), end.position, *residents_));
    std::erase_if(segments, [&](const LiveSegment& segment) { return segment.end <= start; });
    Remover remover(segments);
    for (const std::uint64_t position : removed) remover.remove_at(position);
    if (!segments.empty()) remover.remove_before(start);
    std::erase_if(segments, [](const LiveSegment& segment) { return segment.live_rows == 0; });
    merge_latest(segments, *residents_);
    if (continues ? increment.reaches_log_end : version_ && version_->log_end == end.position)
      publish(std::make_shared<Version>(Version{identity_, start, end.position, segments, coder_}));
    segments_ = std::move(segments);
    start_ = start;
    end_ = end;
  }
  count_size();
  return {.has = end_,
          .serves = version_ ? std::optional(version_->log_end) : std::nullopt,
          .is_new = is_new,
          .has_room = increment.growth == 0 || has_room_for(increment),
          .memory_limit = host_budget().limit_bytes()};
}

void Copy::publish(std::shared_ptr<const Version> version) {
  const std::scoped_lock lock(publishing_);
  version_.swap(version);
}

void Copy::count_size() {
  std::uint64_t bytes = 0;
  for (const LiveSegment& segment : segments_) bytes += segment.shared->size_bytes();
  set_size(bytes);
}

// A copy that is in use takes a small change in any case. Rows that VACUUM has moved replace their old selves.
bool Copy::has_room_for(const Increment& increment, std::uint64_t freed_bytes) const {
  const std::scoped_lock lock(updating_);
  const std::uint64_t whole = increment.to.position - increment.log_start;
  const std::uint64_t behind =
      increment.to.position - std::clamp(end_.position, increment.log_start, increment.to.position);
  const auto memory_for = [&](std::uint64_t log_bytes) {
    return static_cast<std::uint64_t>(static_cast<double>(log_bytes) *
                                      (is_lean_ ? increment.lean_growth : increment.growth));
  };
  const std::uint64_t limit = host_budget().limit_bytes();
  if (is_lean_ ? memory_for(whole) > limit - (2 * (limit / kSpareShare)) : whole > limit / 2) return false;
  const std::uint64_t more =
      std::min(memory_for(behind), memory_for(whole) - std::min(memory_for(whole), size_bytes()));
  return (version_ && behind < kSmallChangeBytes) || may_grow(more, freed_bytes);
}

std::uint64_t Copy::sheddable_bytes() const {
  const std::scoped_lock lock(updating_);
  return coder_ && !is_lean_ && size_bytes() > kLeastShedBytes ? size_bytes() : 0;
}

// The latest rows keep their values, so that their segments can be merged until they are worth shedding.
std::pair<std::shared_ptr<const Segment>, std::shared_ptr<const Coder>> Copy::next_to_shed() const {
  if (!is_lean_) return {};
  const std::scoped_lock lock(updating_);
  const std::uint64_t kept =
      std::max(std::min((end_.position - start_) / 128, most_merged_bytes() / 2), kLeastShedBytes);
  std::uint64_t bytes = 0;
  for (std::size_t number = segments_.size(); number-- > 0;) {
    bytes += segments_[number].values().corpus.bytes.size();
    if (bytes > kept) return {segments_[number].shared, coder_};
  }
  return {};
}

void Copy::replace(const std::shared_ptr<const Segment>& whole, const std::shared_ptr<const Segment>& lean) {
  const std::scoped_lock lock(updating_);
  const auto replace_in = [&](std::vector<LiveSegment>& segments) {
    for (LiveSegment& segment : segments) segment.shared = segment.shared == whole ? lean : segment.shared;
  };
  if (version_) {
    Version version = *version_;
    replace_in(version.segments);
    publish(std::make_shared<Version>(std::move(version)));
  }
  replace_in(segments_);
  count_size();
}

bool Copy::may_grow(std::uint64_t bytes, std::uint64_t freed_bytes) const {
  const Residents::Clock::time_point now = Residents::Clock::now();
  const std::uint64_t idle = residents_->idle_bytes(Device::cpu, std::min(refused_.load(), now - kLeastIdleTime));
  const bool fits =
      bytes + (host_budget().limit_bytes() / kSpareShare) <= host_budget().free_bytes() + idle + freed_bytes;
  refused_ = fits ? Residents::Clock::time_point::max() : now;
  return fits;
}

std::shared_ptr<const Version> Copy::version() const {
  const std::scoped_lock lock(publishing_);
  return version_;
}

CopyRecord Copy::describe() const {
  CopyRecord record{.name = name_, .rows = 0, .host_bytes = 0, .gpu_bytes = 0};
  const std::shared_ptr<const Version> latest = version();
  for (const LiveSegment& segment : latest ? std::span(latest->segments) : std::span<const LiveSegment>()) {
    record.rows += segment.live_rows;
    record.host_bytes += segment.shared->size_bytes() + segment.shared->bytes_of_forms(Device::cpu);
    record.gpu_bytes += segment.shared->bytes_of_forms(Device::gpu);
  }
  for (const auto& form : residents_->list(forms_key_of(name_)))
    (form->place().device == Device::gpu ? record.gpu_bytes : record.host_bytes) += form->size_bytes();
  return record;
}

}  // namespace minima::index
