// A search that the backend holds between statements: its rows are read and digested first, and searched afterwards. A
// batch job's outlasts the procedure's commits, so that the rows are read and uploaded once for all parts. A proxy's
// node holds one while the digests are compared. The abort of a transaction ends it.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "pg/slices/searches.hpp"
#include "pg/upgrade.hpp"
#include "pg/vectors/searches.hpp"

namespace minima::pg {
namespace {

struct Holdable {
  const char* routine;
  OpenSearch open;
};

constexpr std::array kHoldable{Holdable{"store_slice_pairs", open_slices<slices::Goal::pairs>},
                               Holdable{"store_slice_neighbors", open_slices<slices::Goal::neighbors>},
                               Holdable{"store_vector_pairs", open_vectors<vectors::Goal::pairs>},
                               Holdable{"store_vector_neighbors", open_vectors<vectors::Goal::neighbors>},
                               Holdable{"slice_pairs", open_slices<slices::Goal::pairs>},
                               Holdable{"slice_neighbors", open_slices<slices::Goal::neighbors>},
                               Holdable{"vector_pairs", open_vectors<vectors::Goal::pairs>},
                               Holdable{"vector_neighbors", open_vectors<vectors::Goal::neighbors>}};

// The arguments of a call of `routine`, from a JSON object that has them all by their names, and nothing else.
Arguments arguments_in(Datum object, const char* routine) {
  const Oid function = routine_named(routine);
  Jsonb* const json = from_postgres([&] {
    if (!may_execute(function)) aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_ROUTINE, routine);
    return DatumGetJsonbP(object);
  });
  const FunctionSignature& signature = signature_of(function);
  const auto find = [json](const Parameter& own) {
    return getKeyJsonValueFromContainer(&json->root, own.name.data(), static_cast<int>(own.name.size()), nullptr);
  };
  if (!JB_ROOT_IS_OBJECT(json) || JB_ROOT_COUNT(json) != signature.size() ||
      !from_postgres([&] { return std::ranges::all_of(signature, find); })) {
    throw Error(Failure::bad_argument, fmt::format("these are not the arguments of {}", routine),
                "All nodes need the same release of pg_minima.");
  }
  return {function, [&](const Parameter& own) -> NullableDatum {
            if (find(own)->type == jbvNull) return {.value = 0, .isnull = true};
            const Datum written = DirectFunctionCall2(jsonb_object_field_text, JsonbPGetDatum(json),
                                                      CStringGetTextDatum(own.name.c_str()));
            Oid input = InvalidOid;
            Oid detail = InvalidOid;
            getTypeInputInfo(own.type, &input, &detail);
            return {.value = OidInputFunctionCall(input, TextDatumGetCString(written), detail, -1), .isnull = false};
          }};
}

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

class HeldRows {
 public:
  HeldRows(const Invocation& invocation, OpenSearch open)
      : search_(open(invocation)),
        runs_in_parts_(invocation.runs_in_parts),
        has_ranks_(invocation.arguments->has("k")) {
    until_start_.emplace().cover(search_->input_bytes());
  }

  // Returns a row of type minima._held_search.
  Row summary(bool stores_every_pair) {
    const Corpora& corpora = search_->corpora();
    return {std::string_view(corpora.digest_of_a().text()),
            corpora.has_against() ? std::string_view(corpora.digest_of_b().text()) : Value(),
            good_parts(*search_, stores_every_pair), Value::of_datum(ObjectIdGetDatum(key_type()))};
  }

  [[nodiscard]] Oid key_type() const { return search_->corpora().key_type().oid(); }

  // A slice function has its part among its arguments.
  void begin_part(std::uint32_t part, std::uint32_t parts) {
    if (std::exchange(inside_part_, true)) throw Error(Failure::bad_argument, "the job's last part was not read whole");
    if (until_start_) {
      until_start_.reset();
      search_->start();
    }
    if (runs_in_parts_) search_->begin_part(part, parts);
  }

  std::optional<Row> next_row() {
    std::optional<Row> row = search_->next();
    inside_part_ = row.has_value();
    // The rank comes third in the rows of _held_rows. A pair's last column is spare, and so NULL.
    if (row && !has_ranks_) std::rotate(row->begin() + 2, row->end() - 1, row->end());
    return row;
  }

 private:
  std::unique_ptr<Search> search_;
  bool runs_in_parts_;
  bool has_ranks_;
  std::optional<Reservation> until_start_;  // covers the input, since a job may wait long for its first part
  bool inside_part_ = false;
};

std::shared_ptr<HeldRows>& held_search() {
  static std::shared_ptr<HeldRows> held;
  return held;
}

void release_on_abort(XactEvent event, void* /*argument*/) {
  if (event == XACT_EVENT_ABORT) held_search().reset();
}

class PartRows final : public RowSource {
 public:
  explicit PartRows(const Arguments& arguments) : search_(held_search()) {
    if (!search_ || search_->key_type() != arguments.type(Arguments::kKey) || arguments.lacks_a_value()) {
      throw Error(Failure::bad_argument, "no such search is held");
    }
    search_->begin_part(arguments.int_from(0, "part"), arguments.int_from(1, "parts"));
  }

  std::optional<Row> next() override { return search_->next_row(); }

 private:
  std::shared_ptr<HeldRows> search_;
};

}  // namespace

MINIMA_FUNCTION(hold) {
  static bool registered = false;
  if (!registered) from_postgres([] { RegisterXactCallback(release_on_abort, nullptr); });
  registered = true;
  held_search().reset();

  const Arguments own(fcinfo);
  const std::string_view routine = own.word("routine");
  const auto* const found = std::ranges::find(kHoldable, routine, &Holdable::routine);
  if (found == kHoldable.end())
    throw Error(Failure::bad_argument, fmt::format("{} is no search that can be held", routine));
  const Arguments arguments = arguments_in(own.datum("arguments"), found->routine);
  if (arguments.lacks_a_value()) return return_null(fcinfo);
  held_search() = std::make_shared<HeldRows>(Invocation{.function = found->routine,
                                                        .arguments = &arguments,
                                                        .runs_in_parts = !arguments.has("part"),
                                                        .wants_digests = true},
                                             found->open);
  const bool has_limit = !arguments.is_null("max_distance") && std::isfinite(arguments.float8("max_distance"));
  return return_row(fcinfo, held_search()->summary(!arguments.has("k") && !has_limit));
}

MINIMA_FUNCTION(held_rows) {
  return return_rows(fcinfo, [&] { return std::make_unique<PartRows>(Arguments(fcinfo)); });
}

MINIMA_FUNCTION(release_search) {
  held_search().reset();
  return return_null(fcinfo);
}

MINIMA_FUNCTION(in_transaction_block) {
  static_cast<void>(fcinfo);
  check_updated();  // every release's batch jobs call this first
  return BoolGetDatum(IsTransactionBlock() || IsSubTransaction());
}

}  // namespace minima::pg
