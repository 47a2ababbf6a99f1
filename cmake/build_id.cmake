# A script: writes OUTPUT, the definitions of core/ipc/build.hpp, from VERSION, TOOLCHAIN and the contents of SOURCES.
set(digests "${VERSION} ${TOOLCHAIN}")
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 id "${digests}")
file(WRITE ${OUTPUT} "#include \"core/ipc/build.hpp\"
std::string_view minima::ipc::build_id() { return \"build-${id}\"; }
std::string_view minima::ipc::version() { return \"${VERSION}\"; }
")
