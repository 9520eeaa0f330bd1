# Builds the C and C++ package with cargo. It is laid out whole in the build directory, so that
# FetchContent and an installed copy define their targets with the same file.
cmake_minimum_required(VERSION 4.4)

file(STRINGS Cargo.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(driftflake VERSION ${version} LANGUAGES C
    DESCRIPTION "Fast 64-bit, time-ordered IDs that never repeat")

set(DRIFTFLAKE_RUST_TARGET "" CACHE STRING "The Rust target to cross-compile for")
set(DRIFTFLAKE_PREBUILT_DIR "" CACHE PATH "Where cargo has already put the libraries")

if(CMAKE_CROSSCOMPILING AND NOT DRIFTFLAKE_RUST_TARGET AND NOT DRIFTFLAKE_PREBUILT_DIR)
    message(FATAL_ERROR "To cross-compile driftflake, set DRIFTFLAKE_RUST_TARGET")
endif()

if(DRIFTFLAKE_PREBUILT_DIR)
    set(built ${DRIFTFLAKE_PREBUILT_DIR})
    set(compile "")
else()
    find_program(DRIFTFLAKE_CARGO cargo HINTS $ENV{HOME}/.cargo/bin REQUIRED)
    set(target_dir ${PROJECT_BINARY_DIR}/cargo)
    if(DEFINED ENV{CARGO_TARGET_DIR})
        get_filename_component(target_dir "$ENV{CARGO_TARGET_DIR}" ABSOLUTE)
    endif()
    set(built ${target_dir}/${DRIFTFLAKE_RUST_TARGET}/release)
    set(compile COMMAND ${DRIFTFLAKE_CARGO} build --release --locked -p driftflake-c
        --target-dir ${target_dir})
    if(DRIFTFLAKE_RUST_TARGET)
        list(APPEND compile --target ${DRIFTFLAKE_RUST_TARGET})
    endif()
endif()

set(package ${PROJECT_BINARY_DIR}/package)
include(ffi-c/cmake/libraries.cmake)

file(GLOB sources Cargo.* core/Cargo.toml runtime/Cargo.toml ffi-c/Cargo.toml ffi-c/build.rs)
file(GLOB_RECURSE modules core/src/*.rs runtime/src/*.rs ffi-c/src/*.rs)
add_custom_command(OUTPUT ${libraries} ${compile} ${arrange}
    DEPENDS ${sources} ${modules}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Building the driftflake libraries" VERBATIM USES_TERMINAL JOB_SERVER_AWARE TRUE)
add_custom_target(driftflake_libraries ALL DEPENDS ${libraries})

foreach(header driftflake.h driftflake.hpp)
    configure_file(include/${header} ${package}/include/${header} COPYONLY)
endforeach()
file(COPY LICENSE-APACHE LICENSE-MIT DESTINATION ${package}/share/licenses/driftflake)
configure_file(ffi-c/cmake/driftflake.pc.in ${package}/lib/pkgconfig/driftflake.pc @ONLY)
set(config ${package}/lib/cmake/driftflake/driftflake-config)
configure_file(ffi-c/cmake/driftflake-config.cmake.in ${config}.cmake @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${config}-version.cmake COMPATIBILITY SameMajorVersion)

include(${config}.cmake)
foreach(target driftflake::driftflake driftflake::static)
    if(TARGET ${target})
        set_target_properties(${target} PROPERTIES IMPORTED_GLOBAL TRUE)
        add_dependencies(${target} driftflake_libraries)
    endif()
endforeach()

install(DIRECTORY ${package}/ DESTINATION . USE_SOURCE_PERMISSIONS)
