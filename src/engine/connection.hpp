#pragma once

#include "core/ipc/channel.hpp"
#include "core/residents.hpp"

namespace minima::engine {

// Answers a greeted backend until it hangs up, running its jobs on the calling thread. A gpu::Fault passes through.
void serve(const ipc::Channel& channel, ipc::Descriptor result_buffer, Residents& residents);

// Answers the first request with the error, in the place of serving.
void refuse(const ipc::Channel& channel, const Error& error);

Error out_of_descriptors();

}  // namespace minima::engine
