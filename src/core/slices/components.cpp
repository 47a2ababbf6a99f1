#include "core/slices/components.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "core/corpus.hpp"
#include "core/error.hpp"
#include "core/job.hpp"

namespace minima::slices {
namespace {

// Ids get their indexes in the order in which they arrive, so a group's first index need not have its smallest id.
Steps list_groups(Output& output, std::vector<std::int64_t> ids, Groups groups) {
  constexpr std::uint32_t kIdsPerStep = 1 << 18;
  std::vector<std::int64_t> smallest;
  smallest.reserve(ids.size());
  for (std::uint32_t i = 0; i < ids.size(); ++i) {
    smallest.push_back(ids[i]);
    std::int64_t& of_group = smallest[groups.first_of(i)];
    of_group = std::min(of_group, ids[i]);
    if ((i + 1) % kIdsPerStep == 0) co_await next_step();
  }
  const auto read = [&](std::size_t first, std::span<GroupedId> out) {
    auto index = static_cast<std::uint32_t>(first);
    for (GroupedId& record : out) {
      record = {.id = ids[index], .group_id = smallest[groups.first_of(index)]};
      ++index;
    }
  };
  co_await output.deliver<GroupedId>(ids.size(), read);
}

}  // namespace

void check_id_count(std::size_t count) {
  if (count < kMaxCorpusRows) return;
  throw Error(Failure::past_limit, fmt::format("pairs has more than the limit of {} different ids", kMaxCorpusRows));
}

void Components::add(std::int64_t a, std::int64_t b) { groups_.join(index_of(a), index_of(b)); }

std::uint32_t Components::index_of(std::int64_t id) {
  const auto [index, is_new] = indexes_.find_or_add(id, groups_.size());
  if (is_new) {
    check_id_count(ids_.size());
    interrupts_.append(ids_, id);
    groups_.add(interrupts_);
  }
  return index;
}

std::unique_ptr<Job> Components::finish() && { return Job::of(list_groups, std::move(ids_), std::move(groups_)); }

}  // namespace minima::slices
