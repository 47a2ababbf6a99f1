find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(cuda_found)
  file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu)
endif()
add_executable(minima-bench EXCLUDE_FROM_ALL ${sources} ${cuda_sources})
target_link_libraries(minima-bench PRIVATE minima_test_support benchmark::benchmark)
