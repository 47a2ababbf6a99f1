// devices(), engine(), last_run() and the view activity.
#include <array>
#include <cstdint>

#include "core/control/records.hpp"
#include "pg/call.hpp"
#include "pg/engine/engine_run.hpp"
#include "pg/engine/worker.hpp"
#include "pg/guard.hpp"
#include "pg/rows.hpp"
#include "pg/settings.hpp"
#include "pg/upgrade.hpp"

namespace minima::pg {
namespace {

TimestampTz timestamp_of(std::int64_t unix_us) { return time_t_to_timestamptz(0) + unix_us; }

Row device_row(const control::DeviceRecord& device) {
  const bool exists = device.memory_bytes > 0;
  return {name_of(device.device), exists ? device.name.view() : Value(),
          exists ? static_cast<std::int64_t>(device.memory_bytes) : Value(), device.usable, device.detail.view()};
}

// The same rule of visibility as in pg_stat_activity.
bool may_see_calls_of(Oid role) {
  return from_postgres([role] {
    return has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) || has_privs_of_role(GetUserId(), role);
  });
}

Row activity_row(const control::ActivityRecord& call) {
  constexpr std::array kStates{"running", "waiting", "idle"};
  const Value pid = call.caller.pid != 0 ? call.caller.pid : Value();
  // The engine's own work, which has no caller, shows to all.
  if (call.caller.pid != 0 && !may_see_calls_of(call.caller.role)) return {pid};
  const std::string device = fmt::format("{} {}", name_of(call.device), call.cards.view());
  const bool known = call.progress.total > 0;
  return {pid,
          call.caller.function.view(),
          call.device == Device::automatic ? Value() : std::string_view(device),
          kStates.at(static_cast<std::size_t>(call.state)),
          known ? call.progress.done : Value(),
          known ? call.progress.total : Value(),
          timestamp_of(call.started_unix_us)};
}

}  // namespace

// Reading the view does not start an engine.
MINIMA_FUNCTION(activity) {
  return return_rows(fcinfo, [] {
    return engine_may_be_running() ? rows_of(ask_engine<control::ActivityRecord>(control::kActivity), activity_row)
                                   : nullptr;
  });
}

MINIMA_FUNCTION(devices) {
  return return_rows(fcinfo, [] { return rows_of(ask_engine<control::DeviceRecord>(control::kDevices), device_row); });
}

MINIMA_FUNCTION(engine) {
  const auto status = ask_engine<control::StatusRecord>(control::kStatus).at(0);
  return return_row(fcinfo, {status.pid, timestamp_of(status.started_unix_us), status.restarts, status.cache_bytes});
}

MINIMA_FUNCTION(version) {
  static_cast<void>(fcinfo);
  check_updated();
  constexpr std::size_t kShownCharacters = 18;
  return Value(std::string_view(fmt::format("{} {}", ipc::version(), ipc::build_id().substr(0, kShownCharacters))))
      .value;
}

MINIMA_FUNCTION(last_run) {
  const std::optional<RunInfo>& run = last_run();
  if (!run) return return_null(fcinfo);
  return return_row(fcinfo,
                    {run->operation, name_of(run->device), run->read_ms, run->compute_ms, run->total_ms, run->cached});
}

}  // namespace minima::pg
