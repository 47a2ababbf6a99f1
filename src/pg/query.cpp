#include "pg/query.hpp"

#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/job.hpp"
#include "pg/guard.hpp"

namespace minima::pg {
namespace {

CachedPlanSource& plain_select_in(const char* name, SPIPlanPtr plan) {
  const List* const statements = from_postgres([&] { return SPI_plan_get_plan_sources(plan); });
  const auto refuse = [&](const std::string& why) {
    return Error(Failure::bad_argument, fmt::format("{} must be one SELECT, TABLE or VALUES, but {}", name, why));
  };
  if (list_length(statements) == 0) throw refuse("it is empty");
  if (list_length(statements) > 1) throw refuse(fmt::format("it has {} statements", list_length(statements)));

  auto* const source = static_cast<CachedPlanSource*>(linitial(statements));
  if (!IsA(source->raw_parse_tree->stmt, SelectStmt)) throw refuse("it is another kind of statement");
  const auto* const query = static_cast<const Query*>(linitial(source->query_list));
  if (query->commandType != CMD_SELECT || query->hasModifyingCTE || query->rowMarks != nullptr) {
    throw refuse("it changes or locks data");
  }
  return *source;
}

// Makes the transaction read-only for a scope. SPI's read_only flag alone does not cover the volatile functions that a
// query calls.
class ReadOnlyScope final : public Immovable {
 public:
  ReadOnlyScope() = default;
  ~ReadOnlyScope() override { XactReadOnly = before_; }

 private:
  bool before_ = std::exchange(XactReadOnly, true);
};

// Takes rows straight from the executor, so that none is copied or kept.
struct Receiver : DestReceiver {
  const QueryReader* reader;
  MemoryContext row_context;
};

std::vector<Column> columns_of(TupleDesc description) {
  std::vector<Column> columns;
  for (int i = 0; i < description->natts; ++i) {
    const auto* const column = TupleDescAttr(description, i);
    columns.push_back(
        {.name = NameStr(column->attname), .type = from_postgres([&] { return getBaseType(column->atttypid); })});
  }
  return columns;
}

bool receive_row(TupleTableSlot* slot, DestReceiver* self) {
  const auto* const receiver = static_cast<Receiver*>(self);
  slot_getallattrs(slot);
  const auto columns = static_cast<std::size_t>(slot->tts_nvalid);
  MemoryContext outer = MemoryContextSwitchTo(receiver->row_context);
  to_postgres([&] { receiver->reader->row({slot->tts_values, columns}, {slot->tts_isnull, columns}); });
  MemoryContextSwitchTo(outer);
  MemoryContextReset(receiver->row_context);
  return true;
}

void ignore(DestReceiver* /*self*/) {}

}  // namespace

void read_query(const char* name, const std::string& sql, const QueryReader& reader) {
  SPIPlanPtr plan = from_postgres([&] {
    SPI_connect();
    return SPI_prepare_cursor(sql.c_str(), 0, nullptr, CURSOR_OPT_PARALLEL_OK);
  });
  CachedPlanSource& select = plain_select_in(name, plan);

  const ReadOnlyScope read_only;
  reader.begin(columns_of(select.resultDesc));
  const bool is_served = reader.is_served && reader.is_served(static_cast<Query*>(linitial(select.query_list)));
  if (is_served) {
    select.cursor_options &= ~CURSOR_OPT_PARALLEL_OK;
    from_postgres([&] { SPI_cursor_close(SPI_cursor_open(nullptr, plan, nullptr, nullptr, true)); });
  }
  if (is_served || !reader.row) {
    from_postgres([] { SPI_finish(); });
    return;
  }
  if (!reader.is_parallel_safe()) select.cursor_options &= ~CURSOR_OPT_PARALLEL_OK;  // planning happens at execution
  from_postgres([&] {
    Receiver receiver{{.receiveSlot = receive_row,
                       .rStartup = [](DestReceiver*, int, TupleDesc) {},
                       .rShutdown = ignore,
                       .rDestroy = ignore,
                       .mydest = DestTuplestore},
                      &reader,
                      AllocSetContextCreate(CurrentMemoryContext, "minima row", ALLOCSET_DEFAULT_SIZES)};
    SPIExecuteOptions options{};
    options.read_only = true;
    options.dest = &receiver;
    const int status = SPI_execute_plan_extended(plan, &options);
    if (status < 0) elog(ERROR, "could not run %s: %s", name, SPI_result_code_string(status));
    SPI_finish();
  });
}

void require_columns(const char* name, std::span<const Column> columns, std::size_t count, const char* wanted,
                     const char* hint) {
  if (columns.size() == count) return;
  throw Error(columns.size() < count ? Failure::missing_column : Failure::wrong_type,
              fmt::format("{} must return {}, but returns {}", name, wanted, columns.size()), hint);
}

void require_integers(const char* name, std::span<const Column> columns, const char* hint) {
  for (const Column& column : columns) {
    if (is_integer(column.type)) continue;
    throw Error(Failure::wrong_type,
                fmt::format("column \"{}\" of {} must be smallint, integer or bigint, not {}", column.name, name,
                            type_name(column.type)),
                hint);
  }
}

double number_of(Datum value, Oid type) {
  if (type == FLOAT8OID) return DatumGetFloat8(value);
  if (type == FLOAT4OID) return DatumGetFloat4(value);
  if (is_integer(type)) return static_cast<double>(integer_of(value, type));
  return DatumGetFloat8(from_postgres([&] { return DirectFunctionCall1(numeric_float8_no_overflow, value); }));
}

std::string type_name(Oid type) {
  return from_postgres([type] { return format_type_be(type); });
}

}  // namespace minima::pg
