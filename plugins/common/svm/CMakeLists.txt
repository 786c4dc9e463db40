if(NOT TARGET plugin_kernel)
  return()
endif()

add_library(plugin_svm_common STATIC calibration.c classes.c coupling.c explain.c held_out.c
            platt.c predict.c saved.c schema.c sharpness.c text.c)
target_link_libraries(plugin_svm_common PUBLIC plugin_kernel plugin_shapley)
