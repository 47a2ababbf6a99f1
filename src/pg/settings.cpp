// The module's entry point, which defines the minima.* settings and installs the hooks.
#include "pg/settings.hpp"

#include <array>
#include <climits>
#include <cstring>

#include "core/control/card_list.hpp"
#include "core/ipc/protocol.hpp"
#include "pg/engine/worker.hpp"
#include "pg/guard.hpp"
#include "pg/index/method.hpp"
#include "pg/index/read_ahead.hpp"
#include "pg/joins/planner.hpp"
#include "pg/paths/estimates.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {
namespace {

constexpr int kMostThreads = 4096;

// In the order of Device.
constexpr std::array<config_enum_entry, 4> kDeviceNames{{
    {.name = "auto", .val = static_cast<int>(Device::automatic), .hidden = false},
    {.name = "cpu", .val = static_cast<int>(Device::cpu), .hidden = false},
    {.name = "gpu", .val = static_cast<int>(Device::gpu), .hidden = false},
    {.name = nullptr, .val = 0, .hidden = false},
}};

struct Settings {
  int device = static_cast<int>(Device::automatic);
  int threads = 0;
  int cache_kb = 1 << 20;
  int memory_kb = -1;
  int gpu_memory_kb = -1;
  char* gpus = nullptr;
  bool enables_joins = true;
};

Settings& settings() {
  static Settings values;
  return values;
}

std::optional<std::uint64_t> bytes_if_set(int kilobytes) {
  return kilobytes < 0 ? std::nullopt : std::optional(static_cast<std::uint64_t>(kilobytes) << 10);
}

bool check_gpus(char** value, void** /*extra*/, GucSource /*source*/) {
  if (std::strlen(*value) < sizeof(ipc::Sentence) && to_postgres([&] { return control::cards_in(*value).has_value(); }))
    return true;
  GUC_check_errhint("Give all, or up to %zu numbers of cards, such as '0, 2'.", control::kMostCards);
  return false;
}

ExecutorRun_hook_type& next_executor() {
  static ExecutorRun_hook_type next = nullptr;
  return next;
}

// It is a template because the other parameters differ between PostgreSQL versions.
template <class... Others>
void run_executor(QueryDesc* query, ScanDirection direction, uint64 count, Others... others) {
  start_engine_if_parallel(*query->plannedstmt);
  if (joins_setting()) read_ahead_for_lookups(query->planstate, count == 0);
  next_executor()(query, direction, count, others...);
}

}  // namespace

bool joins_setting() { return settings().enables_joins; }
Device device_setting() { return static_cast<Device>(settings().device); }
std::uint32_t threads_setting() { return static_cast<std::uint32_t>(settings().threads); }
std::uint64_t cache_size_setting() { return static_cast<std::uint64_t>(settings().cache_kb) << 10; }
std::optional<std::uint64_t> memory_limit_setting() { return bytes_if_set(settings().memory_kb); }
std::optional<std::uint64_t> gpu_memory_limit_setting() { return bytes_if_set(settings().gpu_memory_kb); }
const char* gpus_setting() { return settings().gpus; }
const char* name_of(Device device) { return kDeviceNames.at(static_cast<std::size_t>(device)).name; }

}  // namespace minima::pg

extern "C" {

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init() {  // NOLINT(bugprone-reserved-identifier): PostgreSQL's name
  using namespace minima::pg;
  DefineCustomEnumVariable("minima.device", "Chooses the device for pg_minima's table-level calls.",
                           "auto picks the one that is expected to be faster; gpu is an error without a usable GPU.",
                           &settings().device, Settings().device, kDeviceNames.data(), PGC_USERSET, 0, nullptr, nullptr,
                           nullptr);
  DefineCustomIntVariable("minima.threads", "Sets the most CPU threads that one pg_minima call uses.",
                          "0 is all cores.", &settings().threads, Settings().threads, 0, kMostThreads, PGC_USERSET, 0,
                          nullptr, nullptr, nullptr);
  DefineCustomIntVariable("minima.cache_size", "Sets the most memory that the minima engine keeps prepared graphs in.",
                          "Host and GPU memory count together.", &settings().cache_kb, Settings().cache_kb, 0, INT_MAX,
                          PGC_SIGHUP, GUC_UNIT_KB, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("minima.memory_limit", "Sets the most host memory for all pg_minima calls together.",
                          "-1 is half of the machine's, or of the container's.", &settings().memory_kb,
                          Settings().memory_kb, -1, INT_MAX, PGC_SIGHUP, GUC_UNIT_KB, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("minima.gpu_memory_limit",
                          "Sets the most memory on each GPU for all pg_minima calls together.",
                          "-1 is all that the card has free.", &settings().gpu_memory_kb, Settings().gpu_memory_kb, -1,
                          INT_MAX, PGC_SIGHUP, GUC_UNIT_KB, nullptr, nullptr, nullptr);
  DefineCustomStringVariable("minima.gpus", "Sets the GPUs that the minima engine uses, by number.",
                             "A number may repeat, which splits that card.", &settings().gpus, "all", PGC_SIGHUP, 0,
                             check_gpus, nullptr, nullptr);
  DefineCustomBoolVariable("minima.enable_joins", "Enables joins as one search, and index lookups in batches.", nullptr,
                           &settings().enables_joins, Settings().enables_joins, PGC_USERSET, GUC_EXPLAIN, nullptr,
                           nullptr, nullptr);
  MarkGUCPrefixReserved("minima");
  next_executor() = ExecutorRun_hook != nullptr ? ExecutorRun_hook : standard_ExecutorRun;
  ExecutorRun_hook = run_executor;
  offer_join_paths();
  offer_index_paths();
  count_graphs_for_planner();
}
}
