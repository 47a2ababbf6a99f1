// What our plan nodes share. It is C code in the sense of guard.hpp.
#pragma once

#include "pg/postgres.hpp"

namespace minima::pg {

// Makes a node's state, as zeros. Its first member is `CustomScanState node`.
template <class State, const CustomExecMethods& Methods>
Node* create_state(CustomScan* /*plan*/) {
  auto* const state = static_cast<State*>(palloc0(sizeof(State)));
  NodeSetTag(state, T_CustomScanState);
  state->node.methods = &Methods;
  return reinterpret_cast<Node*>(state);
}

inline void end_children(CustomScanState* node) {
  for (int i = 0; i < list_length(node->custom_ps); ++i)
    ExecEndNode(static_cast<PlanState*>(list_nth(node->custom_ps, i)));
}

}  // namespace minima::pg
