#include "pg/paths/road_index.hpp"

#include <vector>

#include "core/paths/table.hpp"
#include "pg/index/copies.hpp"
#include "pg/index/hidden_rows.hpp"

namespace minima::pg {
namespace {

constexpr int kMostAttempts = 3;

// Every row that the snapshot sees is in the log before the table is looked at. And VACUUM logs a row's removal before
// it frees the row's place, or marks the page all-visible. So what the table no longer shows is in the log afterwards.
bool try_to_start(Call& call, Relation table, Relation index, const paths::Question& question) {
  const Meta before = read_meta(index);
  const std::vector<paths::HiddenTids> hidden = find_hidden_rows(table);
  const paths::TableView view{.name = name_of_index(index),
                              .identity = identity_of(index, before),
                              .log_start = before.start.position,
                              .rows_end = before.end.position,
                              .removals_end = read_meta(index).end.position};
  const auto ask = [&] {
    call.input().add_value(view);
    call.input().add_array<paths::HiddenTids>(hidden);
    question.write(call.input());
    return call.start_if_resident(paths::kRoadsName);
  };
  return ask() || (catch_up(index) && ask());
}

}  // namespace

// After any other error the transaction's clean-up closes the relations.
bool start_on_index(Call& call, Oid index_id, const paths::Question& question) {
  Relation index = from_postgres([=] { return index_open(index_id, NoLock); });
  Relation table = from_postgres([=] { return table_open(index->rd_index->indrelid, NoLock); });
  bool has_started = false;
  try {
    for (int attempt = 0; attempt < kMostAttempts && !has_started; ++attempt)
      has_started = try_to_start(call, table, index, question);
  } catch (const Error& error) {
    if (error.failure() != Failure::out_of_memory) throw;
    notice("for want of memory, an edge query does not use its index",
           fmt::format("That is because {}.", error.what()));
  }
  from_postgres([&] {
    if (has_started) pgstat_count_index_scan(index);
    table_close(table, NoLock);
    index_close(index, NoLock);
  });
  return has_started;
}

}  // namespace minima::pg
