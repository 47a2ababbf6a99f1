#include "core/index/copy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/budget.hpp"

namespace minima::index {
namespace {

// The limit on a merged segment. The next lookup has to rebuild that segment's forms, and the limit keeps that quick.
constexpr std::uint64_t kMostMergedBytes = std::uint64_t{16} << 20;

// Marks rows as removed. Earlier versions share a part's marks, so they are copied before the first change.
class Remover {
 public:
  explicit Remover(std::vector<LiveSegment>& parts) : parts_(&parts), marks_(parts.size()) {}

  void remove(std::size_t part_number, std::uint32_t row) {
    LiveSegment& part = (*parts_)[part_number];
    if (!part.is_live(row)) return;
    std::shared_ptr<std::vector<bool>>& marks = marks_[part_number];
    if (!marks) {
      part.removed = marks =
          std::make_shared<std::vector<bool>>(part.removed ? *part.removed : std::vector<bool>(part.values().count()));
    }
    (*marks)[row] = true;
    --part.live_rows;
  }

  void remove_at(std::uint64_t position) {
    const auto part = std::ranges::upper_bound(*parts_, position, {}, &LiveSegment::end);
    if (part == parts_->end()) return;
    if (const auto row = part->values().number_at(position))
      remove(static_cast<std::size_t>(part - parts_->begin()), *row);
  }

  // Removes the first part's rows that lie before `position`.
  void remove_before(std::uint64_t position) {
    const Values& values = parts_->front().values();
    const auto remove_first = [&](std::span<const Row> rows, std::size_t first_number) {
      for (std::size_t i = 0; i < rows.size() && rows[i].position < position; ++i)
        remove(0, static_cast<std::uint32_t>(first_number + i));
    };
    remove_first(values.rows, 0);
    remove_first(values.blanks, values.rows.size());
  }

 private:
  std::vector<LiveSegment>* parts_;
  std::vector<std::shared_ptr<std::vector<bool>>> marks_;
};

LiveSegment part_of(Values values, std::uint64_t end, Residents& residents) {
  const std::uint32_t count = values.count();
  return {.segment = std::make_shared<Segment>(std::move(values), residents),
          .end = end,
          .removed = nullptr,
          .live_rows = count};
}

Values merged(std::span<const LiveSegment> parts) {
  struct Arrays {
    std::vector<std::uint8_t> bytes;
    std::vector<Extent> extents;
    std::vector<Row> rows;
    std::vector<Row> blanks;
  };
  const auto all = std::make_shared<Arrays>();
  std::size_t bytes = 0;
  for (const LiveSegment& part : parts) bytes += part.values().corpus.bytes.size();
  all->bytes.reserve(bytes);
  for (const LiveSegment& part : parts) {
    const Values& values = part.values();
    for (std::uint32_t i = 0; i < values.count(); ++i) {
      if (!part.is_live(i)) continue;
      (i < values.rows.size() ? all->rows : all->blanks).push_back(values.row(i));
      if (i >= values.rows.size()) continue;
      const Bytes value = values.corpus.vector(i);
      all->extents.push_back({.start = all->bytes.size(), .length = value.size()});
      all->bytes.insert(all->bytes.end(), value.begin(), value.end());
    }
  }
  return {
      .owner = all, .corpus = {.bytes = all->bytes, .extents = all->extents}, .rows = all->rows, .blanks = all->blanks};
}

// Merges the latest segments, so that each small segment is at least twice as large as the next. So segments are few,
// and a row is copied only a few times.
void merge_latest(std::vector<LiveSegment>& parts, Residents& residents) {
  std::size_t count = 0;
  for (std::uint64_t bytes = 0; count < parts.size(); ++count) {
    const std::uint64_t earlier = parts[parts.size() - 1 - count].values().size_bytes();
    if (count > 0 && (earlier > 2 * bytes || bytes + earlier > kMostMergedBytes)) break;
    bytes += earlier;
  }
  if (count < 2) return;
  LiveSegment one = part_of(merged(std::span(parts).last(count)), parts.back().end, residents);
  parts.resize(parts.size() - count);
  parts.push_back(std::move(one));
}

}  // namespace

std::string Copy::key_of(Name name) { return fmt::format("{}{} {} ", kKeyPrefix, name.database, name.index); }

// The update works on a copy of the list of parts, so that running out of memory changes nothing.
Standing Copy::update(const Piece& piece, Values values, std::span<const std::uint64_t> removed, Residents& residents) {
  const std::scoped_lock lock(updating_);
  const auto publish = [this](std::shared_ptr<const Version> version) {
    const std::scoped_lock publishing(publishing_);
    version_.swap(version);
  };
  if (std::exchange(identity_, piece.identity) != piece.identity) {
    start_ = 0;
    end_ = {};
    parts_.clear();
    publish(nullptr);
  }
  const bool continues = piece.log_start >= start_ && piece.from.position == std::max(end_.position, piece.log_start);
  if (continues) {
    std::vector<LiveSegment> parts = parts_;
    if (values.count() > 0) parts.push_back(part_of(std::move(values), piece.to.position, residents));
    std::erase_if(parts, [&](const LiveSegment& part) { return part.end <= piece.log_start; });
    Remover remover(parts);
    for (const std::uint64_t position : removed) remover.remove_at(position);
    if (!parts.empty()) remover.remove_before(piece.log_start);
    std::erase_if(parts, [](const LiveSegment& part) { return part.live_rows == 0; });
    merge_latest(parts, residents);
    if (piece.reaches_log_end) {
      publish(std::make_shared<Version>(Version{.identity = identity_, .log_end = piece.to.position, .parts = parts}));
    }
    parts_ = std::move(parts);
    start_ = piece.log_start;
    end_ = piece.to;
  }
  const std::shared_ptr<const Version> latest = version();
  return {.has = end_,
          .serves = latest ? std::optional(latest->log_end) : std::nullopt,
          .memory_limit = host_budget().limit_bytes()};
}

std::shared_ptr<const Version> Copy::version() const {
  const std::scoped_lock lock(publishing_);
  return version_;
}

CopyRecord Copy::describe() const {
  CopyRecord record{.name = name_, .rows = 0, .host_bytes = 0, .gpu_bytes = 0};
  const std::shared_ptr<const Version> latest = version();
  for (const LiveSegment& part : latest ? std::span(latest->parts) : std::span<const LiveSegment>()) {
    record.rows += part.live_rows;
    record.host_bytes += part.values().size_bytes() + part.segment->bytes_of_forms(Device::cpu);
    record.gpu_bytes += part.segment->bytes_of_forms(Device::gpu);
  }
  return record;
}

}  // namespace minima::index
