// minima-engine: runs the jobs of one PostgreSQL cluster, with a thread for each backend.
//
// The extension's background worker starts it with a listening socket, and kills it when the server stops.
// Its standard error is the server's log.
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <thread>
#include <utility>

#include "core/cache.hpp"
#include "core/ipc/channel.hpp"
#include "core/ipc/protocol.hpp"
#include "engine/connection.hpp"
#include "engine/control.hpp"
#include "kernels/gpu.hpp"

namespace {

using namespace minima;

void log_error(const std::exception& error) { fmt::print(stderr, "minima-engine [{}]: {}\n", getpid(), error.what()); }

Cache& cache() {
  static Cache instance;
  return instance;
}

void serve_backend(const ipc::Channel& channel) {
  try {
    engine::serve(channel, cache());
  } catch (const gpu::Fault& fault) {
    log_error(fault);
    std::_Exit(EXIT_FAILURE);  // the worker starts a new engine, with a new context
  } catch (const std::exception& error) {
    log_error(error);
  }
}

[[noreturn]] void accept_backends() {
  while (true) {
    try {
      ipc::Descriptor socket(accept4(ipc::kListenerDescriptor, nullptr, nullptr, SOCK_CLOEXEC), "accept a backend");
      std::thread(serve_backend, ipc::Channel(std::move(socket))).detach();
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
int main() {
  if (!has_listener()) {
    std::fputs("PostgreSQL starts minima-engine on first use; it is not run by hand.\n", stderr);
    return EXIT_FAILURE;
  }
  try {
    const ipc::Channel worker(ipc::Descriptor(ipc::kLifelineDescriptor, "reach the worker"));
    ipc::Configuration configuration;
    for (bool first = true; worker.receive(configuration) == ipc::Transfer::done; first = false) {
      cache().set_capacity(configuration.cache_bytes);
      if (!first) continue;
      engine::note_start(configuration.restarts);
      if (worker.send(ipc::Ready{}) != ipc::Transfer::done) break;
      std::thread(accept_backends).detach();
    }
  } catch (const std::exception& error) {
    log_error(error);
  }
  std::_Exit(EXIT_FAILURE);
}
