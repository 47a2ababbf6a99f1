#include "cli/interruption.hpp"

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace minima::cli {
namespace {

std::atomic<int> noted_signal{0};

}  // namespace

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { noted_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);  // as under nohup
  }
}

int caught_signal() { return noted_signal; }

void check_for_signal() {
  if (caught_signal() != 0) throw std::runtime_error("cancelled");
}

}  // namespace minima::cli
