#include "core/residents.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <thread>
#include <utility>

namespace minima {

bool Resident::build_more(Workers& workers) {
  if (built_) return false;
  const std::unique_lock lock(building_, std::try_to_lock);
  if (!lock) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    return true;
  }
  if (failure_) std::rethrow_exception(failure_);
  workers_.lender = &workers;
  try {
    if (!steps_) steps_ = build(workers_);
    built_ = !steps_->advance();
  } catch (...) {
    failure_ = std::current_exception();
    failed_ = true;
    steps_.reset();
    throw;
  }
  return !built_;
}

Steps Resident::finish(Workers& workers) {
  while (build_more(workers)) co_await next_step();
}

std::shared_ptr<Resident> Residents::find_any(const std::string& key) {
  Entries evicted;
  const std::scoped_lock lock(mutex_);
  const auto place = places_.find(key);
  if (place == places_.end()) return nullptr;
  if (place->second->value->has_failed()) {
    evict(place->second, evicted);
    return nullptr;
  }
  entries_.splice(entries_.begin(), entries_, place->second);
  place->second->used = Clock::now();
  return place->second->value;
}

std::shared_ptr<Resident> Residents::add(const std::string& key, Keeping keeping, std::shared_ptr<Resident> value) {
  Entries outside{{.key = key, .keeping = keeping, .value = std::move(value)}};
  const std::scoped_lock lock(mutex_);
  const auto [place, is_new] = places_.try_emplace(key, outside.begin());
  if (is_new) entries_.splice(entries_.begin(), outside);
  return place->second->value;
}

void Residents::erase_all(std::string_view prefix) {
  Entries evicted;
  const std::scoped_lock lock(mutex_);
  for (auto place = places_.lower_bound(prefix); place != places_.end() && place->first.starts_with(prefix);) {
    evict((place++)->second, evicted);
  }
}

std::list<std::shared_ptr<Resident>> Residents::list(std::string_view prefix) const {
  std::list<std::shared_ptr<Resident>> found;
  const std::scoped_lock lock(mutex_);
  for (auto place = places_.lower_bound(prefix); place != places_.end() && place->first.starts_with(prefix); ++place) {
    found.push_back(place->second->value);
  }
  return found;
}

std::uint64_t Residents::idle_bytes(Place place, Clock::time_point since) const {
  const std::scoped_lock lock(mutex_);
  std::uint64_t bytes = 0;
  for (const Entry& entry : entries_)
    bytes += entry.value->place() == place && entry.used < since ? entry.value->size_bytes() : 0;
  return bytes;
}

bool Residents::evict_oldest(Place place, std::uint64_t missing_bytes) {
  if (idle_bytes(place) < missing_bytes) return false;
  Entries evicted;
  const std::scoped_lock lock(mutex_);
  const auto oldest = std::ranges::find_if(entries_.rbegin(), entries_.rend(), [place](const Entry& entry) {
    return entry.value->place() == place && entry.value.use_count() == 1;
  });
  if (oldest != entries_.rend()) evict(std::prev(oldest.base()), evicted);
  return !evicted.empty();
}

void Residents::set_cache_capacity(std::uint64_t capacity_bytes) {
  capacity_bytes_ = capacity_bytes;
  trim_cache();
}

// A resident that is larger than the whole cache is evicted itself, and displaces no other.
void Residents::trim_cache() {
  Entries evicted;
  const std::scoped_lock lock(mutex_);
  std::uint64_t newer_bytes = 0;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (entry->keeping != Keeping::cached) continue;
    const std::uint64_t bytes = entry->value->size_bytes();
    newer_bytes += bytes <= capacity_bytes_ ? bytes : 0;
    if (std::max(bytes, newer_bytes) > capacity_bytes_) evict(entry, evicted);
  }
}

std::uint64_t Residents::cached_bytes() const {
  const std::scoped_lock lock(mutex_);
  std::uint64_t bytes = 0;
  for (const Entry& entry : entries_) bytes += entry.keeping == Keeping::cached ? entry.value->size_bytes() : 0;
  return bytes;
}

// Moves the entry to `evicted`, which the caller destroys after unlocking the mutex. That is because freeing GPU memory
// waits for running kernels, and a resident's destructor may erase other residents.
void Residents::evict(Entries::iterator entry, Entries& evicted) {
  places_.erase(entry->key);
  evicted.splice(evicted.end(), entries_, entry);
}

}  // namespace minima
