#pragma once

#include "core/ipc/channel.hpp"
#include "core/residents.hpp"

namespace minima::engine {

// Serves a backend, after the exchange of Hellos, until it hangs up. Its jobs run on the calling thread. A job's errors
// go to the backend, except that a gpu::Fault is thrown to the caller.
void serve(const ipc::Channel& channel, ipc::Descriptor result_buffer, Residents& residents);

// Used instead of serve(): answers the backend's first request with the error.
void refuse(const ipc::Channel& channel, const Error& error);

Error out_of_descriptors();

}  // namespace minima::engine
