// A filter on the CPU's threads.
#pragma once

#include <vector>

#include "core/job.hpp"
#include "core/slices/block.hpp"
#include "core/slices/filter.hpp"
#include "core/slices/join.hpp"
#include "core/slices/survivor_list.hpp"

namespace minima::slices {

class CpuFilter {
 public:
  CpuFilter(const Search& search, Workers& workers) : search_(search), workers_(&workers) {}

  // Has the contract of Scanner::filter.
  bool run(const Block& block, const Filter& filter, std::vector<Match>& matches);

 private:
  void compare_runs(const Block& block, const Filter& filter);
  void join(const Block& block, const Filter& filter);
  bool verify(const Filter& filter, std::vector<Match>& matches);

  Search search_;
  Workers* workers_;
  SurvivorList survivors_;
  std::vector<JoinTable> tables_;  // a member, so that blocks reuse the memory
};

}  // namespace minima::slices
