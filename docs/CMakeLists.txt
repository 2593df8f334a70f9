# The pages of reference/ are generated from ODS. Every build writes them to
# its own docs/reference, and the target `sched-docs` copies them here.
set(pages)

# add_page(<name> <file.td> <mlir-tblgen flags>...)
macro(add_page name source)
  set(LLVM_TARGET_DEFINITIONS ${PROJECT_SOURCE_DIR}/${source})
  tablegen(MLIR reference/${name}.md ${ARGN}
    EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  list(APPEND pages ${CMAKE_CURRENT_BINARY_DIR}/reference/${name}.md)
endmacro()

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/reference)
add_page(Dialect include/Dialect/Sched/SchedOps.td -gen-dialect-doc)
add_page(NDDMA include/Dialect/NDDMA/NDDMAOps.td -gen-dialect-doc)
add_page(TransformOps include/TransformOps/SchedTransformOps.td -gen-op-doc)
add_page(Passes docs/Passes.td -gen-pass-doc)

add_custom_target(sched-reference ALL DEPENDS ${pages})
add_custom_target(sched-docs
  COMMAND ${CMAKE_COMMAND} -E copy ${pages} ${CMAKE_CURRENT_SOURCE_DIR}/reference
  VERBATIM)
add_dependencies(sched-docs sched-reference)
