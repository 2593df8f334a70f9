add_subdirectory(Dialect)
add_subdirectory(Target)
add_subdirectory(Transforms)
add_subdirectory(Pipelines)
