add_library(atomc_kernel_cases STATIC kernel_cases.cpp operands.cpp)
target_include_directories(atomc_kernel_cases PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(atomc_kernel_cases PUBLIC atomc_arithmetic)

add_library(atomc_shared_library STATIC shared_library.cpp)
target_include_directories(atomc_shared_library PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(atomc_shared_library PUBLIC atomc_support ${CMAKE_DL_LIBS})
