#include "engine/activity.hpp"

#include <mutex>

#include "core/stopwatch.hpp"

namespace minima::engine {
namespace {

struct Registry {
  std::mutex mutex;
  std::list<const Activity*> entries;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

}  // namespace

Activity::Activity(const ipc::Caller& caller) : record_{.caller = caller, .started_unix_us = unix_time_us()} {
  const std::scoped_lock lock(registry().mutex);
  entry_ = registry().entries.insert(registry().entries.end(), this);
}

Activity::~Activity() {
  const std::scoped_lock lock(registry().mutex);
  registry().entries.erase(entry_);
}

void Activity::set_state(control::CallState state) {
  const std::scoped_lock lock(mutex_);
  record_.state = state;
}

void Activity::set_cards(std::string_view cards) {
  const std::scoped_lock lock(mutex_);
  record_.cards = ipc::Sentence(cards);
}

void Activity::set_progress(Device device, Progress progress) {
  const std::scoped_lock lock(mutex_);
  record_.device = device;
  record_.progress = progress;
}

control::ActivityRecord Activity::record() const {
  const std::scoped_lock lock(mutex_);
  return record_;
}

bool has_activity() {
  const std::scoped_lock lock(registry().mutex);
  return !registry().entries.empty();
}

std::vector<control::ActivityRecord> list_activity() {
  std::vector<control::ActivityRecord> records;
  const std::scoped_lock lock(registry().mutex);
  for (const Activity* const entry : registry().entries) records.push_back(entry->record());
  std::erase_if(records, [](const auto& record) { return record.caller.function.view().empty(); });
  return records;
}

}  // namespace minima::engine
