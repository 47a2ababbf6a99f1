# The client talks SQL alone, and shares no code with the server's side.
find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(pqxx REQUIRED IMPORTED_TARGET libpqxx libpq)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(hdf5 REQUIRED IMPORTED_TARGET hdf5)
pkg_check_modules(yajl REQUIRED IMPORTED_TARGET yajl)
# Debian links to the library from a folder of its own, which would become a search path of the program.
find_library(hdf5_link hdf5 HINTS ${hdf5_LIBRARY_DIRS} REQUIRED)
file(REAL_PATH ${hdf5_link} hdf5_file)
set_target_properties(PkgConfig::hdf5 PROPERTIES INTERFACE_LINK_LIBRARIES ${hdf5_file})
find_library(csv_library csv REQUIRED)

link_headers(cli src/cli)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(minima ${sources})
target_include_directories(minima PRIVATE ${CMAKE_BINARY_DIR}/include/cli)
target_link_libraries(minima PRIVATE CLI11::CLI11 fmt::fmt PNG::PNG PkgConfig::pqxx PkgConfig::zip ZLIB::ZLIB
  PkgConfig::hdf5 PkgConfig::yajl ${csv_library} Threads::Threads)
set_target_properties(minima PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
compile_by_folder(minima)

# libpqxx 7 is built as C++17, and in C++20 its headers ask for symbols that it then lacks.
if(pqxx_libpqxx_VERSION VERSION_LESS 8)
  set_target_properties(minima PROPERTIES CXX_STANDARD 17)
endif()
# Parsing the options takes no time, and optimising it half a minute.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS MINIMA_VERSION="${PROJECT_VERSION}")
