# Configured by `npm run build` and `npm test`, which first set up the compilers and libraries and
# describe them in setup.cmake. Sources are found by their folder: a new file needs no line here.
cmake_minimum_required(VERSION 3.28)
project(tracemill LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_USE_RESPONSE_FILE_FOR_INCLUDES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

include(cmake/layers.cmake)
include("${CMAKE_BINARY_DIR}/setup.cmake")
include(cmake/protos.cmake)

add_compile_options(${TRACEMILL_COMPILE_FLAGS} -Wall -Wextra -Werror
                    -Wno-missing-field-initializers)
add_link_options(${TRACEMILL_LINK_FLAGS})

add_layer(base LIBRARIES abseil re2 protobuf zlib zstd utfcpp)
add_layer(containers ON base LIBRARIES xz)
add_layer(model ON base)
add_layer(symbols ON containers model LIBRARIES libdwarf llvm_demangle rust_demangle)
add_layer(readers ON symbols LIBRARIES opencsd)
add_layer(writers ON symbols)
add_layer(views ON writers)
add_layer(convert ON readers writers views)

if(EMSCRIPTEN)
  include(cmake/wasm.cmake)
else()
  include(cmake/tests.cmake)
endif()
