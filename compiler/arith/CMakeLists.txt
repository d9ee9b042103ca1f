atomc_library(arith USES support target)
add_subdirectory(${PROJECT_SOURCE_DIR}/schedules/curves/named ${PROJECT_BINARY_DIR}/curves)
