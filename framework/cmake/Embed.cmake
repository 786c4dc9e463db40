# gridtune_embed(HEADER NAME FILE [NAME FILE...]) writes a header that defines each NAME as a C
# string with the text of its FILE.
function(gridtune_embed header)
  while(ARGN)
    list(POP_FRONT ARGN name path)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    string(APPEND text "static const char ${name}[] = {${bytes}0};\n")
  endwhile()
  file(CONFIGURE OUTPUT "${header}" CONTENT "${text}")
endfunction()
