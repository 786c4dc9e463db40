cmake_minimum_required(VERSION 3.22)
project(gridtune VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Fast parameter tuning for models that load as plugins")

option(GRIDTUNE_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(GRIDTUNE_INSTALL_ALL "Install the programs, headers and docs beside the library and models"
       ${PROJECT_IS_TOP_LEVEL})
option(GRIDTUNE_WERROR "Treat warnings as errors" OFF)
option(GRIDTUNE_SANITIZE "Build with ASan and UBSan" OFF)
option(GRIDTUNE_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)

include(framework/cmake/Settings.cmake)

add_subdirectory(framework)
add_subdirectory(plugins)
include(framework/cmake/Package.cmake)
if(GRIDTUNE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
