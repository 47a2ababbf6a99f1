#include "engine/ordering.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "core/budget.hpp"
#include "core/job.hpp"
#include "core/paths/hierarchy/hierarchy.hpp"
#include "core/paths/network/roads.hpp"
#include "core/paths/operation.hpp"
#include "core/stepwise.hpp"

namespace minima::engine {
namespace {

// The child's memory limit: a fixed share for its program, and the rest for METIS. Past it, `contract` fails.
constexpr std::uint64_t kChildBytes = 24 << 20;
constexpr std::uint64_t kChildBytesPerVertex = 240;
constexpr std::uint64_t kChildBytesPerArc = 80;

// It is killed if it is still running when this goes.
class Dissector final : public Immovable {
 public:
  Dissector(const ipc::Descriptor& input, const ipc::Descriptor& output) {
    std::string name = "minima-engine";
    std::string flag(kDissectFlag);
    const std::array<char*, 3> arguments{name.data(), flag.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
    const int failure = posix_spawn(&pid_, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    if (failure != 0) throw_errno("start a process for METIS");
  }
  ~Dissector() override {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  }

  // Waits briefly. METIS aborts where it has set no trap for a lack of memory.
  std::optional<Dissected> outcome() {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) != pid_) return std::nullopt;
    pid_ = 0;
    if (WIFEXITED(status)) return static_cast<Dissected>(WEXITSTATUS(status));
    return WTERMSIG(status) == SIGABRT ? Dissected::no_memory : Dissected::failed;
  }

 private:
  pid_t pid_ = 0;
};

Steps write_neighbours(const paths::Arcs& arcs, InputBuffer& input) {
  std::vector<std::int32_t> first;
  std::vector<std::int32_t> heads;
  co_await list_neighbours(arcs, first, heads);
  for (const auto* const array : {&first, &heads}) {
    for (Bytes left = bytes_of<std::int32_t>(*array); !left.empty();) {
      const std::size_t count = std::min<std::size_t>(left.size(), 8 << 20);
      input.append(left.first(count));
      left = left.subspan(count);
      co_await next_step();
    }
    input.close_array();
  }
  input.finish();
}

Steps deliver_order(Output& output, paths::GraphView graph) {
  if (graph.vertex_ids.empty()) co_return;
  output.expect_work(static_cast<double>(graph.vertex_ids.size()));
  paths::Roads roads;
  co_await prepare_roads(graph, roads);
  std::vector<paths::Rank> ranks;
  co_await find_order(roads.arcs, Effort::best, ranks);

  paths::Hierarchy hierarchy;
  const paths::BothWays<const paths::Arcs*> arcs{&roads.arcs, &roads.arcs};
  co_await prepare_hierarchy(arcs, ranks, paths::kInfinity, hierarchy);
  co_await output.deliver<paths::Rank>(ranks);
}

std::unique_ptr<Job> start_ordering(Input input, const Context& /*context*/) {
  const std::optional<paths::GraphView> graph = paths::Question::read(input).graph;
  if (!graph) throw Input::malformed();
  return Job::of(deliver_order, *graph);
}

}  // namespace

// The child's limit, and its input.
std::uint64_t bytes_to_order(const paths::Arcs& arcs) {
  return kChildBytes + (kChildBytesPerVertex * arcs.first.size()) + (kChildBytesPerArc * arcs.heads.size()) +
         arcs.size_bytes();
}

Steps find_order(const paths::Arcs& arcs, Effort effort, std::vector<paths::Rank>& ranks) {
  const Lease lease(host_budget(), bytes_to_order(arcs));
  InputBuffer input;
  input.add_value(bytes_to_order(arcs) - arcs.size_bytes());
  input.add_value(effort);
  co_await write_neighbours(arcs, input);
  const ipc::Descriptor answer = ipc::create_memory_file("minima-order");
  Dissector child(input.release_file(), answer);
  std::optional<Dissected> outcome;
  while (!(outcome = child.outcome())) co_await next_step();
  if (outcome == Dissected::no_separators) throw paths::lacks_small_separators();
  if (outcome == Dissected::no_memory)
    throw Error(Failure::out_of_memory, "METIS ran out of memory", "Use the graph as it is.");
  if (outcome != Dissected::done)
    throw Error(Failure::engine, "METIS could not order the graph", "The server log may have the cause.");
  const ipc::Mapping memory(answer, ipc::Protection::read);
  const std::span<const paths::Rank> found = records_in<paths::Rank>(Bytes(memory.bytes()));
  if (found.size() != arcs.state_count()) throw Input::malformed();
  ranks.assign(found.begin(), found.end());
}

Steps list_neighbours(const paths::Arcs& arcs, std::vector<std::int32_t>& first, std::vector<std::int32_t>& heads) {
  first.reserve(arcs.first.size());
  heads.reserve(arcs.heads.size());
  first.push_back(0);
  return in_weighed_steps(arcs.state_count(), [&](std::size_t tail) {
    std::size_t last = tail;
    for (const paths::State head : arcs.heads_from(static_cast<paths::State>(tail))) {
      if (head != std::exchange(last, head) && head != tail) heads.push_back(static_cast<std::int32_t>(head));
    }
    first.push_back(static_cast<std::int32_t>(heads.size()));
    return arcs.from(static_cast<paths::State>(tail)).size();
  });
}

constinit const Operation kOrderingOperation{
    .name = paths::kOrderingName, .estimate = no_cost, .start_on_cpu = start_ordering};

}  // namespace minima::engine
