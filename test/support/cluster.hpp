#pragma once

#include <memory>
#include <string>

#include "core/job.hpp"
#include "support/session.hpp"

namespace minima::testing {

// A cluster for one test, with its own copy of the test cluster's installation, in a temporary folder. It listens only
// on a socket there. It starts with the extension created and no engine.
class Cluster final : public Immovable {
 public:
  // `settings` are lines for postgresql.conf. With a primary it is a hot standby of that.
  explicit Cluster(const std::string& settings = "", const Cluster* primary = nullptr);
  Cluster(const Cluster&) = delete;
  Cluster(Cluster&&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  Cluster& operator=(Cluster&&) = delete;
  ~Cluster() override;

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] std::string connection_string() const;
  [[nodiscard]] std::unique_ptr<Session> connect(const std::string& device) const;

  // `through` comes before pg_ctl in the command: variables, or a program that runs it.
  [[nodiscard]] bool try_start(const std::string& through = "") const;
  // `mode` is pg_ctl's.
  void stop(const std::string& mode) const;

  // Returns once this standby has replayed all that its primary has written.
  void catch_up(const Cluster& primary) const;

  [[nodiscard]] int postmaster_pid() const;
  [[nodiscard]] std::string log() const;
  // The path of an installed file, such as minima-engine.
  [[nodiscard]] std::string installed(const std::string& name) const { return libraries_ + "/" + name; }
  // The same for an extension's script.
  [[nodiscard]] std::string script(const std::string& name) const { return shared_ + "/extension/" + name; }

 private:
  struct Empty {};
  // Has the installation, and no data yet.
  explicit Cluster(Empty tag);
  static const Cluster& model();
  void start_with(const std::string& settings) const;

  // Runs a shell command as the server's user, with the installation's programs first on the path.
  [[nodiscard]] bool try_as_server(const std::string& command) const;
  void as_server(const std::string& command) const;

  std::string folder_;
  std::string programs_;
  std::string libraries_;
  std::string shared_;
};

}  // namespace minima::testing
