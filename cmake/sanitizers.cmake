# Programs for scripts/sanitize, built only on request. The sources that they name are compiled again, for this machine's
# instruction set alone, which takes half the time. The rest is linked as it is.
get_target_property(core_sources minima_core SOURCES)
get_target_property(engine_sources minima_engine SOURCES)
get_target_property(process_sources minima_process SOURCES)

function(sanitize name flags)
  target_compile_options(${name} PRIVATE ${flags} -g1 -w -march=native -DHWY_COMPILE_ONLY_STATIC)
  target_link_options(${name} PRIVATE ${flags})
  target_link_libraries(${name} PRIVATE minima_engine)
  compile_by_folder(${name})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF EXCLUDE_FROM_ALL ON)
endfunction()

# The SIMD loops start no threads and share nothing.
set(threaded_sources ${core_sources})
list(FILTER threaded_sources EXCLUDE REGEX "/(tiles|diagonals|direct|survivors|simd|sums)\\.cpp$")
add_executable(minima-engine-tsan ${threaded_sources} ${engine_sources} ${process_sources})
sanitize(minima-engine-tsan "-Og;-fsanitize=thread")

# A bytea lies at any address, and Highway's unaligned load of one lane is a plain one. The library's assertions check
# the bounds of spans, which ASan cannot do inside the blocks that palloc divides. UBSan's checks of null and of
# dynamic types are off to shorten the build. ASan still reports a read through a null or dangling pointer, but not a
# null reference that is never read, or a cast to the wrong class.
set(address -Og -fsanitize=address,undefined -fno-sanitize=alignment,null,vptr -fno-sanitize-recover=all
  -D_GLIBCXX_ASSERTIONS)
add_library(core-asan OBJECT ${core_sources})
sanitize(core-asan "${address}")

# With so little optimising, a quarter of the time would go to these headers.
foreach(target minima-engine-tsan core-asan)
  target_precompile_headers(${target} PRIVATE <algorithm> <cmath> <functional> <future> <map> <numeric> <fmt/format.h>
    <core/budget.hpp> <core/corpus.hpp> <core/output.hpp> <core/residents.hpp> <core/stepwise.hpp>)
endforeach()

add_executable(unit-tests-asan $<TARGET_OBJECTS:core-asan>)
sanitize(unit-tests-asan "${address}")
target_link_libraries(unit-tests-asan PRIVATE unit_tests)

# The Makefile names PostgreSQL's headers. The further flags are those that PGXS gives a module.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/pg/*.cpp)
add_library(module-asan MODULE ${sources} $<TARGET_OBJECTS:core-asan>)
sanitize(module-asan "${address};-fno-strict-aliasing;-fwrapv;-fvisibility=default")
target_include_directories(module-asan PRIVATE ${CMAKE_BINARY_DIR}/include/pg)
target_include_directories(module-asan SYSTEM PRIVATE ${MINIMA_SERVER_HEADERS})
