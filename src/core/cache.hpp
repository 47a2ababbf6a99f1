#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/job.hpp"

namespace minima {

// What jobs have prepared, for the jobs of all connections. The least recently used goes first; a job that holds an
// evicted value keeps it alive until it ends. All values under one kind of key must have one type.
class Cache {
 public:
  template <class T>
  std::shared_ptr<const T> find(const std::string& key) {
    return std::static_pointer_cast<const T>(find_any(key));
  }

  // Does nothing if the key is there, or the value is larger than the whole cache.
  void insert(const std::string& key, std::shared_ptr<const void> value, std::uint64_t size_bytes, Device place);

  // Of the values in that device's memory. False if there is none.
  bool evict_oldest(Device place);

  void set_capacity(std::uint64_t capacity_bytes);
  [[nodiscard]] std::uint64_t capacity_bytes() const;
  [[nodiscard]] std::uint64_t size_bytes() const;

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const void> value;
    std::uint64_t size_bytes;
    Device place;
  };

  std::shared_ptr<const void> find_any(const std::string& key);
  void evict_excess(std::list<Entry>& evicted);
  void evict(std::list<Entry>::iterator entry, std::list<Entry>& evicted);

  mutable std::mutex mutex_;
  std::list<Entry> entries_;  // the latest used first
  // A hash table's large allocations could ask for an eviction while the mutex is held.
  std::map<std::string, std::list<Entry>::iterator> places_;
  std::uint64_t size_bytes_ = 0;
  std::uint64_t capacity_bytes_ = 0;
};

}  // namespace minima
