find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(PostgreSQL REQUIRED)  # the client library alone

# Any more optimising of the tests' own code takes longer than it saves, and this much compiles as fast as none.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Og>")

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(minima_test_support STATIC ${sources})
target_include_directories(minima_test_support PUBLIC .)
target_link_libraries(minima_test_support PUBLIC minima_engine PostgreSQL::PostgreSQL)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
add_library(unit_tests OBJECT ${sources})
target_link_libraries(unit_tests PUBLIC minima_test_support GTest::gtest_main rapidcheck)
add_executable(unit-tests)
target_link_libraries(unit-tests PRIVATE unit_tests)

file(GLOB sources CONFIGURE_DEPENDS server/*.cpp)
add_executable(server-tests ${sources})
target_link_libraries(server-tests PRIVATE minima_test_support GTest::gtest_main)

foreach(target minima_test_support unit_tests server-tests)
  compile_by_folder(${target})
endforeach()

# Its own find_operation() keeps the linker from taking the engine's.
add_executable(faulty-engine faulty_engine/operations.cpp $<$<BOOL:${cuda_found}>:faulty_engine/fault.cu>)
target_link_libraries(faulty-engine PRIVATE minima_process)

add_library(old-driver MODULE old_driver/driver.cpp)
add_library(old-cublas MODULE old_driver/cublas.cpp)
target_link_libraries(old-cublas PRIVATE fmt::fmt)

# Only to be compiled and linted; scripts/sanitize links them to libFuzzer.
add_library(fuzz-targets OBJECT fuzz/chromaprint.cpp fuzz/graph.cpp fuzz/map.cpp)
target_link_libraries(fuzz-targets PRIVATE minima_core)
