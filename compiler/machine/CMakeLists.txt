atomc_library(machine USES support target)

file(GLOB descriptions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/targets/isa/*/semantics/*.cpp)
target_sources(atomc_machine PRIVATE ${descriptions})
