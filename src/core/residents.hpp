// Data that outlives the call which brought it, for the calls of all connections: prepared graphs, the copies of
// indexes, what is derived from those for a device, and the searches of batch jobs.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "core/job.hpp"
#include "core/steps.hpp"

namespace minima {

// It is built once, by the steps of whichever calls wait for it. If one of them is cancelled, the next goes on from
// there. So it must own all that building reads.
class Resident : public Immovable {
 public:
  explicit Resident(Device place) : place_(place) {}

  // Takes one step of building, or waits briefly for another call's. False once it is built.
  bool build_more(Workers& workers);
  Steps finish(Workers& workers);

  [[nodiscard]] bool is_built() const { return built_; }
  [[nodiscard]] bool has_failed() const { return failed_; }
  [[nodiscard]] Device place() const { return place_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return size_bytes_; }

 protected:
  void set_size(std::uint64_t bytes) { size_bytes_ = bytes; }

 private:
  // Those of the call that is taking a step.
  struct LentWorkers final : Workers {
    [[nodiscard]] std::uint32_t count() const override { return lender->count(); }
    void run(std::size_t tasks, const std::function<void(std::size_t)>& task) override { lender->run(tasks, task); }

    Workers* lender = nullptr;
  };

  virtual Steps build(Workers& /*workers*/) { return {}; }

  Device place_;
  std::atomic<std::uint64_t> size_bytes_ = 0;
  std::atomic<bool> built_ = false;
  std::atomic<bool> failed_ = false;
  std::mutex building_;  // guards the rest
  LentWorkers workers_;
  std::optional<Steps> steps_;
  std::exception_ptr failure_;
};

// The owner of them all. The least recently used goes first, and a call that holds one keeps it alive until it ends.
// All values under one kind of key must have one type.
class Residents : public Immovable {
 public:
  // All give way when memory is short. The `cached` ones also stay within the cache's capacity together.
  enum class Keeping : std::uint8_t { cached, while_room };

  Residents() = default;
  Residents(const Residents&) = delete;
  Residents(Residents&&) = delete;
  Residents& operator=(const Residents&) = delete;
  Residents& operator=(Residents&&) = delete;
  ~Residents() override { erase_all(""); }

  // Null if it is not there. It need not be built yet.
  template <class T>
  std::shared_ptr<T> find(const std::string& key) {
    return std::static_pointer_cast<T>(find_any(key));
  }

  // Returns the one that is there, if another call was first.
  std::shared_ptr<Resident> add(const std::string& key, Keeping keeping, std::shared_ptr<Resident> value);

  template <class T, class... Arguments>
  std::shared_ptr<T> find_or_add(const std::string& key, Keeping keeping, Arguments&&... arguments) {
    if (std::shared_ptr<T> found = find<T>(key)) return found;
    return std::static_pointer_cast<T>(add(key, keeping, std::make_shared<T>(std::forward<Arguments>(arguments)...)));
  }

  // These two take the keys that start with the prefix.
  void erase_all(std::string_view prefix);
  [[nodiscard]] std::list<std::shared_ptr<Resident>> list(std::string_view prefix) const;

  // Of those in that device's memory which no call holds. False if there is none.
  bool evict_oldest(Device place);

  void set_cache_capacity(std::uint64_t capacity_bytes);
  // For when a cached one has grown.
  void trim_cache();
  [[nodiscard]] std::uint64_t cache_capacity() const { return capacity_bytes_; }
  [[nodiscard]] std::uint64_t cached_bytes() const;

 private:
  struct Entry {
    std::string key;
    Keeping keeping;
    std::shared_ptr<Resident> value;
  };
  using Entries = std::list<Entry>;

  std::shared_ptr<Resident> find_any(const std::string& key);
  void evict(Entries::iterator entry, Entries& evicted);

  mutable std::mutex mutex_;
  Entries entries_;  // the latest used first
  // A hash table's large allocations could ask for an eviction while the mutex is held.
  std::map<std::string, Entries::iterator, std::less<>> places_;
  std::atomic<std::uint64_t> capacity_bytes_ = 0;
};

}  // namespace minima
