#include "core/cache.hpp"

#include <algorithm>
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

void Cache::insert(const std::string& key, std::shared_ptr<const void> value, std::uint64_t size_bytes, Device place) {
  std::list<Entry> outside{{.key = key, .value = std::move(value), .size_bytes = size_bytes, .place = place}};
  const std::scoped_lock lock(mutex_);
  if (size_bytes > capacity_bytes_ || !places_.try_emplace(key, outside.begin()).second) return;
  entries_.splice(entries_.begin(), outside);
  size_bytes_ += size_bytes;
  evict_excess(outside);
}

bool Cache::evict_oldest(Device place) {
  std::list<Entry> evicted;
  const std::scoped_lock lock(mutex_);
  const auto oldest = std::ranges::find(entries_.rbegin(), entries_.rend(), place, &Entry::place);
  if (oldest != entries_.rend()) evict(std::prev(oldest.base()), evicted);
  return !evicted.empty();
}

void Cache::set_capacity(std::uint64_t capacity_bytes) {
  std::list<Entry> evicted;
  const std::scoped_lock lock(mutex_);
  capacity_bytes_ = capacity_bytes;
  evict_excess(evicted);
}

std::uint64_t Cache::capacity_bytes() const {
  const std::scoped_lock lock(mutex_);
  return capacity_bytes_;
}

std::uint64_t Cache::size_bytes() const {
  const std::scoped_lock lock(mutex_);
  return size_bytes_;
}

void Cache::evict_excess(std::list<Entry>& evicted) {
  while (size_bytes_ > capacity_bytes_) evict(std::prev(entries_.end()), evicted);
}

// The caller destroys it after it has unlocked, since freeing GPU memory waits for running kernels.
void Cache::evict(std::list<Entry>::iterator entry, std::list<Entry>& evicted) {
  size_bytes_ -= entry->size_bytes;
  places_.erase(entry->key);
  evicted.splice(evicted.end(), entries_, entry);
}

}  // namespace minima
