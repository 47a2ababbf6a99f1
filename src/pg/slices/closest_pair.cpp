// The aggregate closest_pair. It keeps a group's rows, and searches them when the group ends.
#include <cstring>
#include <optional>

#include "core/corpus.hpp"
#include "core/slices/operation.hpp"
#include "core/slices/search.hpp"
#include "pg/call.hpp"
#include "pg/inputs/misread.hpp"
#include "pg/memory.hpp"
#include "pg/slices/terms.hpp"

namespace minima::pg {
namespace {

// The transition state is a linked list of rows, newest first. Each is allocated in the aggregate's memory context,
// where work_mem accounts for it, with its data right behind it.
struct KeptRow {
  const KeptRow* previous;
  slices::Slicing slicing;
  std::int64_t id;
  Bytes data;
};

const KeptRow* keep(FunctionCallInfo fcinfo, const KeptRow& row) {
  MemoryContext context = aggregate_context(fcinfo);
  auto* const kept = from_postgres(
      [&] { return static_cast<KeptRow*>(MemoryContextAllocHuge(context, sizeof row + row.data.size())); });
  auto* const data = reinterpret_cast<std::uint8_t*>(kept + 1);
  std::memcpy(data, row.data.data(), row.data.size());
  *kept = row;
  kept->data = {data, row.data.size()};
  return kept;
}

void check_same_slicing(slices::Slicing before, slices::Slicing now) {
  if (before == now) return;
  throw Error(Failure::bad_argument,
              fmt::format("size and shift change from {} and {} to {} and {} within a group", before.size_bytes,
                          before.shift_bytes, now.size_bytes, now.shift_bytes),
              "All rows of a group need the same size and shift.");
}

}  // namespace

MINIMA_FUNCTION(closest_pair_add) {
  const Arguments arguments(fcinfo);
  const auto* state = aggregate_state<const KeptRow>(fcinfo);
  if (!arguments.lacks_a_value({"state", "id"})) {
    const slices::Slicing slicing = slicing_of(arguments);
    if (state != nullptr) check_same_slicing(state->slicing, slicing);
    if (const Bytes data = arguments.bytea("data"); !data.empty()) {
      if (!is_restoring()) refuse_vector_text(data, Reading::slices, "data");
      if (arguments.is_null("id")) {
        throw Error(Failure::bad_data, "a row given to closest_pair has a NULL id",
                    "Give it an id, or leave it out with WHERE.");
      }
      state = keep(fcinfo, {.previous = state, .slicing = slicing, .id = arguments.bigint("id"), .data = data});
    }
  }
  return state != nullptr ? PointerGetDatum(state) : return_null(fcinfo);
}

MINIMA_FUNCTION(closest_pair_finish) {
  const auto* const state = aggregate_state<const KeptRow>(fcinfo);
  if (state == nullptr) return return_null(fcinfo);

  Call call("closest_pair");
  call.input().add_value(slices::Options{.goal = slices::Goal::closest, .slicing = state->slicing});
  constexpr std::string_view kName = "a group of closest_pair";
  CorpusWriter writer(call.input(), kName, Interrupts(check_for_interrupts));
  Keys ids;
  const KeptRow* row = state;
  for (Reservation reservation; row != nullptr; row = row->previous) {
    check_for_interrupts();
    writer.add(row->data);
    ids.add(Int64GetDatum(row->id));
    reservation.cover(writer.memory_bytes() + ids.memory_bytes());
  }
  writer.finish(ids.sort_distinct(kName));
  if (AggCheckCallContext(fcinfo, nullptr) == AGG_CONTEXT_WINDOW) {
    call.start(std::make_unique<LocalRun>(slices::kOperation, call.take_input()));
  } else {
    call.start(slices::kOperation);
  }

  const std::optional<slices::Match> best = call.next<slices::Match>();
  return best ? return_row(fcinfo, pair_row(*best, ids, ids)) : return_null(fcinfo);
}

}  // namespace minima::pg
