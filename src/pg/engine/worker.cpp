// The background worker that keeps an engine running.
//
// A worker that dies by a signal restarts the whole cluster, but a worker's child does not. So the worker does nothing
// that can crash, and the engine is its child. The worker owns the listening socket: backends that connect while one
// engine replaces another simply wait in its queue.
#include "pg/engine/worker.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <string>
#include <utility>

#include "core/ipc/protocol.hpp"
#include "pg/engine/rendezvous.hpp"
#include "pg/guard.hpp"
#include "pg/settings.hpp"
#include "pg/waiting.hpp"

namespace minima::pg {
namespace {

constexpr int kCannotExecute = 127;

pid_t& engine_pid() {
  static pid_t pid = 0;
  return pid;
}

// The path of pg_minima.so. From PostgreSQL 18 on it need not be in pkglibdir.
std::filesystem::path module_path() {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(&engine_pid), &found) == 0)
    throw Error(Failure::engine, "could not find pg_minima's module");
  return found.dli_fname;
}

// Kills the engine, unless it is dead already, and returns its wait status. SIGKILL also ends a stopped process.
int reap_engine() {
  int status = 0;
  if (const pid_t pid = std::exchange(engine_pid(), 0); pid > 0) {
    kill(pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  }
  return status;
}

// Runs in the forked child, and executes the engine. The engine keeps nothing of PostgreSQL's but the log, and leaves
// no core file in the data directory.
[[noreturn]] void become_engine(const char* path, int listener, int lifeline, pid_t worker) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != worker) _exit(kCannotExecute);

  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);

  constexpr int kFirstUnused = ipc::kLifelineDescriptor + 1;
  const int spare_lifeline = fcntl(lifeline, F_DUPFD, kFirstUnused);
  dup2(fcntl(listener, F_DUPFD, kFirstUnused), ipc::kListenerDescriptor);
  dup2(spare_lifeline, ipc::kLifelineDescriptor);
  closefrom(kFirstUnused);

  execl(path, path, nullptr);
  _exit(kCannotExecute);
}

// Returns the worker's end of the lifeline.
ipc::Channel spawn_engine(const std::string& path, const ipc::Descriptor& listener) {
  auto [ours, theirs] = ipc::socket_pair();
  if (!pg_set_noblock(ours.number())) throw_errno("set up a socket");
  const pid_t worker = getpid();
  const pid_t child = fork();
  if (child < 0) throw_errno("start the minima engine");
  if (child == 0) become_engine(path.c_str(), listener.number(), theirs.number(), worker);
  engine_pid() = child;
  return ipc::Channel(std::move(ours));
}

// Waits until the engine dies or the server stops, and returns whether the engine came up at all. The worker sends the
// engine its limits, since a user's PGOPTIONS can distort a backend's view of a setting.
bool watch_engine(const ipc::Channel& lifeline, int restarts) {
  bool came_up = false;
  bool configured = false;
  if (lifeline.send(ipc::Hello()) != ipc::Transfer::done) return false;
  while (ShutdownRequestPending == 0) {
    if (ConfigReloadPending != 0) {
      ConfigReloadPending = 0;
      from_postgres([] { ProcessConfigFile(PGC_SIGHUP); });
      configured = false;
    }
    const ipc::Configuration configuration{.restarts = restarts,
                                           .cache_bytes = cache_size_setting(),
                                           .memory_bytes = memory_limit_setting(),
                                           .gpu_memory_bytes = gpu_memory_limit_setting(),
                                           .gpus = ipc::Sentence(gpus_setting())};
    configured = configured || lifeline.send(configuration) == ipc::Transfer::done;

    ipc::Hello ready;
    const ipc::Transfer news = lifeline.receive(ready);
    if (news == ipc::Transfer::closed) break;
    came_up = came_up || news == ipc::Transfer::done;
    wait_readable(lifeline.descriptor());
  }
  return came_up;
}

void supervise() {
  const auto lock = connect_or_lock(kWorkerLockPath);
  if (std::holds_alternative<ipc::Channel>(lock)) return;

  const ipc::Descriptor listener = ipc::listen_at(kSocketPath);
  const std::string path = module_path().replace_filename("minima-engine");
  for (int restarts = 0;; ++restarts) {
    const bool came_up = watch_engine(spawn_engine(path, listener), restarts);
    const int status = reap_engine();
    if (ShutdownRequestPending != 0) break;
    if (WIFEXITED(status) && WEXITSTATUS(status) == ipc::kOtherBuild) {
      from_postgres([] { ereport(LOG, errmsg("the minima engine and its worker end: another build is installed")); });
      break;
    }
    from_postgres([&] {
      char* const how = wait_result_to_str(status);
      if (!came_up) ereport(ERROR, errmsg("could not start \"%s\": %s", path.c_str(), how));
      ereport(LOG, errmsg("starting a new minima engine: %s", how));
      pfree(how);
    });
  }
  unlink(kSocketPath);
}

BackgroundWorkerHandle* register_worker() {
  BackgroundWorker worker{};
  // The worker connects to no database, since that would block DROP DATABASE. It starts at the consistent state, since
  // a standby reaches no later one.
  worker.bgw_flags = BGWORKER_SHMEM_ACCESS;
  worker.bgw_start_time = BgWorkerStart_ConsistentState;
  worker.bgw_restart_time = BGW_NEVER_RESTART;
  const auto set = [](auto& field, std::string_view text) { text.copy(std::data(field), sizeof field - 1); };
  set(worker.bgw_name, "minima engine supervisor");
  set(worker.bgw_type, "minima engine supervisor");
  const std::string module = module_path();
  set(worker.bgw_library_name, module.size() < sizeof worker.bgw_library_name ? module : "$libdir/pg_minima");
  set(worker.bgw_function_name, "minima_worker_main");

  BackgroundWorkerHandle* handle = nullptr;
  if (!from_postgres([&] { return RegisterDynamicBackgroundWorker(&worker, &handle); })) {
    throw Error(Failure::engine, "could not start the minima engine: all of max_worker_processes are in use",
                "Raise max_worker_processes; pg_minima needs one for the whole cluster.");
  }
  return handle;
}

// Errors are ignored: most queries do not need the engine, and one that does will report the error itself.
void try_to_start_engine() {
  try {
    connect_to_engine();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): see above
  }
}

}  // namespace

void start_engine_if_parallel(const PlannedStmt& statement) {
  static bool tried = false;
  if (!statement.parallelModeNeeded || IsParallelWorker() || tried) return;
  to_postgres([] { try_to_start_engine(); });
  tried = true;
}

bool engine_may_be_running() { return access(kSocketPath, F_OK) == 0; }

ipc::Channel connect_to_engine() {
  auto found = connect_or_lock(kStarterLockPath);
  if (auto* const channel = std::get_if<ipc::Channel>(&found)) return std::move(*channel);

  BackgroundWorkerHandle* const worker = register_worker();
  while (true) {
    pid_t pid = 0;
    const bool stopped = from_postgres([&] { return GetBackgroundWorkerPid(worker, &pid); }) == BGWH_STOPPED;
    if (auto channel = ipc::Channel::connect(kSocketPath)) return std::move(*channel);
    if (stopped) throw Error(Failure::engine, "could not start the minima engine", "The server log has the cause.");
    wait_ms(kPollMs);
  }
}

}  // namespace minima::pg

extern "C" PGDLLEXPORT void minima_worker_main(Datum /*argument*/) {
  using namespace minima::pg;
  pqsignal(SIGTERM, SignalHandlerForShutdownRequest);
  pqsignal(SIGHUP, SignalHandlerForConfigReload);
  BackgroundWorkerUnblockSignals();
  on_proc_exit([](int /*code*/, Datum /*argument*/) { reap_engine(); }, 0);
  to_postgres([] { supervise(); });
}
