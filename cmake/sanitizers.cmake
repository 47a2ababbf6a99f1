# Programs for scripts/sanitize, built only on request. The sources that they name are compiled again, for this machine's
# instruction set alone, which takes half the time. The rest is linked as it is.
get_target_property(core_sources minima_core SOURCES)
get_target_property(engine_sources minima_engine SOURCES)
get_target_property(process_sources minima_process SOURCES)

function(add_sanitized name flags)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_compile_options(${name} PRIVATE ${flags} -g1 -w -march=native -DHWY_COMPILE_ONLY_STATIC)
  target_link_options(${name} PRIVATE ${flags})
  target_link_libraries(${name} PRIVATE minima_engine)
  compile_by_folder(${name})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# The SIMD loops start no threads and share nothing.
set(threaded_sources ${core_sources})
list(FILTER threaded_sources EXCLUDE REGEX "/(tiles|diagonals|direct|survivors|simd|sums)\\.cpp$")
add_sanitized(minima-engine-tsan "-O1;-fsanitize=thread" ${threaded_sources} ${engine_sources} ${process_sources})

# A bytea lies at any address, and Highway's unaligned load of one lane is a plain one.
add_sanitized(unit-tests-asan "-Og;-fsanitize=address,undefined;-fno-sanitize=alignment;-fno-sanitize-recover=all"
  ${core_sources})
target_link_libraries(unit-tests-asan PRIVATE unit_tests)
