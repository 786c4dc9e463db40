find_path(LIBSVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm REQUIRED)
find_library(LIBSVM_LIBRARY svm REQUIRED)

gridtune_add_plugin(svm plugin.c problem.c train.c)
target_include_directories(plugin_svm SYSTEM PRIVATE "${LIBSVM_INCLUDE_DIR}")
target_link_libraries(plugin_svm PRIVATE plugin_machine "${LIBSVM_LIBRARY}")
