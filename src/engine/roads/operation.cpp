#include "engine/roads/operation.hpp"

#include <memory>
#include <string>
#include <vector>

#include "core/paths/operation.hpp"
#include "core/paths/problem.hpp"
#include "engine/roads/contractor.hpp"

namespace minima::engine {
namespace {

// A copy that starts later has had rows moved by VACUUM, and those now lie past the view's end.
Snapshot snapshot_of(const paths::TableView& view, std::span<const paths::HiddenTids> hidden, const Context& context) {
  const auto copy = context.residents->find<index::Copy>(index::Copy::key_of(view.name));
  const std::shared_ptr<const index::Version> version = copy ? copy->version() : nullptr;
  if (!version || version->identity != view.identity || version->log_start != view.log_start ||
      version->log_end < view.removals_end) {
    throw Error(Failure::not_resident, "the engine's copy of the index is behind");
  }
  const auto own = std::make_shared<std::vector<paths::HiddenTids>>(hidden.begin(), hidden.end());
  return {.version = version, .rows_end = view.rows_end, .hidden = *own, .owner = own};
}

// A base graph that this call makes always serves it. One that another call has made meanwhile nearly always does.
Steps find_current_graph(const Snapshot& snapshot, const std::string& prefix, const paths::Question& question,
                         Context& context, paths::Graph& graph) {
  Residents& residents = *context.residents;
  const auto contractor = residents.find_or_add<Contractor>(prefix + "order", Residents::Keeping::while_room);
  const std::string key = prefix + "graph";
  for (std::shared_ptr<BaseGraph> retired;; co_await next_step()) {
    const auto base =
        residents.find_or_add<BaseGraph>(key, Residents::Keeping::while_room, snapshot, prefix, residents);
    if (!base->is_built()) contractor->attend(base, residents);
    retired.reset();  // only now, or the contractor would take the index for dropped
    co_await base->finish(*context.workers);
    co_await base->find_graph(snapshot, question, *context.workers, graph);
    if (graph.network) {
      contractor->attend(base, residents);
      if (!graph.resident_key.empty()) context.home = base;
      co_return;
    }
    if (base->retire()) residents.erase_all(key);
    retired = base;
  }
}

Steps prepare_on_roads(Input input, Context& context) {
  const auto view = input.next_value<paths::TableView>();
  const Snapshot snapshot = snapshot_of(view, input.next_array<paths::HiddenTids>(), context);
  const paths::Question question = paths::Question::read(input);
  const std::string prefix = index::Copy::forms_key_of(view.name);
  paths::Graph graph;
  co_await find_current_graph(snapshot, prefix, question, context, graph);
  context.cached = true;
  co_await paths::pose_problem(question, std::move(graph), context);
}

}  // namespace

constinit const Operation kRoadsOperation{
    .name = paths::kRoadsName,
    .prepare = prepare_on_roads,
    .estimate = [](Input input, const Context& context) { return paths::kOperation.estimate(input, context); },
    .start_on_cpu = [](Input input, const Context& context) { return paths::kOperation.start_on_cpu(input, context); }};

}  // namespace minima::engine
