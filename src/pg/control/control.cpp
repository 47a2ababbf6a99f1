// devices(), engine() and last_run().
#include <cstdint>
#include <vector>

#include "core/control/records.hpp"
#include "pg/call.hpp"
#include "pg/engine/remote_job.hpp"
#include "pg/guard.hpp"
#include "pg/rows.hpp"
#include "pg/settings.hpp"

namespace minima::pg {
namespace {

template <Plain Record>
std::vector<Record> ask_engine(std::string_view operation) {
  InputBuffer nothing;
  nothing.finish();
  std::vector<std::uint8_t> batch(ipc::kBatchBytes);
  const Step step = RemoteJob(operation, nothing, Device::cpu, 1).step(batch);
  const std::span records = records_in<Record>(Bytes(batch).first(step.written_bytes));
  if (records.empty()) throw malformed_results();
  return {records.begin(), records.end()};
}

class DeviceRows final : public RowSource {
 public:
  std::optional<Row> next() override {
    if (next_ == devices_.size()) return std::nullopt;
    const control::DeviceRecord& device = devices_[next_++];
    const bool exists = device.memory_bytes > 0;
    return Row{name_of(device.device), exists ? device.name.view() : Value(),
               exists ? static_cast<std::int64_t>(device.memory_bytes) : Value(), device.usable, device.detail.view()};
  }

 private:
  std::vector<control::DeviceRecord> devices_ = ask_engine<control::DeviceRecord>(control::kDevices);
  std::size_t next_ = 0;
};

}  // namespace

MINIMA_FUNCTION(devices) {
  return return_rows(fcinfo, [] { return std::make_unique<DeviceRows>(); });
}

MINIMA_FUNCTION(engine) {
  const auto status = ask_engine<control::StatusRecord>(control::kStatus).front();
  const TimestampTz started = time_t_to_timestamptz(0) + status.started_unix_us;
  return return_row(fcinfo, {status.pid, started, status.restarts, status.cache_bytes});
}

MINIMA_FUNCTION(last_run) {
  const std::optional<Run>& run = last_run();
  if (!run) return return_null(fcinfo);
  return return_row(fcinfo,
                    {run->operation, name_of(run->device), run->read_ms, run->compute_ms, run->total_ms, run->cached});
}

}  // namespace minima::pg
