// The list of calls behind minima.activity.
#pragma once

#include <list>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/control/records.hpp"
#include "core/ipc/protocol.hpp"
#include "core/job.hpp"

namespace minima::engine {

// One call's entry in the list, which is removed when this object is destroyed.
class Activity final : public Immovable {
 public:
  explicit Activity(const ipc::Caller& caller);
  ~Activity() override;

  void set_state(control::CallState state);
  void set_cards(std::string_view cards);
  void set_progress(Device device, Progress progress);

  [[nodiscard]] control::ActivityRecord record() const;

 private:
  mutable std::mutex mutex_;  // its own, since short calls change their state many thousand times a second
  control::ActivityRecord record_;
  std::list<const Activity*>::iterator entry_;
};

// The calls, oldest first. Internal jobs, which have no function name, are left out.
std::vector<control::ActivityRecord> list_activity();
// Also counts those.
bool has_activity();

}  // namespace minima::engine
