add_library(SchedPlugin MODULE SchedPlugin.cpp)
target_link_libraries(SchedPlugin PRIVATE SchedPipelines)
set_target_properties(SchedPlugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY})
