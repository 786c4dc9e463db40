pkg_check_modules(SLEEF IMPORTED_TARGET sleef)
if(NOT SLEEF_FOUND)
  message(STATUS "Leaving out the models \"glm\" and \"lm\": SLEEF was not found. "
                 "On Debian or Ubuntu, install libsleef-dev.")
  return()
endif()

add_library(glm_core STATIC
  explain.c fit.c model.c schema.c summary.c
  design/dense.c design/design.c design/sparse.c
  solvers/lanczos.c solvers/lasso.c solvers/lbfgs.c solvers/objective.c solvers/owlqn.c
  solvers/path.c solvers/problem.c solvers/quadratic.c solvers/ridge.c solvers/row_space.c
  solvers/sample.c solvers/unpenalised.c)
target_link_libraries(glm_core PUBLIC plugin_algebra plugin_shapley PRIVATE PkgConfig::SLEEF)
gridtune_add_vector_sources(glm_core family SOURCES family.c DEFINITIONS REAL_BYTES=8)

foreach(model glm lm)
  gridtune_add_plugin(${model} ${model}.c)
  target_link_libraries(plugin_${model} PRIVATE glm_core)
endforeach()
target_sources(plugin_glm PRIVATE suggest.c)
