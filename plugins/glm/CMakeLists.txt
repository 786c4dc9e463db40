pkg_check_modules(SLEEF IMPORTED_TARGET sleef)
if(NOT SLEEF_FOUND)
  message(STATUS "Leaving out the models \"glm\" and \"lm\": SLEEF was not found. "
                 "On Debian or Ubuntu, install libsleef-dev.")
  return()
endif()

add_library(glm_core STATIC
  cholesky.c dense.c design.c fit.c history.c krylov.c lasso.c likelihood.c loss.c model.c orthant.c
  path.c problem.c quadratic.c ridge.c schema.c sparse.c summary.c wide.c)
target_link_libraries(glm_core PUBLIC plugin_common PRIVATE PkgConfig::SLEEF)
gridtune_add_vector_sources(glm_core routines SOURCES routines.c DEFINITIONS REAL_BYTES=8)

foreach(model glm lm)
  gridtune_add_plugin(${model} ${model}.c)
  target_link_libraries(plugin_${model} PRIVATE glm_core)
endforeach()
