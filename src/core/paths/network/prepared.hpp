// How the engine keeps a network and its weights between calls.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <string>

#include "core/job.hpp"
#include "core/paths/network/graph.hpp"
#include "core/paths/question.hpp"
#include "core/residents.hpp"

namespace minima::paths {

// A network, with a cache of its own for its weights. So a stream of calls with ever new changes evicts no other graph,
// and the weights are evicted together with their graph.
class PreparedGraph final : public Resident {
 public:
  // It holds the owner of the source's arrays until it is built. `cache` is the one that will hold it, or null.
  PreparedGraph(const GraphView& source, std::shared_ptr<const void> owner, bool may_take_gpu, Residents* cache);

  [[nodiscard]] const Network& network() const { return network_; }

  // These build what is missing, once the network is built. find_weights() also sets the graph's `edges` and
  // `lengths` if the question needs them, and takes its `overlay` as given.
  Steps find_edges(Workers& workers, std::shared_ptr<const EdgeIndex>& edges);
  Steps find_weights(const Question& question, Workers& workers, Graph& graph);

 private:
  template <class T>
  class Supplement;

  Steps build(Workers& workers) override;
  Steps find_changed(const Question& question, Workers& workers, Graph& graph);
  Steps find_lengths(const Question& question, Workers& workers, Graph& graph);
  template <class T, class Fits, class Make>
  std::shared_ptr<Supplement<T>> find_or_make(const std::string& key, const Fits& fits, const Make& make);
  [[nodiscard]] Graph for_supplement(Graph graph) const;
  template <class T>
  Steps finish_supplement(std::shared_ptr<Supplement<T>> supplement, Workers& workers, std::shared_ptr<const T>& value);
  void count_supplements();

  GraphView source_;
  std::shared_ptr<const void> owner_;
  bool may_take_gpu_;
  Residents* cache_;
  Network network_;
  Residents supplements_;
  std::mutex mutex_;
  std::array<std::weak_ptr<const Weights>, 2> recent_;  // the last used weights with overrides, by `directed`
};

// For a stored graph or the rows of an edge query. Takes what it can from the context's residents, and prepares the
// rest.
Steps find_or_prepare_graph(const Question& question, Context& context, Graph& graph);

}  // namespace minima::paths
