find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(PostgreSQL REQUIRED)  # the client library alone

add_library(minima_test_support STATIC support/commands.cpp support/data_sets.cpp support/session.cpp)
target_include_directories(minima_test_support PUBLIC .)
target_link_libraries(minima_test_support PUBLIC minima_engine PostgreSQL::PostgreSQL)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE minima_test_support GTest::gtest_main rapidcheck)

file(GLOB sources CONFIGURE_DEPENDS server/*.cpp)
add_executable(server-tests ${sources})
target_link_libraries(server-tests PRIVATE minima_test_support GTest::gtest_main)
