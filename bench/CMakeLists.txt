find_package(benchmark REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(cuda_found)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS *.cu)
endif()
add_executable(minima-bench EXCLUDE_FROM_ALL ${sources} ${cuda_sources})
target_include_directories(minima-bench PRIVATE .)
target_link_libraries(minima-bench PRIVATE minima_test_support benchmark::benchmark)
compile_by_folder(minima-bench)
target_compile_definitions(minima-bench PRIVATE MINIMA_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  MINIMA_TOOLKIT="$<IF:$<BOOL:${cuda_found}>,CUDA ${CMAKE_CUDA_COMPILER_VERSION},none>")
