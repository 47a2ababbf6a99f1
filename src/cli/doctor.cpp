#include <fmt/core.h>

#include <array>
#include <optional>
#include <string_view>

#include "cli/commands.hpp"
#include "cli/database.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

struct Remedy {
  std::string_view symptom;  // in the detail of minima.devices()
  std::string_view advice;
};

constexpr std::array kRemedies{
    Remedy{"built without CUDA", "Install the CUDA toolkit 12 or later, then build and install pg_minima again."},
    Remedy{"no NVIDIA driver",
           "If the server has an NVIDIA card, install its driver; in a container, pass the card in."},
    Remedy{"driver supports CUDA", "Update the server's NVIDIA driver, or build pg_minima with an older toolkit."},
    Remedy{"no CUDA-capable device",
           "Check that the server's user can open /dev/nvidia*, and that CUDA_VISIBLE_DEVICES hides no card from it."},
    Remedy{"no kernel image",
           "Build pg_minima again without MINIMA_CUDA_ARCHS. The card needs compute capability 7.5 or later."},
    Remedy{"out of memory", "Free some of the card's memory; nvidia-smi shows what holds it."},
    Remedy{"", "Run nvidia-smi as the server's user to check the card and its driver."},
};

void report(std::string_view topic, std::string_view finding) { say(fmt::format("{:<10} {}", topic, finding)); }

std::string_view remedy_for(std::string_view detail) {
  for (const Remedy& remedy : kRemedies) {
    if (detail.find(remedy.symptom) != std::string_view::npos) return remedy.advice;
  }
  return {};
}

void report_devices(Database& database) {
  std::optional<std::string> obstacle;
  bool has_gpu = false;
  for (const auto& row :
       database.run("SELECT device, usable, detail, concat_ws(', ', name, pg_size_pretty(memory), detail) "
                    "FROM minima.devices()")) {
    const std::string_view device = row[0].c_str();
    report(device, row[3].c_str());
    if (device != "gpu") continue;
    has_gpu = has_gpu || row[1].as<bool>();
    if (!obstacle) obstacle = row[2].c_str();
  }

  const std::string setting = database.value("SHOW minima.device");
  report("setting", "minima.device = " + setting);
  if (!has_gpu) {
    report("verdict", "The GPU is not in use: " + obstacle.value_or(""));
    report("remedy", remedy_for(obstacle.value_or("")));
    if (setting == "gpu") throw std::runtime_error("every call will fail until minima.device is auto or cpu");
  } else if (setting == "cpu") {
    report("verdict", "The GPU is not in use: minima.device is cpu.");
    report("remedy", "Reset minima.device for this role and database, in PGOPTIONS or in the server's configuration.");
  } else {
    report("verdict", setting == "gpu" ? "The GPU is in use." : "The GPU is in use for the calls that it speeds up.");
  }
}

}  // namespace

void doctor(const Server& server, const std::string& client_version) {
  report("client", client_version);
  Database database(server);
  report("server",
         database.value("SELECT format('PostgreSQL %s, database %s, role %s', current_setting('server_version'), "
                        "current_database(), current_user)"));
  database.require_extension();
  report("extension", database.value("SELECT extversion FROM pg_extension WHERE extname = 'pg_minima'"));
  report("engine", database.value("SELECT format('%s, process %s since %s, %s restarts', minima.version(), pid, "
                                  "date_trunc('second', started), restarts) FROM minima.engine()"));
  report_devices(database);
}

}  // namespace minima::cli
