#include "engine/dissection.hpp"

#include <metis.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <new>
#include <type_traits>

#include "core/error.hpp"
#include "core/input.hpp"
#include "core/paths/hierarchy/hierarchy.hpp"

namespace minima::engine {
namespace {

static_assert(std::is_same_v<idx_t, std::int32_t>);

constexpr std::size_t kFirstSample = 1 << 15;
// Limits a separator's size, as a multiple of the square root of the number of vertices. That multiple is 1 for a
// square grid, and a fraction for a road network.
constexpr double kMostSeparatorPerRoot = 4;

// METIS asks for arrays that it may write to.
struct MetisGraph {
  std::vector<idx_t> first;
  std::vector<idx_t> heads;

  [[nodiscard]] idx_t size() const { return static_cast<idx_t>(first.size() - 1); }
};

std::array<idx_t, METIS_NOPTIONS> metis_options(Effort effort) {
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = 1;
  options[METIS_OPTION_NSEPS] = static_cast<idx_t>(effort);
  return options;
}

void check(int status) {
  if (status == METIS_ERROR_MEMORY) throw std::bad_alloc();
  if (status != METIS_OK) throw Error(Failure::engine, "METIS could not order the graph");
}

// The first `count` vertices that breadth-first searches meet, with the edges between them.
MetisGraph sample_of(Neighbours graph, std::size_t count) {
  const auto neighbours_of = [&](std::size_t vertex) {
    return std::span(graph.heads.data() + graph.first[vertex], graph.heads.data() + graph.first[vertex + 1]);
  };
  std::vector<idx_t> numbers(graph.first.size() - 1, -1);
  std::vector<std::size_t> taken;
  const auto take = [&](std::size_t vertex) {
    if (numbers[vertex] >= 0 || taken.size() == count) return;
    numbers[vertex] = static_cast<idx_t>(taken.size());
    taken.push_back(vertex);
  };
  MetisGraph sample{.first = {0}, .heads = {}};
  for (std::size_t root = 0, next = 0; next < count; ++next) {
    while (next == taken.size()) take(root++);
    for (const idx_t head : neighbours_of(taken[next])) {
      take(static_cast<std::size_t>(head));
      if (const idx_t number = numbers[static_cast<std::size_t>(head)]; number >= 0) sample.heads.push_back(number);
    }
    sample.first.push_back(static_cast<idx_t>(sample.heads.size()));
  }
  return sample;
}

// Ordering a large graph without small separators would take minutes. One cut through a sample of it reveals the
// problem far sooner.
void refuse_if_tangled(Neighbours graph, Effort effort) {
  for (std::size_t count = kFirstSample; count < graph.first.size() / 2; count *= 4) {
    MetisGraph sample = sample_of(graph, count);
    if (sample.heads.empty()) continue;
    idx_t size = sample.size();
    idx_t separator = 0;
    std::vector<idx_t> parts(count);
    check(METIS_ComputeVertexSeparator(&size, sample.first.data(), sample.heads.data(), nullptr,
                                       metis_options(effort).data(), &separator, parts.data()));
    if (separator > kMostSeparatorPerRoot * std::sqrt(size)) throw paths::lacks_small_separators();
  }
}

}  // namespace

std::vector<paths::Rank> dissect(Neighbours graph, Effort effort) {
  refuse_if_tangled(graph, effort);
  MetisGraph whole{.first = {graph.first.begin(), graph.first.end()},
                   .heads = {graph.heads.begin(), graph.heads.end()}};
  idx_t size = whole.size();
  std::vector<idx_t> order(graph.first.size() - 1);
  std::vector<idx_t> ranks(order.size());
  if (size > 0) {
    check(METIS_NodeND(&size, whole.first.data(), whole.heads.data(), nullptr, metis_options(effort).data(),
                       order.data(), ranks.data()));
  }
  return {ranks.begin(), ranks.end()};
}

Dissected dissect_input() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    const ipc::Mapping memory(ipc::Descriptor(STDIN_FILENO, "read the graph"), ipc::Protection::read);
    Input input(memory.bytes());
    const auto most_bytes = input.next_value<rlim_t>();
    const rlimit limit{.rlim_cur = most_bytes, .rlim_max = most_bytes};
    setrlimit(RLIMIT_DATA, &limit);  // it fails only where the limit is lower already
    const auto effort = input.next_value<Effort>();
    const std::vector<paths::Rank> ranks =
        dissect({.first = input.next_array<idx_t>(), .heads = input.next_array<idx_t>()}, effort);
    ipc::write_all(ipc::Descriptor(STDOUT_FILENO, "write the order"), bytes_of<paths::Rank>(ranks));
    return Dissected::done;
  } catch (const std::bad_alloc&) {
    return Dissected::no_memory;
  } catch (const Error& error) {
    return error.failure() == Failure::past_limit ? Dissected::no_separators : Dissected::failed;
  }
}

}  // namespace minima::engine
