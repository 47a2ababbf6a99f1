#include "core/paths/question.hpp"

namespace minima::paths {

void Question::write(InputBuffer& input) const {
  input.add_value(options);
  input.add_array(starts);
  input.add_array(ends);
  if (!graph) return;
  input.add_array(graph->vertex_ids);
  input.add_array(graph->edges);
}

Question Question::read(Input input) {
  Question question{.options = input.next_value<Options>(),
                    .starts = input.next_array<Start>(),
                    .ends = input.next_array<std::int64_t>(),
                    .graph = std::nullopt};
  if (!input.at_end())
    question.graph = {.vertex_ids = input.next_array<std::int64_t>(), .edges = input.next_array<Edge>()};
  for (const Start& start : question.starts) {
    if (start.first_end > question.ends.size() || start.end_count > question.ends.size() - start.first_end) {
      throw Input::malformed();
    }
  }
  return question;
}

}  // namespace minima::paths
