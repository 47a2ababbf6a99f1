// Connected components of a list of id pairs. Memory grows with the number of ids, not with the number of pairs.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/groups.hpp"
#include "core/id_map.hpp"
#include "core/job.hpp"

namespace minima::slices {

struct GroupedId {
  std::int64_t id;
  std::int64_t group_id;  // the smallest id in its group
};

// Throws if `count` ids are already the limit, so that no other may be added.
void check_id_count(std::size_t count);

class Components {
 public:
  explicit Components(Interrupts interrupts = Interrupts()) : interrupts_(interrupts) {}

  void add(std::int64_t a, std::int64_t b);
  [[nodiscard]] std::uint64_t memory_bytes() const {
    return indexes_.memory_bytes() + (ids_.size() * ((2 * sizeof(std::int64_t)) + sizeof(std::uint32_t)));
  }

  // The job returns a GroupedId for each id that was added.
  std::unique_ptr<Job> finish() &&;

 private:
  std::uint32_t index_of(std::int64_t id);

  Interrupts interrupts_;
  IdMap indexes_;
  std::vector<std::int64_t> ids_;
  Groups groups_;
};

}  // namespace minima::slices
