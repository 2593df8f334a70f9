add_subdirectory(Target)
add_subdirectory(Pipelines)
