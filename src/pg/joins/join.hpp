// A running Minima Join. It holds a *block* of outer rows, and takes the inner rows past it a block at a time. Most
// joins have one block on each side. For a further outer block it scans the inner side again, as a nested loop does,
// and so needs no temporary file.
#pragma once

#include <optional>
#include <vector>

#include "core/steps.hpp"
#include "pg/joins/block_reader.hpp"
#include "pg/joins/matcher.hpp"
#include "pg/joins/plan.hpp"

namespace minima::pg {

class Join final : public Immovable {
 public:
  // The node's children must have begun.
  Join(CustomScanState* node, const JoinPlan& plan);

  // Leaves the next row in the node's scan slot, or returns false.
  bool next();
  // `changed` are the parameters that have new values.
  void restart(Bitmapset* changed);
  void stop();

  [[nodiscard]] JoinCounts counts() const;

 private:
  Steps run();
  Steps join_block();
  void evaluate_radius();
  void free_search();
  void show_no_inner_row() const;

  JoinType type_;
  Comparison condition_;
  Side first_argument_;
  JoinRules rules_{};
  std::vector<ExprState*> options_;
  Source outer_;
  Source inner_;
  ExprState* gates_ = nullptr;
  bool has_same_sides_ = false;
  JoinCounts counts_;
  // These last for one scan.
  std::optional<Radius> radius_;
  std::optional<BlockReader> reader_;
  std::optional<Call> call_;
  Steps steps_;
};

}  // namespace minima::pg
