set(CORE_DIR "${PROJECT_SOURCE_DIR}/core")
set(GENERATED_DIR "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${GENERATED_DIR}")

# Declares a library that set-up has built in the cache.
function(import_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;ARCHIVE" "INCLUDES;NEEDS")
  add_library(${name} STATIC IMPORTED)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION "${arg_ARCHIVE}")
  target_include_directories(${name} INTERFACE ${arg_INCLUDES})
  target_link_libraries(${name} INTERFACE ${arg_NEEDS})
  set(${name}_SOURCE "${arg_SOURCE}" PARENT_SCOPE)
endfunction()

function(use_precompiled_header target header)
  target_compile_options(${target} PRIVATE "SHELL:-include-pch \"${header}\"")
endfunction()

# In the release build, only a source that catches an exception gets code to run destructors for one.
# The one exception that crosses other sources is std::bad_alloc, after which the instance is dropped.
function(use_core_header target)
  if(NOT TRACEMILL_FLAVOUR STREQUAL "release")
    use_precompiled_header(${target} "${TRACEMILL_CORE_PCH}")
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  foreach(source IN LISTS sources)
    file(STRINGS "${source}" handlers REGEX "catch \\(")
    if(NOT handlers)
      set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS
                                  "-fignore-exceptions;-include-pch;${TRACEMILL_CORE_PCH}")
    endif()
  endforeach()
endfunction()

# Makes core/NAME a library that may include only itself and the layers that it stands ON.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ON;LIBRARIES")
  set(visible ${name})
  foreach(lower IN LISTS arg_ON)
    list(APPEND visible ${${lower}_VISIBLE})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set(${name}_VISIBLE ${visible} PARENT_SCOPE)
  set(LAYERS ${LAYERS} ${name} PARENT_SCOPE)

  set(folder "${CORE_DIR}/${name}")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/*.cc" "${folder}/*.h")
  set(check "${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake")
  add_custom_command(
    OUTPUT ${name}.checked
    COMMAND "${CMAKE_COMMAND}" "-DCORE_DIR=${CORE_DIR}" -DLAYER=${name} "-DVISIBLE=${visible}"
            -P "${check}"
    COMMAND "${CMAKE_COMMAND}" -E touch ${name}.checked
    DEPENDS ${files} "${check}"
    COMMENT "Checking the includes of core/${name}"
    VERBATIM)

  add_library(${name} STATIC ${files} ${name}.checked)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${name} PUBLIC "${CORE_DIR}")
  target_include_directories(${name} SYSTEM PUBLIC "${GENERATED_DIR}")
  target_link_libraries(${name} PUBLIC ${arg_ON} ${arg_LIBRARIES})
  use_core_header(${name})
  add_dependencies(${name} protos)
  if(${name}_PROTO_SOURCES)
    target_sources(${name} PRIVATE ${${name}_PROTO_SOURCES})
    set_source_files_properties(${${name}_PROTO_SOURCES} PROPERTIES COMPILE_OPTIONS -w)
  endif()
endfunction()
