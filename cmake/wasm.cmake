# Links wasm/ into tracemill.wasm, and tracemill.js, an ES module whose default export starts it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/wasm/*.cc")
add_executable(tracemill ${sources})
target_include_directories(tracemill PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(tracemill PRIVATE convert embind)
use_core_header(tracemill)

target_link_options(tracemill PRIVATE
  --no-entry
  -sMODULARIZE
  -sEXPORT_ES6
  # The host brings the compiled module, so one loader with no Node code serves every host.
  -sENVIRONMENT=web,worker
  -sINCOMING_MODULE_JS_API=instantiateWasm,print,printErr
  -sFILESYSTEM=0
  -sALLOW_MEMORY_GROWTH
  -sMAXIMUM_MEMORY=4GB
  # With the stack first, an overflow traps instead of overwriting the data.
  -sSTACK_SIZE=4MB
  -Wl,--stack-first
  # No eval, which the page's content security policy forbids.
  -sDYNAMIC_EXECUTION=0
  -sEMBIND_AOT
  --emit-tsd=tracemill.d.ts)

if(TRACEMILL_FLAVOUR STREQUAL "quick")
  # Below -O2 the link skips wasm-opt. The objects are optimized all the same.
  target_link_options(tracemill PRIVATE -O1 -sASSERTIONS=0 --profiling-funcs)
else()
  # The linker optimizes across our objects without -flto, which would only have Emscripten build
  # its system libraries a second time.
  target_link_options(tracemill PRIVATE -O3 -Wl,--lto-O3)
  # An engine optimizes a function whole, and only between its calls. Merged into their one caller,
  # hot loops wait long for that.
  target_link_options(tracemill PRIVATE
    -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=40)
endif()
