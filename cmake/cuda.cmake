# Enables CUDA if a toolkit that speaks C++20 is installed, and sets cuda_found.
set(cuda_found OFF)
if(NOT MINIMA_CUDA)
  return()
endif()

find_program(MINIMA_NVCC nvcc PATHS /usr/local/cuda/bin)
if(MINIMA_NVCC)
  execute_process(COMMAND ${MINIMA_NVCC} --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "release ([0-9.]+)" _ "${banner}")
endif()
if(NOT MINIMA_NVCC OR CMAKE_MATCH_1 VERSION_LESS 12)
  message(STATUS "No nvcc of CUDA 12 or later: building for the CPU alone")
  return()
endif()

if(MINIMA_CUDA_ARCHS)
  list(TRANSFORM MINIMA_CUDA_ARCHS APPEND -real OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
else()
  # Machine code runs on the later cards of its major version, so the first of each is enough.
  execute_process(COMMAND ${MINIMA_NVCC} --list-gpu-code OUTPUT_VARIABLE codes COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" archs "${codes}")
  list(FILTER archs INCLUDE REGEX "^(75|[89]0|[0-9][0-9]0)$")
  list(SORT archs COMPARE NATURAL)
  list(GET archs -1 newest)
  list(TRANSFORM archs APPEND -real)
  set(CMAKE_CUDA_ARCHITECTURES ${archs} ${newest}-virtual)
endif()

set(CMAKE_CUDA_COMPILER ${MINIMA_NVCC})
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)  # the engine then starts on a machine without a toolkit or a driver
enable_language(CUDA)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake 3.25.1 does not know the flag
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
# Relaxed constexpr lets kernels call the constexpr functions of src/core.
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--fmad=false;-lineinfo;-Xcompiler=-Wno-subobject-linkage>")
set(cuda_found ON)
