find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
atomc_library(curves USES algebra PRIVATE OpenSSL::Crypto)
add_subdirectory(${PROJECT_SOURCE_DIR}/schedules/curves/named ${PROJECT_BINARY_DIR}/curves)
add_subdirectory(formulas)
