// Resident data stays in the engine after the call that sent it, and is shared by the calls of all connections. It
// comprises prepared graphs, the copies of indexes, their forms for each device, and the searches of batch jobs.
#pragma once

#include <atomic>
#include <chrono>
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

// The host's memory, or that of one card.
struct Place {
  // NOLINTNEXTLINE(google-explicit-constructor): Device::cpu is a place
  Place(Device own_device, std::uint32_t own_card = 0) : device(own_device), card(own_card) {}
  bool operator==(const Place&) const = default;

  Device device;
  std::uint32_t card;
};

// One piece of resident data. It is built once, in steps that any call waiting for it may take. If that call is
// cancelled, another continues where it stopped. So a resident must own all the data that its build() reads.
class Resident : public Immovable {
 public:
  explicit Resident(Place place) : place_(place) {}

  // Takes one step of the build, or waits briefly if another call is taking one. Returns false once the build is
  // complete.
  bool build_more(Workers& workers);
  Steps finish(Workers& workers);

  [[nodiscard]] bool is_built() const { return built_; }
  [[nodiscard]] bool has_failed() const { return failed_; }
  [[nodiscard]] Place place() const { return place_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return size_bytes_; }

  // The card that keeps its forms for the GPU. The first that settle_on() is given stays, and is returned.
  [[nodiscard]] std::optional<std::uint32_t> home() const {
    return home_ == kNoHome ? std::nullopt : std::optional(home_.load());
  }
  std::uint32_t settle_on(std::uint32_t card) {
    std::uint32_t before = kNoHome;
    return home_.compare_exchange_strong(before, card) ? card : before;
  }

 protected:
  void set_size(std::uint64_t bytes) { size_bytes_ = bytes; }

 private:
  // Forwards to the threads of whichever call is taking the current step.
  struct LentWorkers final : Workers {
    [[nodiscard]] std::uint32_t count() const override { return lender->count(); }
    void run(std::size_t tasks, const std::function<void(std::size_t)>& task) override { lender->run(tasks, task); }

    Workers* lender = nullptr;
  };

  static constexpr std::uint32_t kNoHome = 0xffffffff;

  virtual Steps build(Workers& /*workers*/) { return {}; }

  Place place_;
  std::atomic<std::uint32_t> home_ = kNoHome;
  std::atomic<std::uint64_t> size_bytes_ = 0;
  std::atomic<bool> built_ = false;
  std::atomic<bool> failed_ = false;
  std::mutex building_;  // guards the members below
  LentWorkers workers_;
  std::optional<Steps> steps_;
  std::exception_ptr failure_;
};

// Owns all residents, by key. The least recently used one is evicted first, and a call that holds one keeps it alive
// until the call ends. find() casts without a check, so all values under one kind of key must have the same type.
class Residents : public Immovable {
 public:
  // Residents of both kinds are evicted when memory is short. The `cached` ones must also fit the cache's capacity
  // together.
  enum class Keeping : std::uint8_t { cached, while_room };
  using Clock = std::chrono::steady_clock;

  Residents() = default;
  ~Residents() override { erase_all(""); }

  // Returns null if the key is absent. The resident may not be fully built yet.
  template <class T>
  std::shared_ptr<T> find(const std::string& key) {
    return std::static_pointer_cast<T>(find_any(key));
  }

  // If another call has added the key first, returns that call's resident instead of `value`.
  std::shared_ptr<Resident> add(const std::string& key, Keeping keeping, std::shared_ptr<Resident> value);

  template <class T, class... Arguments>
  std::shared_ptr<T> find_or_add(const std::string& key, Keeping keeping, Arguments&&... arguments) {
    if (std::shared_ptr<T> found = find<T>(key)) return found;
    return std::static_pointer_cast<T>(add(key, keeping, std::make_shared<T>(std::forward<Arguments>(arguments)...)));
  }

  // These two act on all keys that start with `prefix`.
  void erase_all(std::string_view prefix);
  [[nodiscard]] std::list<std::shared_ptr<Resident>> list(std::string_view prefix) const;

  // Evicts the least recently used resident that is in that place and that no call holds. Returns false if
  // there is none, or if evicting all would not free `missing_bytes`: a call that is refused anyway should cost none.
  bool evict_oldest(Place place, std::uint64_t missing_bytes = 0);
  // The size of the residents in that place that have not been used since that time.
  [[nodiscard]] std::uint64_t idle_bytes(Place place, Clock::time_point since = Clock::time_point::max()) const;

  void set_cache_capacity(std::uint64_t capacity_bytes);
  // Evicts `cached` residents until they fit the capacity. Call it when one of them has grown.
  void trim_cache();
  [[nodiscard]] std::uint64_t cache_capacity() const { return capacity_bytes_; }
  [[nodiscard]] std::uint64_t cached_bytes() const;

 private:
  struct Entry {
    std::string key;
    Keeping keeping;
    std::shared_ptr<Resident> value;
    Clock::time_point used = Clock::now();
  };
  using Entries = std::list<Entry>;

  std::shared_ptr<Resident> find_any(const std::string& key);
  void evict(Entries::iterator entry, Entries& evicted);

  mutable std::mutex mutex_;
  Entries entries_;  // most recently used first
  // Not a hash table, whose large allocations could trigger an eviction while the mutex is held.
  std::map<std::string, Entries::iterator, std::less<>> places_;
  std::atomic<std::uint64_t> capacity_bytes_ = 0;
};

}  // namespace minima
