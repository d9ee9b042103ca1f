atomc_library(target USES support)

# Each folder under targets/ adds its description and its kernel generator to this library.
add_subdirectory(${PROJECT_SOURCE_DIR}/targets ${PROJECT_BINARY_DIR}/targets)
target_include_directories(atomc_target PRIVATE ${PROJECT_SOURCE_DIR})
