if(NOT TARGET plugin_kernel)
  return()
endif()

find_path(LIBSVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm)
find_library(LIBSVM_LIBRARY svm)
if(NOT LIBSVM_INCLUDE_DIR OR NOT LIBSVM_LIBRARY)
  message(STATUS "The model svm is left out: install libsvm-dev")
  return()
endif()

gridtune_add_plugin(svm matrix.c plugin.c problem.c solve.c train.c)
target_include_directories(plugin_svm SYSTEM PRIVATE "${LIBSVM_INCLUDE_DIR}")
target_link_libraries(plugin_svm PRIVATE plugin_svm_common "${LIBSVM_LIBRARY}")
