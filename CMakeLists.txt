# Everything but the PostgreSQL module, which the Makefile builds through PGXS.
cmake_minimum_required(VERSION 3.25)
file(STRINGS pg_minima.control version REGEX "^default_version")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(pg_minima VERSION ${version} LANGUAGES CXX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pg_minima.control)

option(MINIMA_CUDA "Build the GPU kernels if nvcc is found" ON)
option(MINIMA_CLIENT "Build the command-line client" ON)
option(MINIMA_TESTS "Build the tests and the benchmark" OFF)
option(MINIMA_WERROR "Treat compiler warnings as errors" OFF)
set(MINIMA_CUDA_ARCHS "" CACHE STRING "GPU architectures, such as 90; empty for all from 75 on, and PTX")
set(MINIMA_SERVER_HEADERS "" CACHE PATH "The folder of postgres.h, for the module that scripts/sanitize builds")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${MINIMA_WERROR})
# Results must have the same bits everywhere, so no compiler may fuse a multiplication with an addition.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wconversion;-Wshadow;-ffp-contract=off>")
# These change no result, and let loops with square roots and comparisons become SIMD code.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math>")
# In a folder's files, which are compiled as one, g++ takes every coroutine for a header's.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)

include(cmake/cuda.cmake)
include(cmake/unity.cmake)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

# A layer sees its own headers and those of the layers it links, through a folder that holds a link to nothing else.
# So an include that points the wrong way does not compile.
function(link_headers name folder)
  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/include/${name})
  file(CREATE_LINK ${CMAKE_SOURCE_DIR}/${folder} ${CMAKE_BINARY_DIR}/include/${name}/${name} SYMBOLIC)
endfunction()

function(add_layer name folder)
  link_headers(${name} ${folder})
  add_library(minima_${name} STATIC ${ARGN})
  target_include_directories(minima_${name} PUBLIC ${CMAKE_BINARY_DIR}/include/${name})
  compile_by_folder(minima_${name})
endfunction()

link_headers(pg src/pg)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/core/* src/engine/* kernels/*)
add_custom_command(OUTPUT build_id.cpp DEPENDS ${sources} VERBATIM COMMAND ${CMAKE_COMMAND}
  "-DSOURCES=${sources}" -DOUTPUT=build_id.cpp -DVERSION=${PROJECT_VERSION}
  "-DTOOLCHAIN=${CMAKE_CXX_COMPILER_VERSION} ${cuda_found} ${CMAKE_CUDA_COMPILER_VERSION} ${MINIMA_CUDA_ARCHS}"
  -P ${CMAKE_SOURCE_DIR}/cmake/build_id.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/core/*.cpp)
add_layer(core src/core ${sources} build_id.cpp)
target_link_libraries(minima_core PUBLIC fmt::fmt hwy::hwy tsl::robin_map)
# The SIMD code keeps vectors in arrays, which vectors without a fixed size do not allow. SSSE3 would
# serve only processors from before SSE4, which get the scalar code.
target_compile_definitions(minima_core PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)>")
# Highway 1.0 builds for AVX-512 with vector popcount only on request.
target_compile_definitions(minima_core PUBLIC HWY_WANT_AVX3_DL)

if(cuda_found)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS kernels/*.cu)
  join_by_folder(sources)
  # Of the workloads only the photons use float32, and they need not agree to the bit.
  set_source_files_properties(${CMAKE_BINARY_DIR}/unity/workloads.cu PROPERTIES
    COMPILE_OPTIONS "--prec-div=false;--prec-sqrt=false;--ftz=true")
  # The instructions of this folder exist on compute capability 9.0 alone, and no other card loads it.
  list(FILTER sources EXCLUDE REGEX "/hopper.cu$")
  add_library(minima_hopper OBJECT ${CMAKE_BINARY_DIR}/unity/hopper.cu)
  set_target_properties(minima_hopper PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(minima_hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a)
  target_include_directories(minima_hopper PRIVATE ${CMAKE_BINARY_DIR}/include/kernels)
  target_link_libraries(minima_hopper PRIVATE minima_core)
  target_compile_definitions(minima_hopper PRIVATE MINIMA_CUDA=1)
  list(APPEND sources $<TARGET_OBJECTS:minima_hopper>)
else()
  set(sources kernels/no_cuda.cpp)
endif()
add_layer(kernels kernels ${sources})
target_link_libraries(minima_kernels PUBLIC minima_core ${CMAKE_DL_LIBS})
target_compile_definitions(minima_kernels PUBLIC MINIMA_CUDA=$<BOOL:${cuda_found}>)

file(GLOB sources CONFIGURE_DEPENDS src/engine/*.cpp src/engine/roads/*.cpp)
add_layer(engine src/engine ${sources})
target_link_libraries(minima_engine PUBLIC minima_kernels TBB::tbb ${METIS_LIBRARY})
# A test links another table of operations in its place.
set_source_files_properties(src/engine/operations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(minima_process OBJECT src/engine/process/allocation.cpp src/engine/process/main.cpp)
target_link_libraries(minima_process PUBLIC minima_engine)
add_executable(minima-engine)
target_link_libraries(minima-engine PRIVATE minima_process)

if(MINIMA_CLIENT)
  add_subdirectory(src/cli)
endif()

if(MINIMA_TESTS)
  add_subdirectory(test)
  add_subdirectory(bench)
  include(cmake/sanitizers.cmake)
endif()
