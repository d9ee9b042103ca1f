atomc_library(audit USES support)

file(GLOB tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/targets/isa/*/semantics/*.cpp)
target_sources(atomc_audit PRIVATE ${tables})
