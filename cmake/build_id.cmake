# A script: writes OUTPUT, the definition of ipc::build_id(), from TOOLCHAIN and the contents of SOURCES.
set(digests "${TOOLCHAIN}")
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 id "${digests}")
file(WRITE ${OUTPUT} "#include \"core/ipc/build.hpp\"
std::string_view minima::ipc::build_id() { return \"build-${id}\"; }
")
