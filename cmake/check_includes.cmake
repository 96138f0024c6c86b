# Fails if a file of core/LAYER includes a header of a layer that is not in VISIBLE.
cmake_minimum_required(VERSION 3.28)

file(GLOB_RECURSE files "${CORE_DIR}/${LAYER}/*.cc" "${CORE_DIR}/${LAYER}/*.h")
foreach(file IN LISTS files)
  file(STRINGS "${file}" includes REGEX "^#include [\"<][^/]+/")
  foreach(include IN LISTS includes)
    string(REGEX REPLACE "^#include .([^/]+)/.*" "\\1" folder "${include}")
    if(IS_DIRECTORY "${CORE_DIR}/${folder}" AND NOT folder IN_LIST VISIBLE)
      list(JOIN VISIBLE ", " allowed)
      message(SEND_ERROR "${file}: ${include}\nThis layer may include only: ${allowed}.")
    endif()
  endforeach()
endforeach()
