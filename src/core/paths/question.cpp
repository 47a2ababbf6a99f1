#include "core/paths/question.hpp"

namespace minima::paths {

void Question::write(InputBuffer& input) const {
  input.add_value(options);
  input.add_array(starts);
  input.add_array(ends);
  input.add_array(changes);
  input.add_array(points);
  input.add_array(lengths);
  if (!graph) return;
  input.add_array(graph->vertex_ids);
  input.add_array(graph->edges);
  input.add_array(graph->ranks);
  if (!graph->turns) return;
  input.add_value(graph->turns->u_turn_cost);
  input.add_array(graph->turns->restrictions);
  input.add_array(graph->turns->edge_ids);
}

Question Question::read(Input input) {
  Question question{.options = input.next_value<Options>(),
                    .starts = input.next_array<Start>(),
                    .ends = input.next_array<std::int64_t>(),
                    .changes = input.next_array<Change>(),
                    .points = input.next_array<Point>(),
                    .lengths = input.next_array<Length>()};
  for (const Start& start : question.starts) {
    if (start.ends.begin > start.ends.end || start.ends.end > question.ends.size()) throw Input::malformed();
  }
  if (input.at_end()) return question;
  GraphView& graph = question.graph.emplace(GraphView{.vertex_ids = input.next_array<std::int64_t>(),
                                                      .edges = input.next_array<Edge>(),
                                                      .ranks = input.next_array<Vertex>()});
  if (input.at_end()) return question;
  graph.turns = {.u_turn_cost = input.next_value<double>(),
                 .restrictions = input.next_array<Restriction>(),
                 .edge_ids = input.next_array<std::int64_t>()};
  return question;
}

}  // namespace minima::paths
