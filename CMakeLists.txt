cmake_minimum_required(VERSION 3.25)
project(qtab VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Tabular reinforcement learning, judged against the exact optimum")

option(QTAB_BUILD_COMMAND "Build the qtab command" ${PROJECT_IS_TOP_LEVEL})
option(QTAB_BUILD_TESTS "Build the C++ tests" OFF)
option(QTAB_BUILD_FUZZERS "Build the libFuzzer targets (Clang only)" OFF)
option(QTAB_BUILD_PYTHON "Build the Python module" OFF)
option(QTAB_INSTALL "Install the library and the command" ${PROJECT_IS_TOP_LEVEL})
option(QTAB_LINK_FMT "Link fmt instead of compiling its headers, for quicker rebuilds" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# GCC 12 sees overflows that are not there in fmt and in std::string.
add_compile_options(-Wall -Wextra "$<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow;-Wno-restrict>")

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/sources.cmake)

add_library(qtab STATIC)
add_library(qtab::qtab ALIAS qtab)
target_compile_features(qtab PUBLIC cxx_std_20)
# Public, because the learner is inlined into users' code, and a fused multiply-add changes its bits.
target_compile_options(qtab PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
                            PRIVATE -fno-math-errno)
target_include_directories(qtab PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(qtab PUBLIC Threads::Threads PRIVATE $<BUILD_INTERFACE:qtab_dependencies>)
foreach(layer model worlds exact rules algorithms backends run offline diagnose sweep io view)
  qtab_add_folder(qtab src/${layer})
endforeach()
qtab_embed(qtab web/report.html kPageHtml)
qtab_embed(qtab web/report.css kPageStyle)
qtab_embed(qtab web/report.js kPageScript)
qtab_embed(qtab web/picture.css kPictureStyle)
# Each of these compiles the same templates for another instruction set, so each stands alone.
file(GLOB targets src/backends/simd/targets/*.cpp)
set_source_files_properties(${targets} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# With a check on every emulated lane, this file takes many minutes to compile. The sanitizers see
# the same templates in the other targets.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(src/backends/simd/targets/portable.cpp
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()

if(QTAB_BUILD_COMMAND)
  add_executable(qtab_command)
  qtab_add_folder(qtab_command cli)
  qtab_embed(qtab_command cli/demos.toml demos_toml)
  # The demos are read with toml++, which must be set up as the library sets it up.
  target_include_directories(qtab_command PRIVATE src)
  set_target_properties(qtab_command PROPERTIES OUTPUT_NAME qtab)
  target_compile_definitions(qtab_command PRIVATE QTAB_VERSION="${PROJECT_VERSION}")
  # The command only reads flags and calls the library, so it gains nothing from optimisation.
  target_compile_options(qtab_command PRIVATE -O1)
  target_link_libraries(qtab_command PRIVATE qtab qtab_dependencies)
endif()

if(QTAB_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(QTAB_INSTALL)
  include(cmake/install.cmake)
endif()

if(QTAB_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(QTAB_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
