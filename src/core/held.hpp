// The search of a batch job, which the engine keeps between calls. One call sends the rows and stores the search as a
// Resident, on the device chosen for it. Each part of the search is then a call of its own, which finds the rows there.
// Parts may run in any order.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/job.hpp"
#include "core/parts.hpp"
#include "core/residents.hpp"

namespace minima {

// The input of kPartOperation. That operation's result records are those of the held search.
struct PartRequest {
  std::uint64_t key = 0;
  std::uint32_t part = 0;
  std::uint32_t parts = 1;  // the same for all parts of a search
};

class HeldSearch : public Resident {
 public:
  // It counts as a CPU resident even if it has GPU memory, since it is never evicted while it is held.
  explicit HeldSearch(const Context& context)
      : Resident(Device::cpu),
        input_owner_(context.input_owner),
        workers_owner_(context.workers_owner),
        card_ordinals_(context.card_ordinals) {}

  [[nodiscard]] const std::vector<int>& card_ordinals() const { return card_ordinals_; }

  // Outputs the results of one part. It reports the progress of the whole search, as if all earlier parts were done.
  Steps run_part(Output& output, PartRequest request) {
    if (!parts_) parts_ = cut(request.parts);
    if (request.parts != parts_->count()) throw Input::malformed();
    return find_part(output, *parts_, request.part);
  }

 private:
  [[nodiscard]] virtual Parts cut(std::uint32_t count) const = 0;
  virtual Steps find_part(Output& output, const Parts& parts, std::uint32_t part) = 0;

  std::optional<Parts> parts_;
  std::shared_ptr<const void> input_owner_;
  std::shared_ptr<const void> workers_owner_;
  std::vector<int> card_ordinals_;
};

// Returns a job that keeps the search resident until the job is closed. Its only record is the key for a PartRequest.
std::unique_ptr<Job> hold(std::shared_ptr<HeldSearch> search, const Context& context);

// Runs one part of a held search. Request it on the device that holds the search.
extern const Operation kPartOperation;
std::unique_ptr<Job> start_part(Input input, const Context& context);

}  // namespace minima
