#include "core/cache.hpp"

#include <iterator>
#include <utility>

namespace minima {

std::shared_ptr<const void> Cache::find_any(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto place = places_.find(key);
  if (place == places_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, place->second);
  return place->second->value;
}

void Cache::insert(const std::string& key, std::shared_ptr<const void> value, std::uint64_t size_bytes) {
  std::list<Entry> outside{{.key = key, .value = std::move(value), .size_bytes = size_bytes}};
  const std::scoped_lock lock(mutex_);
  if (size_bytes > capacity_bytes_ || !places_.try_emplace(key, outside.begin()).second) return;
  entries_.splice(entries_.begin(), outside);
  size_bytes_ += size_bytes;
  evict_into(outside, capacity_bytes_);
}

bool Cache::evict_oldest() {
  std::list<Entry> evicted;
  const std::scoped_lock lock(mutex_);
  if (size_bytes_ > 0) evict_into(evicted, size_bytes_ - 1);
  return !evicted.empty();
}

void Cache::set_capacity(std::uint64_t capacity_bytes) {
  std::list<Entry> evicted;
  const std::scoped_lock lock(mutex_);
  capacity_bytes_ = capacity_bytes;
  evict_into(evicted, capacity_bytes_);
}

std::uint64_t Cache::capacity_bytes() const {
  const std::scoped_lock lock(mutex_);
  return capacity_bytes_;
}

std::uint64_t Cache::size_bytes() const {
  const std::scoped_lock lock(mutex_);
  return size_bytes_;
}

// The caller destroys them after it has unlocked, since freeing GPU memory waits for running kernels.
void Cache::evict_into(std::list<Entry>& evicted, std::uint64_t most_bytes) {
  while (size_bytes_ > most_bytes) {
    size_bytes_ -= entries_.back().size_bytes;
    places_.erase(entries_.back().key);
    evicted.splice(evicted.end(), entries_, std::prev(entries_.end()));
  }
}

}  // namespace minima
