#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/index/coder.hpp"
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
  std::uint64_t log_start;
  std::uint64_t log_end;
  std::vector<LiveSegment> segments;
  std::shared_ptr<const Coder> coder;  // once there has been a float vector
};

// The coarsest codes that the CPU may take: 4 bits on principal axes, 4 bits of each component, or 8 bits of each.
enum class Fineness : std::uint8_t { on_axes, four_bits, eight_bits };

class SharedSearch;

// The engine's copy of one index. Each update makes a new version, which shares most segments with the one before.
class Copy final : public Resident {
 public:
  static constexpr const char* kKeyPrefix = "index ";
  static std::string key_of(Name name);
  // Starts the keys of the forms of the whole copy, such as a graph of its roads.
  static std::string forms_key_of(Name name) { return "form of " + key_of(name); }

  Copy(Name name, Residents& residents) : Resident(Device::cpu), name_(name), residents_(&residents) {}

  // Applies an increment of the log. If the increment has another identity, the copy is emptied first. Of an increment
  // that does not continue the copy, only the removals count.
  Standing update(const Increment& increment, Values values, std::span<const std::uint64_t> removed);

  // Whether the rest of the log would fit, if that much more memory were free.
  [[nodiscard]] bool has_room_for(const Increment& increment, std::uint64_t freed_bytes = 0) const;
  // Whether the copy may take this much more memory. It may displace only residents that are idle: unused for a while,
  // and since it was last refused. Otherwise indexes that do not fit together would evict each other at every lookup.
  [[nodiscard]] bool may_grow(std::uint64_t bytes, std::uint64_t freed_bytes = 0) const;

  // These four are for update.hpp. A copy stays lean for as long as it lasts.
  void make_lean() { is_lean_ = true; }
  // About what it would gain by that.
  [[nodiscard]] std::uint64_t sheddable_bytes() const;
  // A segment that should be lean and is not, or null.
  [[nodiscard]] std::pair<std::shared_ptr<const Segment>, std::shared_ptr<const Coder>> next_to_shed() const;
  void replace(const std::shared_ptr<const Segment>& whole, const std::shared_ptr<const Segment>& lean);

  // Where lookups find the work that they can share, and leave what they have learnt.
  struct Sharing {
    std::atomic<std::uint32_t> servers = 0;              // the threads that are at a shelf
    std::atomic<std::size_t> next_shelf = 0;             // of the CpuPasses
    std::atomic<Fineness> fineness = Fineness::on_axes;  // only ever rises
    std::atomic<int> votes_for_eight_bits = 0;
    std::mutex mutex;
    std::vector<std::weak_ptr<SharedSearch>> searches;  // oldest first
  };
  [[nodiscard]] Sharing& sharing() const { return sharing_; }

  // Null until an increment has reached the log's end.
  [[nodiscard]] std::shared_ptr<const Version> version() const;
  [[nodiscard]] CopyRecord describe() const;

 private:
  void publish(std::shared_ptr<const Version> version);
  void count_size();

  Name name_;
  Residents* residents_;
  mutable std::atomic<Residents::Clock::time_point> refused_ = Residents::Clock::time_point::max();
  mutable Sharing sharing_;
  std::atomic<bool> is_lean_ = false;
  mutable std::recursive_mutex updating_;  // guards the next five
  Identity identity_{};
  std::uint64_t start_ = 0;
  Cursor end_{};
  std::vector<LiveSegment> segments_;
  std::shared_ptr<const Coder> coder_;
  mutable std::mutex publishing_;
  std::shared_ptr<const Version> version_;
};

}  // namespace minima::index
