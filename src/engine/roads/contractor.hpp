// Gives the base graphs of one index their hierarchy, on a thread of its own, while the plain graph answers.
//
// Finding an order takes most of the time. So it is kept from one base graph to the next, with the new vertices first.
// Any order gives right answers, and a new one is found only when the old one has become slow.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "core/paths/hierarchy/elimination_tree.hpp"
#include "engine/roads/base_graph.hpp"

namespace minima::engine {

// NOLINTNEXTLINE(misc-multiple-inheritance): its thread keeps it alive
class Contractor final : public Resident, public std::enable_shared_from_this<Contractor> {
 public:
  Contractor() : Resident(Device::cpu) {}

  // Follows the newest base graph that it is shown. It starts to contract that once it is built, if there is a core
  // to spare and memory has room beside the calls.
  void attend(const std::shared_ptr<BaseGraph>& base, const Residents& residents);

 private:
  struct Order {
    std::vector<std::int64_t> vertex_ids;
    std::vector<paths::Rank> ranks;  // none if the graph has no small separators
    double mean_climb = 0;           // of the first hierarchy with this order
  };

  void work(std::uint64_t room_bytes) noexcept;
  Steps contract(BaseGraph::Plain plain, std::uint64_t serial, std::shared_ptr<paths::PreparedGraph>& contracted);
  Steps renew_order(const paths::Roads& roads);
  Steps adapt_order(std::span<const std::int64_t> vertex_ids, std::vector<paths::Rank>& ranks) const;
  Steps try_order(const paths::EdgeList& edges, std::shared_ptr<paths::PreparedGraph>& contracted);
  [[nodiscard]] std::shared_ptr<BaseGraph> newest() const;

  Order order_;  // only the thread uses these two
  Workers one_thread_;
  mutable std::mutex mutex_;  // guards the rest
  std::weak_ptr<BaseGraph> newest_;
  std::uint64_t newest_serial_ = 0;
  bool is_working_ = false;
  std::uint64_t too_little_bytes_ = 0;  // the room in which the last attempt ran out of memory
};

}  // namespace minima::engine
