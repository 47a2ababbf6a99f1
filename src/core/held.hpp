// The search of a batch job. One call brings its rows and holds it as a resident, on the device chosen for it. Each
// part is then a call of its own, in any order, which finds the rows there.
#pragma once

#include <cstdint>
#include <memory>

#include "core/job.hpp"
#include "core/output.hpp"
#include "core/residents.hpp"

namespace minima {

// The input of kPartOperation, whose records are those of the search.
struct PartRequest {
  std::uint64_t key = 0;
  std::uint32_t part = 0;
  std::uint32_t parts = 1;  // the same for all parts of a search
};

class HeldSearch : public Resident {
 public:
  // Whatever it has on a GPU, it stays for as long as it is held.
  explicit HeldSearch(const Context& context) : Resident(Device::cpu), input_owner_(context.input_owner) {}

  // Its progress is that of the whole search, supposing that the earlier parts are done.
  virtual Steps find_part(Output& output, PartRequest request) = 0;

 private:
  std::shared_ptr<const void> input_owner_;
};

// The job that holds a search until it is closed. Its one record is the key.
std::unique_ptr<Job> hold(std::shared_ptr<HeldSearch> search, const Context& context);

// Ask for it on the device that the search is held on.
extern const Operation kPartOperation;
std::unique_ptr<Job> start_part(Input input, const Context& context);

}  // namespace minima
