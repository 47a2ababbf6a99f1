// The aggregate elementwise_min.
#include "core/reductions/simd.hpp"
#include "pg/arguments.hpp"
#include "pg/memory.hpp"
#include "pg/reductions/start.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

constexpr std::size_t kPendingBytes = std::size_t{32} << 20;
// A batch is one allocation, and holds at least two rows.
constexpr std::size_t kMostGpuRowBytes = 500'000'000;

// The transition state: rows whose elementwise minimum is that of the group so far. On the CPU there is only one row,
// into which each new row is folded. For the GPU, rows accumulate into a batch. They are in the aggregate's memory
// context, where work_mem accounts for them.
struct Minima {
  Element element;
  bool on_gpu;
  std::size_t row_bytes;
  StringInfoData rows;

  [[nodiscard]] WritableBytes bytes() const {
    return {reinterpret_cast<std::uint8_t*>(rows.data), static_cast<std::size_t>(rows.len)};
  }

  void append(Bytes row) {
    from_postgres([&] {
      appendBinaryStringInfo(&rows, reinterpret_cast<const char*>(row.data()), static_cast<int>(row.size()));
    });
  }

  // `out` may be the first row.
  void reduce_to(WritableBytes out) const {
    Call call("elementwise_min");
    const auto width = static_cast<std::uint32_t>(row_bytes / size_of(element));
    start_reduction(call, reductions::Reduction::of({reductions::Goal::columns, element, width}, bytes()), on_gpu);
    call.fill(out);
  }
};

Minima* new_state(FunctionCallInfo fcinfo, Element element, Bytes row) {
  count_elements(row, element, "data");
  const InContext scope(aggregate_context(fcinfo));
  auto* const state = allocate_in<Minima>(CurrentMemoryContext);
  state->element = element;
  state->on_gpu = reduces_on_gpu() && AggCheckCallContext(fcinfo, nullptr) != AGG_CONTEXT_WINDOW;
  state->row_bytes = row.size();
  from_postgres([&] { initStringInfo(&state->rows); });
  state->append(row);
  return state;
}

void check_alike(const Minima& state, Element element, Bytes row) {
  if (element != state.element) {
    throw Error(Failure::bad_argument,
                fmt::format("element changes from {} to {} within a group", name_of(state.element), name_of(element)),
                "All rows of a group need the same element.");
  }
  if (row.size() != state.row_bytes) {
    throw Error(Failure::bad_data,
                fmt::format("a row given to elementwise_min has {} bytes, but an earlier one has {}", row.size(),
                            state.row_bytes),
                "All vectors of a group must have the same length.");
  }
}

Minima* add(FunctionCallInfo fcinfo, Minima* state, Element element, Bytes row) {
  if (state == nullptr) return new_state(fcinfo, element, row);
  check_alike(*state, element, row);
  if (!state->on_gpu) {
    reductions::lower_elements(element, state->bytes(), row.data());
    return state;
  }
  if (row.size() > kMostGpuRowBytes) {
    throw Error(Failure::past_limit,
                fmt::format("vectors of {} bytes are past the limit of {} for elementwise_min on the GPU", row.size(),
                            kMostGpuRowBytes),
                "Set minima.device to auto or cpu.");
  }
  state->append(row);
  if (state->bytes().size() >= kPendingBytes) {
    state->reduce_to(state->bytes().first(row.size()));
    state->rows.len = static_cast<int>(row.size());
  }
  return state;
}

Datum return_state(FunctionCallInfo fcinfo, const Minima* state) {
  return state != nullptr ? PointerGetDatum(state) : return_null(fcinfo);
}

}  // namespace

MINIMA_FUNCTION(elementwise_min_add) {
  const Arguments arguments(fcinfo);
  auto* const state = aggregate_state<Minima>(fcinfo);
  if (arguments.lacks_a_value({"state"})) return return_state(fcinfo, state);
  return return_state(fcinfo, add(fcinfo, state, element_named(arguments.word("element")), arguments.bytea("data")));
}

MINIMA_FUNCTION(elementwise_min_finish) {
  const auto* const state = aggregate_state<const Minima>(fcinfo);
  if (state == nullptr) return return_null(fcinfo);
  const NewBytea result(state->row_bytes);
  state->reduce_to(result.bytes);
  return result.datum;
}

// A parallel worker's result is its least elements, and then the Element.
MINIMA_FUNCTION(elementwise_min_serialize) {
  const auto* const state = aggregate_state<const Minima>(fcinfo);
  const NewBytea result(state->row_bytes + 1);
  state->reduce_to(result.bytes.first(state->row_bytes));
  result.bytes.back() = static_cast<std::uint8_t>(state->element);
  return result.datum;
}

MINIMA_FUNCTION(elementwise_min_combine) {
  auto* const state = aggregate_state<Minima>(fcinfo);
  if (PG_ARGISNULL(1)) return return_state(fcinfo, state);
  const Bytes result = bytes_of_datum(PG_GETARG_DATUM(1));
  return return_state(fcinfo, add(fcinfo, state, static_cast<Element>(result.back()), result.first(result.size() - 1)));
}

}  // namespace minima::pg
