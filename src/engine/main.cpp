// minima-engine RESTARTS: runs the jobs of one PostgreSQL cluster, with a thread for each backend.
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
#include <span>
#include <string>
#include <thread>
#include <utility>

#include "core/ipc/channel.hpp"
#include "core/ipc/protocol.hpp"
#include "engine/connection.hpp"
#include "engine/control.hpp"
#include "kernels/gpu.hpp"

namespace {

using namespace minima;

void log_error(const std::exception& error) { fmt::print(stderr, "minima-engine [{}]: {}\n", getpid(), error.what()); }

void serve_backend(const ipc::Channel& channel) {
  try {
    engine::serve(channel);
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

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 2 || !has_listener()) {
    std::fputs("PostgreSQL starts minima-engine on first use; it is not run by hand.\n", stderr);
    return EXIT_FAILURE;
  }
  engine::note_start(std::stoi(arguments[1]));
  if (write(ipc::kLifelineDescriptor, "+", 1) != 1) return EXIT_FAILURE;
  accept_backends();
}
