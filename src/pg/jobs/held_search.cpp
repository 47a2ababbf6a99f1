// The search of a batch job. It outlasts the procedure's commits, so that its rows are read, and brought to the
// device, once for all parts. Any abort ends it.
#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/slices/operation.hpp"
#include "pg/call.hpp"
#include "pg/digest.hpp"
#include "pg/slices/terms.hpp"

namespace minima::pg {
namespace {

using slices::Goal;
using slices::Match;

class DigestedColumn final : public DataColumn {
 public:
  explicit DigestedColumn(std::vector<RowDigest>& digests) : digests_(&digests) {}

  void begin(const char* name, Oid type) override {
    DataColumn::begin(name, type);
    digests_->emplace_back();
  }

  Bytes bytes(Datum value, std::optional<std::int64_t> id) override {
    const Bytes data = DataColumn::bytes(value, id);
    if (id && !data.empty()) digests_->back().add(static_cast<std::uint64_t>(*id), data);
    return data;
  }

 private:
  std::vector<RowDigest>* digests_;  // one for each query
};

class HeldSearch {
 public:
  HeldSearch(const CorpusQueries& queries, const slices::Options& options)
      : call_(options.goal == Goal::pairs ? "store_slice_pairs" : "store_slice_neighbors"), goal_(options.goal) {
    call_.input().add_value(options);
    corpora_ = Corpora(queries, call_.input(), DigestedColumn(digests_));
    until_start_.emplace().cover(call_.input().size_bytes());

    // A part should be soon done again after a crash, yet on a GPU take far longer than its commit.
    constexpr double kPartMs = 30'000;  // of one thread
    constexpr double kMostParts = 1000;
    constexpr double kRowMs = 0.01;  // several times what storing one takes, since other threads cannot help
    const double pairs =
        static_cast<double>(corpora_.a().size()) * static_cast<double>(corpora_.b().size()) / (queries.against ? 1 : 2);
    const double rows = goal_ == Goal::pairs && std::isinf(options.max_distance) ? pairs : 0;
    const double parts = std::ceil((call_.estimate_ms(slices::kOperation) + (rows * kRowMs)) / kPartMs);
    good_parts_ = static_cast<std::int32_t>(std::max(std::min({parts, pairs, kMostParts}), 1.0));
  }

  // A minima._held_search.
  [[nodiscard]] Row summary() const {
    return {std::string_view(digests_.front().text()),
            digests_.size() == 1 ? Value() : std::string_view(digests_.back().text()), good_parts_};
  }

  void begin_part(Cue cue) {
    if (std::exchange(inside_part_, true)) throw Error(Failure::bad_argument, "the job's last part was not read whole");
    ranks_ = {};
    call_.set_cue(cue);
    if (!until_start_) return;
    until_start_.reset();
    call_.start(slices::kOperation);
  }

  std::optional<Row> next_row() {
    const auto match = call_.next<Match>();
    if (!match) throw malformed_results();
    if (*match == slices::kEndOfPart) {
      inside_part_ = false;
      return std::nullopt;
    }
    return goal_ == Goal::pairs ? pair_row(*match, corpora_.a(), corpora_.b())
                                : neighbor_row(*match, ranks_.next(match->a), corpora_.a(), corpora_.b());
  }

  [[nodiscard]] Goal goal() const { return goal_; }

 private:
  Call call_;
  Goal goal_;
  std::vector<RowDigest> digests_;
  Corpora corpora_;
  std::int32_t good_parts_ = 1;
  Ranks ranks_;
  std::optional<Reservation> until_start_;  // a job may wait long for its first part
  bool inside_part_ = false;
};

std::shared_ptr<HeldSearch>& held_search() {
  static std::shared_ptr<HeldSearch> held;
  return held;
}

void release_on_abort(XactEvent event, void* /*argument*/) {
  if (event == XACT_EVENT_ABORT) held_search().reset();
}

class PartRows final : public RowSource {
 public:
  PartRows(Goal goal, const Arguments& arguments) : search_(held_search()) {
    if (!search_ || search_->goal() != goal) throw Error(Failure::bad_argument, "no such search is held");
    search_->begin_part({.part = arguments.int_from(0, "part"), .parts = arguments.int_from(1, "parts")});
  }

  std::optional<Row> next() override { return search_->next_row(); }

 private:
  std::shared_ptr<HeldSearch> search_;
};

}  // namespace

MINIMA_FUNCTION(hold_search) {
  static bool registered = false;
  if (!registered) from_postgres([] { RegisterXactCallback(release_on_abort, nullptr); });
  registered = true;
  held_search().reset();

  const Arguments arguments(fcinfo);
  if (arguments.any_null_but({"k", "max_distance", "against", "lags"})) return return_null(fcinfo);
  slices::Options options = slice_options_of(arguments);
  options.cued = true;
  if (!arguments.is_null("k")) {
    options.goal = Goal::neighbors;
    options.k = arguments.int_from(1, "k");
  }
  const CorpusQueries queries{.query = arguments.text("query"), .against = arguments.text_if_given("against")};
  held_search() = std::make_shared<HeldSearch>(queries, options);
  return return_row(fcinfo, held_search()->summary());
}

MINIMA_FUNCTION(held_pairs) {
  return return_rows(fcinfo, [&] { return std::make_unique<PartRows>(Goal::pairs, Arguments(fcinfo)); });
}

MINIMA_FUNCTION(held_neighbors) {
  return return_rows(fcinfo, [&] { return std::make_unique<PartRows>(Goal::neighbors, Arguments(fcinfo)); });
}

MINIMA_FUNCTION(release_search) {
  held_search().reset();
  return return_null(fcinfo);
}

MINIMA_FUNCTION(in_transaction_block) {
  static_cast<void>(fcinfo);
  return BoolGetDatum(IsTransactionBlock() || IsSubTransaction());
}

}  // namespace minima::pg
