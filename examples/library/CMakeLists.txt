cmake_minimum_required(VERSION 3.16)
project(gridtune_examples LANGUAGES C)

if(NOT TARGET gridtune::gridtune)
  find_package(gridtune REQUIRED)
endif()
find_package(Threads REQUIRED)

foreach(name search arrays grid cancel own_model threads)
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE gridtune::gridtune Threads::Threads)
endforeach()
