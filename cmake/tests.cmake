# Each folder of tests/core with *_test.cc files is one program: readers/art gives readers_art_test.
# Every other source there is support, which any test may use.
set(TESTS_DIR "${PROJECT_SOURCE_DIR}/tests/core")
add_link_options(-fuse-ld=lld)
if(NOT APPLE)
  add_link_options(-Wl,--gc-sections -Wl,--build-id)
endif()

# Tests see all headers, but link only the layers they name, so that one folder builds quickly.
add_library(test_options INTERFACE)
target_include_directories(test_options INTERFACE "${CORE_DIR}" "${PROJECT_SOURCE_DIR}")
target_include_directories(test_options SYSTEM INTERFACE "${GENERATED_DIR}")
target_link_libraries(test_options INTERFACE googletest abseil re2 protobuf zlib zstd
                      xz utfcpp libdwarf opencsd)
# Tests run in the checkout. A relative path lets checkouts share their objects.
target_compile_definitions(test_options INTERFACE
  TRACEMILL_FIXTURES_DIR="tests/fixtures"
  TRACEMILL_OPENCSD_DIR="${opencsd_SOURCE}")
add_dependencies(test_options protos)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${TESTS_DIR}/*.cc")
set(tests ${sources})
list(FILTER tests INCLUDE REGEX "_test\\.cc$")
list(FILTER sources EXCLUDE REGEX "_test\\.cc$")

add_library(test_support STATIC ${sources} base.checked)
set_target_properties(test_support PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(test_support PUBLIC test_options)
use_precompiled_header(test_support "${TRACEMILL_TESTS_PCH}")

function(add_test_folder folder)
  file(RELATIVE_PATH name "${TESTS_DIR}" "${folder}")
  string(REGEX MATCH "^[^/]+" layers "${name}")
  string(MAKE_C_IDENTIFIER "${name}_test" target)
  file(GLOB files "${folder}/*.cc" "${folder}/*.h")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(file IN LISTS files)
    file(STRINGS "${file}" includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"([^/]*).*" "\\1")
    list(APPEND layers ${includes})
  endforeach()
  list(JOIN LAYERS "|" any_layer)
  list(FILTER layers INCLUDE REGEX "^(${any_layer})$")
  list(REMOVE_DUPLICATES layers)

  list(FILTER files INCLUDE REGEX "_test\\.cc$")
  add_executable(${target} ${files})
  target_link_libraries(${target} PRIVATE test_support ${layers})
  use_precompiled_header(${target} "${TRACEMILL_TESTS_PCH}")
  add_test(NAME ${name} COMMAND ${target} --gtest_brief=1 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endfunction()

enable_testing()
list(TRANSFORM tests REPLACE "/[^/]+$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  add_test_folder("${folder}")
endforeach()

file(GLOB_RECURSE fuzz_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/fuzz/*.cc")
add_executable(fuzzer ${fuzz_sources})
target_link_libraries(fuzzer PRIVATE test_options convert)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
use_precompiled_header(fuzzer "${TRACEMILL_CORE_PCH}")
