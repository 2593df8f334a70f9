# The runtime and sched-run once more, for AArch64, if its C libraries are installed.
set(cross --target=aarch64-linux-gnu)
foreach(file IN ITEMS libgcc.a libc.so libm.so.6 libstdc++.a)
  execute_process(COMMAND ${SCHED_CLANG} ${cross} -print-file-name=${file}
    OUTPUT_VARIABLE path_of_${file} OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT path_of_${file} MATCHES "aarch64" OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang"
      OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    return()
  endif()
endforeach()

set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/aarch64)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/aarch64)
file(MAKE_DIRECTORY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY})
file(CREATE_LINK ${path_of_libgcc.a} ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libSchedBuiltins.a SYMBOLIC)
foreach(file IN ITEMS libc.so libm.so.6)
  file(CREATE_LINK ${path_of_${file}} ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/${file} SYMBOLIC)
endforeach()

# Gives `target` the sources and flags of `original`, and its file name.
function(build_like target original)
  get_target_property(directory ${original} SOURCE_DIR)
  get_target_property(sources ${original} SOURCES)
  list(TRANSFORM sources PREPEND ${directory}/)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:${original},INCLUDE_DIRECTORIES>)
  target_compile_options(${target} PRIVATE ${cross} $<TARGET_PROPERTY:${original},COMPILE_OPTIONS>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${original})
endfunction()

foreach(library IN ITEMS SchedRuntime SchedLoader)
  add_library(${library}AArch64 STATIC)
  build_like(${library}AArch64 ${library})
endforeach()
add_executable(sched-run-aarch64)
build_like(sched-run-aarch64 sched-run)
target_link_libraries(sched-run-aarch64 PRIVATE SchedLoaderAArch64 SchedRuntimeAArch64)
target_link_options(sched-run-aarch64 PRIVATE ${cross} -fuse-ld=lld)
