# Turns core/LAYER/x.proto into "LAYER/x.pb.h", and a source file that add_layer compiles.
file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE "${CORE_DIR}" "${CORE_DIR}/*.proto")
foreach(proto IN LISTS protos)
  string(REGEX MATCH "^[^/]+" layer "${proto}")
  string(REGEX REPLACE "proto$" "pb" stem "${GENERATED_DIR}/${proto}")
  add_custom_command(
    OUTPUT "${stem}.cc" "${stem}.h"
    COMMAND "${TRACEMILL_PROTOC}" "--cpp_out=lite:${GENERATED_DIR}" "${proto}"
    WORKING_DIRECTORY "${CORE_DIR}"
    DEPENDS "${CORE_DIR}/${proto}"
    VERBATIM)
  list(APPEND ${layer}_PROTO_SOURCES "${stem}.cc")
  list(APPEND proto_headers "${stem}.h")
endforeach()
add_custom_target(protos DEPENDS ${proto_headers})
