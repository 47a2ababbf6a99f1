// minima-engine: runs the jobs of one PostgreSQL cluster, with a thread for each backend.
//
// The extension's background worker starts it with a listening socket, and kills it when the server stops.
// Its standard error is the server's log.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <thread>
#include <utility>

#include "core/ipc/channel.hpp"
#include "core/ipc/protocol.hpp"
#include "engine/cards.hpp"
#include "engine/connection.hpp"
#include "engine/control.hpp"
#include "engine/dissection.hpp"
#include "engine/host.hpp"
#include "engine/limits.hpp"
#include "kernels/gpu.hpp"

namespace {

using namespace minima;

void log_error(const std::exception& error) { fmt::print(stderr, "minima-engine [{}]: {}\n", getpid(), error.what()); }

// Whether this process's executable is still the file at `path`. Installing another build replaces that file.
bool is_installed(const char* path) {
  std::error_code missing;
  return std::filesystem::equivalent("/proc/self/exe", path, missing);
}

// If the backend is of another build, the one that is not installed gives way. Either this engine exits, or it sends
// its Hello and hangs up, and the backend reports the mismatch.
void serve_backend(const ipc::Channel& channel, const char* path) {
  try {
    ipc::Hello hello;
    ipc::Descriptor result_buffer;
    const ipc::Transfer greeting = channel.receive(hello, &result_buffer);
    if (greeting == ipc::Transfer::closed) return;
    if (!hello.is_from_this_build() && !is_installed(path)) std::_Exit(ipc::kOtherBuild);
    if (channel.send(ipc::Hello()) != ipc::Transfer::done || !hello.is_from_this_build()) return;
    if (greeting == ipc::Transfer::lost_attachment) {
      engine::refuse(channel, engine::out_of_descriptors());
    } else {
      engine::serve(channel, std::move(result_buffer), engine::shared_residents());
    }
  } catch (const gpu::Fault& fault) {
    log_error(fault);
    std::_Exit(EXIT_FAILURE);  // the worker starts a new engine, with a new context
  } catch (const std::exception& error) {
    log_error(error);
  }
}

[[noreturn]] void accept_backends(const char* path) {
  while (true) {
    try {
      ipc::Descriptor socket(accept4(ipc::kListenerDescriptor, nullptr, nullptr, SOCK_CLOEXEC), "accept a backend");
      std::thread(serve_backend, ipc::Channel(std::move(socket)), path).detach();
    } catch (const std::exception& error) {  // out of descriptors or threads, which other backends may soon free
      log_error(error);
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }
}

bool has_listener() {
  int listening = 0;
  socklen_t size = sizeof listening;
  return getsockopt(ipc::kListenerDescriptor, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) == 0 && listening != 0;
}

}  // namespace

// The main thread listens to the worker, and ends the process if that goes away.
int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == engine::kWhyNoCardFlag) {
    std::fputs(gpu::why_no_card().c_str(), stdout);
    return EXIT_SUCCESS;
  }
  if (argc == 2 && argv[1] == engine::kDissectFlag) return static_cast<int>(engine::dissect_input());
  if (!has_listener()) {
    std::fputs("PostgreSQL starts minima-engine on first use; it is not run by hand.\n", stderr);
    return EXIT_FAILURE;
  }
  for (const int inherited : {ipc::kListenerDescriptor, ipc::kLifelineDescriptor})
    fcntl(inherited, F_SETFD, FD_CLOEXEC);
  engine::raise_descriptor_limit();
  try {
    const ipc::Channel worker(ipc::Descriptor(ipc::kLifelineDescriptor, "reach the worker"));
    ipc::Hello hello;
    if (worker.receive(hello) != ipc::Transfer::done || !hello.is_from_this_build()) std::_Exit(ipc::kOtherBuild);
    ipc::Configuration configuration;
    for (bool first = true; worker.receive(configuration) == ipc::Transfer::done; first = false) {
      engine::apply_limits(configuration);
      if (!first) continue;
      engine::note_start(configuration.restarts);
      if (worker.send(ipc::Hello()) != ipc::Transfer::done) break;
      std::thread(accept_backends, argv[0]).detach();
    }
  } catch (const std::exception& error) {
    log_error(error);
  }
  std::_Exit(EXIT_FAILURE);
}
