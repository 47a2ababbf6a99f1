#pragma once

namespace minima::cli {

// From now on Ctrl-C, SIGTERM and SIGHUP are noted rather than fatal. The same signal again ends the process.
void catch_signals();

// 0 if none has come.
int caught_signal();

// Throws if one has.
void check_for_signal();

}  // namespace minima::cli
