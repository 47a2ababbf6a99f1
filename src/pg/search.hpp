// A search over the corpus queries `query` and `against`. A function runs it whole, and a batch job a part at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "core/groups.hpp"
#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/corpus.hpp"
#include "pg/rows.hpp"

namespace minima::pg {

// The SQL function that asks for a search, and its arguments.
struct Invocation {
  const char* function = "";  // its name without the suffix _by, as a literal
  const Arguments* arguments = nullptr;
  bool runs_in_parts = false;  // one after another, on rows that the engine holds
  bool wants_digests = false;
};

// A search as a source of rows, which are available after start(). If it runs in parts they are the rows of the part
// last begun.
class Search : public RowSource {
 public:
  void start() {
    if (runs_in_parts_) {
      held_ = std::make_unique<HeldRun>(call_, *operation_, warn_);
    } else {
      call_.start(*operation_, warn_);
    }
  }
  // The estimated time on one thread.
  double estimate_ms() { return call_.estimate(*operation_).cpu_ms; }
  void begin_part(std::uint32_t part, std::uint32_t parts) {
    ranked_ = {};
    held_->begin_part(part, parts);
  }

  [[nodiscard]] const Corpora& corpora() const { return corpora_; }
  [[nodiscard]] std::uint64_t input_bytes() { return call_.input().size_bytes(); }

 protected:
  // Writes the options to the job's input, and then runs the queries and adds their rows.
  template <Plain Options>
  Search(const Invocation& invocation, const Operation& operation, const Options& options, DataColumn& data)
      : call_(invocation.function), operation_(&operation), runs_in_parts_(invocation.runs_in_parts) {
    call_.input().add_value(options);
    corpora_ = Corpora(queries_of(invocation), call_.input(), data);
  }

  Call& call() { return call_; }
  void warn_if_long(EngineRun::Warn warn) { warn_ = std::move(warn); }
  [[nodiscard]] const Keys& a() const { return corpora_.a(); }
  [[nodiscard]] const Keys& b() const { return corpora_.b(); }

  // The rank, from 1, of the next neighbour of vector `index_a`. Neighbours arrive ordered by a, and then nearest
  // first.
  std::int32_t next_rank(std::uint32_t index_a) {
    ranked_ = {index_a, ranked_.first == index_a ? ranked_.second + 1 : 1};
    return ranked_.second;
  }

  // The next result, as a row of type minima.group_member.
  std::optional<Row> next_member();

 private:
  static CorpusQueries queries_of(const Invocation& invocation);

  Call call_;
  const Operation* operation_;
  bool runs_in_parts_;
  std::unique_ptr<HeldRun> held_;
  EngineRun::Warn warn_;
  Corpora corpora_;
  std::pair<std::uint32_t, std::int32_t> ranked_;  // the last neighbour's a and rank
};

using OpenSearch = std::unique_ptr<Search> (*)(const Invocation& invocation);

// The body of a search function and of its variant NAME_by.
Datum return_search(FunctionCallInfo fcinfo, const char* function, OpenSearch open);

}  // namespace minima::pg
