# Tests of the installed package. ci/areas/c.sh builds and runs them.
cmake_minimum_required(VERSION 4.4)
project(driftflake_tests C CXX)

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
find_package(driftflake 0.1 REQUIRED)
find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

add_executable(tests calls.cpp handles.cpp sequences.cpp toolbox.cpp values.cpp)
target_link_libraries(tests driftflake::driftflake GTest::gmock_main)
target_compile_definitions(tests PRIVATE
    PACKAGE_VERSION="${driftflake_VERSION}"
    VALUES_FILE="${PROJECT_SOURCE_DIR}/../../testdata/values.tsv")

add_executable(fork fork.c)
target_link_libraries(fork driftflake::static)

foreach(library driftflake static)
    add_executable(cancel-${library} cancel.c)
    target_link_libraries(cancel-${library} driftflake::${library} Threads::Threads)
endforeach()
