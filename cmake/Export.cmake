# Finds the targets that other projects may use, and names them as the
# installed package does: SchedPipelines is Sched::Pipelines, and sched-opt is
# Sched::sched-opt.

# Appends to `list` the libraries and programs that are defined under `directory`.
function(sched_find_targets list directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL UTILITY)
      list(APPEND ${list} ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    sched_find_targets(${list} ${child})
  endforeach()
  return(PROPAGATE ${list})
endfunction()

# Using the tools takes no MLIR package; linking the libraries does.
set(sched_tools)
sched_find_targets(sched_tools ${PROJECT_SOURCE_DIR}/runtime)
sched_find_targets(sched_tools ${PROJECT_SOURCE_DIR}/tools)
set(sched_libraries SchedMLIR)
sched_find_targets(sched_libraries ${PROJECT_SOURCE_DIR}/lib)

foreach(target IN LISTS sched_tools sched_libraries)
  string(REGEX REPLACE ^Sched "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(Sched::${name} ALIAS ${target})
  else()
    add_library(Sched::${name} ALIAS ${target})
  endif()
endforeach()
