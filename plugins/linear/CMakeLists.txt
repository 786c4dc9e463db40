find_path(LIBLINEAR_INCLUDE_DIR linear.h PATH_SUFFIXES liblinear)
find_library(LIBLINEAR_LIBRARY linear)
if(NOT LIBLINEAR_INCLUDE_DIR OR NOT LIBLINEAR_LIBRARY)
  message(STATUS "Leaving out the model \"linear\": LIBLINEAR was not found. "
                 "On Debian or Ubuntu, install liblinear-dev.")
  return()
endif()

gridtune_add_plugin(linear linear.c explain.c fit.c predict.c report.c store.c)
target_include_directories(plugin_linear SYSTEM PRIVATE "${LIBLINEAR_INCLUDE_DIR}")
target_link_libraries(plugin_linear PRIVATE plugin_shapley "${LIBLINEAR_LIBRARY}")
