#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

// Ends a test that needs a GPU where there is none. With MINIMA_REQUIRE_GPU set that is a failure, not a skip.
#define END_WITHOUT_GPU(reason)                                                                    \
  do {                                                                                             \
    /* NOLINTNEXTLINE(concurrency-mt-unsafe) */                                                    \
    if (std::getenv("MINIMA_REQUIRE_GPU") != nullptr) FAIL() << "a GPU is required: " << (reason); \
    GTEST_SKIP() << "no GPU: " << (reason);                                                        \
  } while (false)
