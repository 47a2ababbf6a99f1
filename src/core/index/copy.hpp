#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/index/messages.hpp"
#include "core/index/segment.hpp"
#include "core/residents.hpp"

namespace minima::index {

// A segment, and which of its rows are gone.
struct LiveSegment {
  std::shared_ptr<const Segment> shared;  // by all versions that have it
  // A position in the log. The segment's rows lie before it, and after the rows of the earlier segments.
  std::uint64_t end = 0;
  std::shared_ptr<const std::vector<bool>> removed;  // null if no row is removed
  std::uint32_t live_rows = 0;

  [[nodiscard]] const Values& values() const { return shared->values(); }
  [[nodiscard]] bool is_live(std::uint32_t number) const { return !removed || !(*removed)[number]; }
};

// The rows of an index as its log once stood. A lookup may use a later version than its snapshot needs. The rows added
// since are invisible to that snapshot, and so were the rows removed since.
struct Version {
  Identity identity;
  std::uint64_t log_end;
  std::vector<LiveSegment> segments;
};

// The engine's copy of one index. Each update makes a new version, which shares most segments with the one before.
class Copy final : public Resident {
 public:
  static constexpr const char* kKeyPrefix = "index ";
  static std::string key_of(Name name);

  Copy(Name name, Residents& residents) : Resident(Device::cpu), name_(name), residents_(&residents) {}

  // Applies an increment of the log. If the increment has another identity, the copy is emptied first. Of an increment
  // that does not continue the copy, only the removals count.
  Standing update(const Increment& increment, Values values, std::span<const std::uint64_t> removed);

  // Whether the copy may take this much more memory. It may displace only residents that are idle: unused for a while,
  // and since it was last refused. Otherwise indexes that do not fit together would evict each other at every lookup.
  [[nodiscard]] bool may_grow(std::uint64_t bytes) const;

  // Null until an increment has reached the log's end.
  [[nodiscard]] std::shared_ptr<const Version> version() const;
  [[nodiscard]] CopyRecord describe() const;

 private:
  bool has_room_for(const Increment& increment) const;

  Name name_;
  Residents* residents_;
  mutable std::atomic<Residents::Clock::time_point> refused_ = Residents::Clock::time_point::max();
  std::mutex updating_;  // guards the next four
  Identity identity_{};
  std::uint64_t start_ = 0;
  Cursor end_{};
  std::vector<LiveSegment> segments_;
  mutable std::mutex publishing_;
  std::shared_ptr<const Version> version_;
};

}  // namespace minima::index
