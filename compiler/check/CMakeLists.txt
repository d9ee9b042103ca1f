atomc_library(check USES support)

file(GLOB tables CONFIGURE_DEPENDS flow/*.cpp ../machine/*.cpp ${PROJECT_SOURCE_DIR}/targets/isa/*/semantics/*.cpp)
target_sources(atomc_check PRIVATE ${tables})
