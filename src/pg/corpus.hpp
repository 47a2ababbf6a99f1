#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/input.hpp"

namespace minima::pg {

// The ids of a corpus, for turning the indexes in a job's results back into them.
class Ids {
 public:
  Ids() = default;
  explicit Ids(std::vector<std::int64_t> ids) : ids_(std::move(ids)) {}

  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] std::int64_t at(std::size_t index) const;

 private:
  std::vector<std::int64_t> ids_;
};

// Runs a corpus query, of an integer id and a bytea, and adds its rows to the input. `name` is the argument's.
Ids read_corpus(const char* name, const std::string& sql, InputBuffer& input);

}  // namespace minima::pg
