atomc_library(audit USES support)

file(GLOB tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/targets/*/audit/*.cpp)
target_sources(atomc_audit PRIVATE ${tables})
target_include_directories(atomc_audit PUBLIC ${PROJECT_SOURCE_DIR})
