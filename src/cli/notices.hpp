#pragma once

#include <unistd.h>

#include <iostream>
#include <pqxx/pqxx>

#include "cli/progress.hpp"

namespace minima::cli {

// While it lives, the server's notices go to stderr. libpqxx would drop them.
class NoticePrinter final : public pqxx::errorhandler {
 public:
  NoticePrinter(pqxx::connection& connection, ProgressBar& bar) : errorhandler(connection), bar_(&bar) {}

  bool operator()(const char* message) noexcept override {
    bar_->hide_during(STDERR_FILENO, [=] { std::cerr << "minima: " << message; });
    return true;
  }

 private:
  ProgressBar* bar_;
};

}  // namespace minima::cli
