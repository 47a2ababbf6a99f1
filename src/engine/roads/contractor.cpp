#include "engine/roads/contractor.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <semaphore>
#include <thread>
#include <utility>

#include "core/budget.hpp"
#include "engine/activity.hpp"
#include "engine/ordering.hpp"
#include "engine/thread_pool.hpp"

namespace minima::engine {
namespace {

// Beside a contraction there must be room for another plain graph of its size, and for this share of the limit.
constexpr std::uint64_t kPlainBytesPerEdge = 160;
constexpr std::uint64_t kSpareShareOfLimit = 4;
constexpr std::chrono::seconds kIdleEnough(10);
// An order is renewed once one vertex in this many is new to it, or once it makes searches this much longer.
constexpr std::size_t kVerticesPerNewOne = 100;
constexpr std::size_t kNewVerticesAlwaysAllowed = 16;
constexpr double kMostClimbGrowth = 1.5;
constexpr double kClimbGrowthAlwaysAllowed = 1000;
// A larger graph takes minutes to order, and gets an order that is a tenth slower in half the time.
constexpr std::size_t kMostVerticesOfBestOrder = 1 << 21;

std::counting_semaphore<>& spare_cores() {
  static std::counting_semaphore<> cores(std::max(core_count() / 2, 1U));
  return cores;
}

struct ReleaseCore {
  void operator()(std::counting_semaphore<>* cores) const { cores->release(); }
};

// Ends early, without an error, if the graph lacks small separators.
Steps unless_refused(Steps steps) {
  try {
    while (steps.advance()) co_await next_step();
  } catch (const Error& error) {
    if (error.failure() != Failure::past_limit) throw;
  }
}

}  // namespace

void Contractor::attend(const std::shared_ptr<BaseGraph>& base, const Residents& residents) {
  const std::scoped_lock lock(mutex_);
  if (base->serial() < newest_serial_) return;
  newest_serial_ = base->serial();
  newest_ = base;
  const BaseGraph::Plain plain = base->plain();
  if (is_working_ || !plain.edges) return;
  const std::uint64_t room =
      host_budget().free_bytes() + residents.idle_bytes(Device::cpu, Residents::Clock::now() - kIdleEnough);
  const std::uint64_t needed = bytes_to_order(plain.graph->network().roads.arcs) +
                               (kPlainBytesPerEdge * plain.edges->edges.size()) +
                               (host_budget().limit_bytes() / kSpareShareOfLimit);
  if (room < std::max(needed, too_little_bytes_ + (too_little_bytes_ / 4)) || !spare_cores().try_acquire()) return;
  std::unique_ptr<std::counting_semaphore<>, ReleaseCore> core(&spare_cores());
  auto activity = std::make_unique<Activity>(ipc::Caller{.pid = 0, .role = 0, .function = ipc::Name("contract")});
  activity->set_progress(Device::cpu, {});
  std::thread([self = shared_from_this(), room, core = std::move(core), shown = std::move(activity)]() mutable {
    self->work(room);
    core.reset();  // before the activity shows that the work is over
  }).detach();
  is_working_ = true;
}

std::shared_ptr<BaseGraph> Contractor::newest() const {
  const std::scoped_lock lock(mutex_);
  return newest_.lock();
}

// It holds no base graph while it works, and stops if the newest is gone: the index was dropped, or evicted.
void Contractor::work(std::uint64_t room_bytes) noexcept {
  while (true) {
    std::unique_lock lock(mutex_);
    const std::weak_ptr<BaseGraph> own = newest_;
    const std::uint64_t serial = newest_serial_;
    std::shared_ptr<BaseGraph> base = own.lock();
    const BaseGraph::Plain plain = base ? base->plain() : BaseGraph::Plain();
    is_working_ = plain.edges != nullptr;
    lock.unlock();
    base.reset();
    if (!plain.edges) return;

    std::shared_ptr<paths::PreparedGraph> contracted;
    try {
      for (Steps steps = contract(plain, serial, contracted); newest() && steps.advance();) {
      }
    } catch (...) {
      contracted.reset();
      const Error error = current_error();
      std::fprintf(stderr, "minima-engine [%d]: an index of roads got no hierarchy: %s\n", getpid(), error.what());
      if (error.failure() == Failure::out_of_memory) {
        lock.lock();
        too_little_bytes_ = room_bytes;
        is_working_ = false;
        return;
      }
    }
    if (base = own.lock(); base) base->end_contraction(std::move(contracted));
  }
}

// It sets `contracted` only once that is ready for routes.
Steps Contractor::contract(BaseGraph::Plain plain, std::uint64_t serial,
                           std::shared_ptr<paths::PreparedGraph>& contracted) {
  if (plain.edges->edges.empty()) co_return;
  std::shared_ptr<paths::PreparedGraph> graph;
  co_await unless_refused(try_order(*plain.edges, graph));
  if (!graph) {
    co_await renew_order(plain.graph->network().roads);
    if (const std::shared_ptr<BaseGraph> base = newest(); !base || base->serial() != serial) co_return;
    co_await unless_refused(try_order(*plain.edges, graph));
  }
  if (!graph) co_return;
  const paths::Question question{.options = {}};
  paths::Graph ready;
  co_await graph->find_weights(question, one_thread_, ready);
  co_await graph->find_edges(one_thread_, ready.edges);
  contracted = graph;
}

Steps Contractor::renew_order(const paths::Roads& roads) {
  Order order;
  order.vertex_ids = roads.vertex_ids;
  const Effort effort = roads.vertex_ids.size() > kMostVerticesOfBestOrder ? Effort::quick : Effort::best;
  co_await unless_refused(find_order(roads.arcs, effort, order.ranks));
  order_ = std::move(order);
  set_size(held_bytes(order_.vertex_ids, order_.ranks));
}

// Leaves `ranks` empty if too many of the vertices are new.
Steps Contractor::adapt_order(std::span<const std::int64_t> vertex_ids, std::vector<paths::Rank>& ranks) const {
  std::vector<paths::Vertex> by_rank;
  co_await grow_in_steps(by_rank, order_.ranks.size(), paths::kNoVertex);
  co_await grow_in_steps(ranks, vertex_ids.size());
  paths::Rank next = 0;
  std::size_t old = 0;
  co_await in_steps(vertex_ids.size(), [&](std::size_t vertex) {
    while (old < by_rank.size() && order_.vertex_ids[old] < vertex_ids[vertex]) ++old;
    if (old < by_rank.size() && order_.vertex_ids[old] == vertex_ids[vertex]) {
      by_rank[order_.ranks[old]] = static_cast<paths::Vertex>(vertex);
    } else {
      ranks[vertex] = next++;
    }
  });
  if (next > kNewVerticesAlwaysAllowed + (vertex_ids.size() / kVerticesPerNewOne)) {
    ranks.clear();
    co_return;
  }
  co_await in_steps(by_rank.size(), [&](std::size_t rank) {
    if (by_rank[rank] != paths::kNoVertex) ranks[by_rank[rank]] = next++;
  });
}

// Leaves `contracted` null unless the order is still good.
Steps Contractor::try_order(const paths::EdgeList& edges, std::shared_ptr<paths::PreparedGraph>& contracted) {
  if (order_.ranks.empty()) co_return;
  std::vector<paths::Rank> ranks;
  co_await adapt_order(edges.vertex_ids, ranks);
  if (ranks.empty()) co_return;
  paths::GraphView view = edges.view();
  view.ranks = ranks;
  const auto graph = std::make_shared<paths::PreparedGraph>(view, nullptr, true, nullptr);
  co_await graph->finish(one_thread_);
  const double climb = graph->network().hierarchy->mean_climb;  // NOLINT(bugprone-unchecked-optional-access)
  if (order_.mean_climb == 0) order_.mean_climb = climb;
  if (climb <= kClimbGrowthAlwaysAllowed + (kMostClimbGrowth * order_.mean_climb)) contracted = graph;
}

}  // namespace minima::engine
