# Helpers for the parts of Sched that build on MLIR.

include(TableGen)
include(AddLLVM)
include(AddMLIR)

# Headers, flags and libraries that every MLIR-based target shares.
add_library(SchedMLIR INTERFACE)
target_include_directories(SchedMLIR INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(SchedMLIR SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/include ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_link_libraries(SchedMLIR INTERFACE MLIR LLVM)
target_compile_features(SchedMLIR INTERFACE cxx_std_20)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(SchedMLIR INTERFACE -fno-rtti)
endif()

# Parsing MLIR's headers is nine tenths of a file's compile time.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(SchedPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(SchedPrecompiled PRIVATE SchedMLIR)
target_precompile_headers(SchedPrecompiled PRIVATE
  ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)

add_custom_target(sched-headers)

# sched_tablegen(<file.td> <output> <mlir-tblgen flags>...)
function(sched_tablegen source output)
  set(LLVM_TARGET_DEFINITIONS ${source})
  tablegen(MLIR ${output} ${ARGN}
    EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  file(RELATIVE_PATH path ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/${output})
  string(MAKE_C_IDENTIFIER ${path} target)
  add_custom_target(${target} DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${output})
  add_dependencies(sched-headers ${target})
endfunction()

# sched_tablegen_dialect(<name>) reads <name>Base.td and <name>Ops.td.
function(sched_tablegen_dialect name)
  foreach(part "Base;Dialect;dialect" "Base;Enums;enum" "Base;Types;typedef" "Ops;Ops;op")
    list(POP_FRONT part source output kind)
    sched_tablegen(${name}${source}.td ${name}${output}.h.inc -gen-${kind}-decls)
    sched_tablegen(${name}${source}.td ${name}${output}.cpp.inc -gen-${kind}-defs)
  endforeach()
endfunction()

# add_sched_library(<name> <sources>... [LINK <libraries>...])
function(add_sched_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC SchedMLIR ${ARG_LINK})
  target_precompile_headers(${name} REUSE_FROM SchedPrecompiled)
  add_dependencies(${name} sched-headers)
endfunction()

# add_sched_tool(<name> <sources>... [LINK <libraries>...])
function(add_sched_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE SchedMLIR ${ARG_LINK})
  add_dependencies(${name} sched-headers)
endfunction()
