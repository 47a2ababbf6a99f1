#include "core/workloads/permutations.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/job.hpp"
#include "core/machine.hpp"
#include "core/workloads/pace.hpp"

namespace minima::permutations {
namespace {

Steps search(Output& output, Problem problem, Scan scan, Pace pace) {
  BestBranch best;
  const std::uint32_t branches = problem.size > kBranchItems ? problem.branches() : 0;
  output.expect_work(branches);
  for (std::uint32_t done = 0; done < branches;) {
    done += pace.run(branches - done, [&](std::uint32_t count) { best = std::min(best, scan({done, done + count})); });
    output.set_work_done(done);
    co_await next_step();
  }

  Order start;
  std::uint32_t fixed = 0;
  const Items left = walk_to_branch(problem, best.branch, [&](std::uint32_t /*position*/, std::uint32_t item) {
    start.items[fixed++] = static_cast<std::uint8_t>(item);
  });
  for (std::uint32_t i = fixed; i < problem.size; ++i) start.items[i] = static_cast<std::uint8_t>(left.at(i - fixed));
  output.claim<Order>(1).front() = search_plainly(problem, start, fixed);
}

BestBranch scan_on_cpu(const Problem& problem, Range branches, Workers& workers) {
  constexpr std::uint32_t kBranchesPerTask = 32;
  std::vector<BestBranch> bests(divide_up(branches.size(), kBranchesPerTask));
  workers.run(bests.size(), [&](std::size_t task) {
    const Range own =
        branches.piece(branches.begin + (static_cast<std::uint32_t>(task) * kBranchesPerTask), kBranchesPerTask);
    for (std::uint32_t branch = own.begin; branch < own.end; ++branch) {
      const double score =
          problem.has_target ? score_of_branch<true>(problem, branch) : score_of_branch<false>(problem, branch);
      bests[task] = std::min(bests[task], {.score = score, .branch = branch});
    }
  });
  return *std::min_element(bests.begin(), bests.end());  // NOLINT(modernize-use-ranges): it has no other comparison
}

Cost estimate_cost(Input input, const Context& context) {
  const double branches = input.next_value<Problem>().branches();
  return {.cpu_ms = machine::kPermutationBranch.on_cpu(branches, context.workers->count()),
          .gpu_ms = machine::kPermutationBranch.on_gpu(branches)};
}

std::unique_ptr<Job> start_on_cpu(Input input, const Context& context) {
  const auto problem = input.next_value<Problem>();
  Workers* const workers = context.workers;
  return start_job(
      problem, [=](Range branches) { return scan_on_cpu(problem, branches, *workers); }, 256 * workers->count());
}

}  // namespace

constinit const Operation kOperation{.name = "permutations", .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

Order search_plainly(const Problem& problem, Order start, std::uint32_t fixed) {
  Order best;
  double least = std::numeric_limits<double>::infinity();
  for (bool more = true; more;) {
    start.total = 0;
    for (std::uint32_t position = 0; position < problem.size; ++position) {
      start.total += problem.costs[position][start.items[position]];
    }
    if (problem.score(start.total) < least) {
      least = problem.score(start.total);
      best = start;
    }
    more = std::ranges::next_permutation(std::span(start.items).subspan(fixed, problem.size - fixed)).found;
  }
  return best;
}

std::unique_ptr<Job> start_job(const Problem& problem, Scan scan, std::uint32_t first_scanned) {
  return Job::of(search, problem, std::move(scan), Pace(first_scanned, kMostScanned));
}

}  // namespace minima::permutations
