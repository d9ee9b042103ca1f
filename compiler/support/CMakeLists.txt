atomc_library(support)
target_include_directories(atomc_support SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(atomc_support PUBLIC LLVM PkgConfig::GMP)
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS ATOMC_VERSION="${PROJECT_VERSION}")
