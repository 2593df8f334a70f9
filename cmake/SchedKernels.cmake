# sched_add_kernels(<name> <source.mlir> [TARGET <target>] [FLAGS <flag>...])
#
# Compiles the source to lib<name>.so when the project is built. Whatever links
# <name> can include "lib<name>.h".
function(sched_add_kernels name source)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" TARGET FLAGS)
  list(TRANSFORM ARG_TARGET PREPEND --target=)
  get_filename_component(source "${source}" ABSOLUTE)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/lib${name})
  add_custom_command(OUTPUT ${stem}.so ${stem}.h
    COMMAND Sched::sched-compile ${source} ${ARG_TARGET} ${ARG_FLAGS} -o ${stem}.so
    DEPENDS ${source} $<TARGET_FILE:Sched::sched-compile>
    VERBATIM)
  add_custom_target(${name}-compile DEPENDS ${stem}.so ${stem}.h)

  add_library(${name} SHARED IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${stem}.so IMPORTED_NO_SONAME ON)
  target_include_directories(${name} INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} INTERFACE Sched::Abi)
  add_dependencies(${name} ${name}-compile)
endfunction()
