// The backend's side of a batch job's search. The search outlasts the procedure's commits, so that its rows are read
// and uploaded only once for all parts. The abort of a transaction ends it.
#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "pg/slices/searches.hpp"
#include "pg/vectors/searches.hpp"

namespace minima::pg {
namespace {

constexpr const char* kSlicePairs = "store_slice_pairs";
constexpr const char* kSliceNeighbors = "store_slice_neighbors";
constexpr const char* kVectorPairs = "store_vector_pairs";
constexpr const char* kVectorNeighbors = "store_vector_neighbors";

// Chooses the number of parts. A part should be quick to redo after a crash, yet even on a GPU take far longer than its
// commit.
std::int32_t good_parts(Search& search, bool stores_every_pair) {
  constexpr double kPartMs = 30'000;  // of work on one thread
  constexpr double kMostParts = 1000;
  constexpr double kRowMs = 0.01;  // several times the cost of storing a row, since storing is not parallel
  const Corpora& corpora = search.corpora();
  const double pairs = static_cast<double>(corpora.a().size()) * corpora.b().size() / (corpora.has_against() ? 1 : 2);
  const double parts = std::ceil((search.estimate_ms() + (stores_every_pair ? pairs * kRowMs : 0)) / kPartMs);
  return static_cast<std::int32_t>(std::max(std::min({parts, pairs, kMostParts}), 1.0));
}

class JobSearch {
 public:
  JobSearch(const char* procedure, std::unique_ptr<Search> search) : procedure_(procedure), search_(std::move(search)) {
    until_start_.emplace().cover(search_->input_bytes());
  }

  // Returns a row of type minima._held_search.
  Row summary(bool stores_every_pair) {
    const Corpora& corpora = search_->corpora();
    return {std::string_view(corpora.digest_of_a().text()),
            corpora.has_against() ? std::string_view(corpora.digest_of_b().text()) : Value(),
            good_parts(*search_, stores_every_pair), Value::of_datum(ObjectIdGetDatum(corpora.key_type().oid()))};
  }

  // Whether this search is of that procedure and id type, so that its rows have the columns that the caller returns.
  [[nodiscard]] bool is(std::string_view procedure, const KeyType& key_type) const {
    return procedure == procedure_ && key_type.oid() == search_->corpora().key_type().oid();
  }

  void begin_part(std::uint32_t part, std::uint32_t parts) {
    if (std::exchange(inside_part_, true)) throw Error(Failure::bad_argument, "the job's last part was not read whole");
    if (until_start_) {
      until_start_.reset();
      search_->start();
    }
    search_->begin_part(part, parts);
  }

  std::optional<Row> next_row() {
    const std::optional<Row> row = search_->next();
    inside_part_ = row.has_value();
    return row;
  }

 private:
  const char* procedure_;
  std::unique_ptr<Search> search_;
  std::optional<Reservation> until_start_;  // covers the input, since a job may wait long for its first part
  bool inside_part_ = false;
};

std::shared_ptr<JobSearch>& held_search() {
  static std::shared_ptr<JobSearch> held;
  return held;
}

void release_on_abort(XactEvent event, void* /*argument*/) {
  if (event == XACT_EVENT_ABORT) held_search().reset();
}

Datum hold_for_job(FunctionCallInfo fcinfo, const char* procedure, const OpenSearch& open) {
  static bool registered = false;
  if (!registered) from_postgres([] { RegisterXactCallback(release_on_abort, nullptr); });
  registered = true;
  held_search().reset();

  const Arguments arguments(fcinfo);
  if (arguments.any_null_but({"k", "max_distance", "against", "lags"})) return return_null(fcinfo);
  held_search() =
      std::make_shared<JobSearch>(procedure, open({.function = procedure, .arguments = &arguments, .is_job = true}));
  const bool has_limit = !arguments.is_null("max_distance") && std::isfinite(arguments.float8("max_distance"));
  return return_row(fcinfo, held_search()->summary(arguments.is_null("k") && !has_limit));
}

class PartRows final : public RowSource {
 public:
  PartRows(const char* procedure, const Arguments& arguments) : search_(held_search()) {
    if (!search_ || !search_->is(procedure, KeyType(nullptr, arguments)) || arguments.any_null_but({})) {
      throw Error(Failure::bad_argument, "no such search is held");
    }
    search_->begin_part(arguments.int_from(0, "part"), arguments.int_from(1, "parts"));
  }

  std::optional<Row> next() override { return search_->next_row(); }

 private:
  std::shared_ptr<JobSearch> search_;
};

Datum return_part(FunctionCallInfo fcinfo, const char* procedure) {
  return return_rows(fcinfo, [&] { return std::make_unique<PartRows>(procedure, Arguments(fcinfo)); });
}

}  // namespace

// These two hold a search of pairs if k is NULL, and otherwise one of neighbours.
MINIMA_FUNCTION(hold_search) {
  const bool of_pairs = Arguments(fcinfo).is_null("k");
  return hold_for_job(fcinfo, of_pairs ? kSlicePairs : kSliceNeighbors, [=](const Invocation& invocation) {
    return open_slice_search(invocation, of_pairs ? slices::Goal::pairs : slices::Goal::neighbors);
  });
}

MINIMA_FUNCTION(hold_vectors) {
  const bool of_pairs = Arguments(fcinfo).is_null("k");
  return hold_for_job(fcinfo, of_pairs ? kVectorPairs : kVectorNeighbors, [=](const Invocation& invocation) {
    return open_vector_search(invocation, of_pairs ? vectors::Goal::pairs : vectors::Goal::neighbors);
  });
}

MINIMA_FUNCTION(held_pairs) { return return_part(fcinfo, kSlicePairs); }
MINIMA_FUNCTION(held_neighbors) { return return_part(fcinfo, kSliceNeighbors); }
MINIMA_FUNCTION(held_vector_pairs) { return return_part(fcinfo, kVectorPairs); }
MINIMA_FUNCTION(held_vector_neighbors) { return return_part(fcinfo, kVectorNeighbors); }

MINIMA_FUNCTION(release_search) {
  held_search().reset();
  return return_null(fcinfo);
}

MINIMA_FUNCTION(in_transaction_block) {
  static_cast<void>(fcinfo);
  return BoolGetDatum(IsTransactionBlock() || IsSubTransaction());
}

}  // namespace minima::pg
