# With the package installed:  cmake -B build -DCMAKE_PREFIX_PATH=<the package's directory>
# Straight from git:           cmake -B build -DDRIFTFLAKE_GIT_URL=<the repository's URL>
cmake_minimum_required(VERSION 4.4)
project(example CXX)

if(DRIFTFLAKE_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(driftflake GIT_REPOSITORY ${DRIFTFLAKE_GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(driftflake)
else()
    find_package(driftflake 0.1 REQUIRED)
endif()
find_package(Threads REQUIRED)

add_executable(example main.cpp)
target_compile_features(example PRIVATE cxx_std_23)
target_link_libraries(example PRIVATE driftflake::driftflake Threads::Threads)
