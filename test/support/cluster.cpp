#include "support/cluster.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "support/commands.hpp"

namespace minima::testing {

Cluster::Cluster(Empty /*tag*/) : folder_(std::filesystem::temp_directory_path() / "pg_minima.XXXXXX") {
  const auto folders =
      Session().run("SELECT setting FROM pg_config WHERE name IN ('BINDIR', 'PKGLIBDIR', 'SHAREDIR') ORDER BY name");
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  programs_ = folder_ + folders[0][0];
  libraries_ = folder_ + folders[1][0];
  shared_ = folder_ + folders[2][0];
  run_command(fmt::format(
      "cd / && cp -a --parents '{0}/postgres' '{0}/initdb' '{0}/pg_ctl' '{1}' '{2}' '{3}' && chmod -R go+rX '{3}'",
      folders[0][0], folders[1][0], folders[2][0], folder_));
  if (getuid() == 0) run_command(fmt::format("chown nobody '{}'", folder_));
}

// Making a cluster takes several times as long as copying one.
const Cluster& Cluster::model() {
  static const Cluster model(Empty{});
  [[maybe_unused]] static const bool is_made = [] {
    model.as_server("initdb -D data --username=postgres --auth=trust --encoding=UTF8 --no-locale --no-sync >/dev/null");
    // Not in single-user mode, whose objects pg_dump takes for PostgreSQL's own.
    model.start_with("");
    Session(model.connection_string()).run("CREATE EXTENSION pg_minima");
    model.stop("fast");
    return true;
  }();
  return model;
}

Cluster::Cluster(const std::string& settings, const Cluster* primary) : Cluster(Empty{}) {
  as_server(primary == nullptr ? fmt::format("cp -a '{}/data' data", model().folder_)
                               : fmt::format("pg_basebackup -D data -R -c fast --no-sync -h '{}' -p 5432 -U postgres",
                                             primary->folder_));
  start_with(settings);
}

void Cluster::start_with(const std::string& settings) const {
  std::ofstream(folder_ + "/data/postgresql.conf", std::ios::app) << fmt::format(
      "listen_addresses = ''\nunix_socket_directories = '{}'\nport = 5432\nfsync = off\n{}\n", folder_, settings);
  if (!try_start()) throw std::runtime_error(log());
}

Cluster::~Cluster() {
  static_cast<void>(try_as_server("pg_ctl -D data -s -m immediate stop 2>/dev/null"));
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Cluster::connection_string() const {
  return fmt::format("host='{}' port=5432 user=postgres dbname=postgres", folder_);
}

std::unique_ptr<Session> Cluster::connect(const std::string& device) const {
  auto session = std::make_unique<Session>(connection_string());
  session->run("SET minima.device = " + device);
  return session;
}

bool Cluster::try_start(const std::string& through) const {
  return try_as_server(through + " pg_ctl -D data -s -l log start 2>>pg_ctl.log");
}
void Cluster::stop(const std::string& mode) const { as_server("pg_ctl -D data -s -t 20 stop -m " + mode); }

// Waiting inside one statement would hold a snapshot, and so hold up the replay.
void Cluster::catch_up(const Cluster& primary) const {
  const std::string written = primary.connect("cpu")->value("SELECT pg_current_wal_lsn()");
  const auto session = connect("cpu");
  for (int attempt = 0; session->value(fmt::format("SELECT pg_last_wal_replay_lsn() < '{}'", written)) == "t";
       ++attempt) {
    if (attempt == 6000) throw std::runtime_error("a standby does not catch up\n" + log());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

int Cluster::postmaster_pid() const {
  int pid = 0;
  if (!(std::ifstream(folder_ + "/data/postmaster.pid") >> pid)) throw std::runtime_error("the cluster is not running");
  return pid;
}

std::string Cluster::log() const {
  std::ostringstream text;
  text << std::ifstream(folder_ + "/log").rdbuf();
  return text.str();
}

bool Cluster::try_as_server(const std::string& command) const {
  const char* const user = getuid() == 0 ? "setpriv --reuid=nobody --regid=$(id -g nobody) --clear-groups" : "";
  return succeeds(
      fmt::format(R"(cd '{0}' && {1} env HOME='{0}' PATH='{2}':"$PATH" {3})", folder_, user, programs_, command));
}

void Cluster::as_server(const std::string& command) const {
  if (!try_as_server(command)) throw std::runtime_error(command + " failed\n" + log());
}

}  // namespace minima::testing
