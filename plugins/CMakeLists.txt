include(../framework/cmake/Plugins.cmake)

add_library(plugin_common STATIC common/early_stopping.c common/isa.c
                                 ../framework/base/radix_sort.c)
target_include_directories(plugin_common PUBLIC . ../include ../framework)
target_link_libraries(plugin_common PUBLIC m)

# Shared code first, then each model. A model whose library is missing leaves itself out.
file(GLOB shared CONFIGURE_DEPENDS common/*/CMakeLists.txt)
file(GLOB models CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(script IN LISTS shared models)
  cmake_path(GET script PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
