atomc_library(arith USES support target)
add_subdirectory(${PROJECT_SOURCE_DIR}/curves ${PROJECT_BINARY_DIR}/curves)
