atomc_library(emit USES lower analysis verify eval curves)
target_include_directories(atomc_emit PRIVATE ${PROJECT_SOURCE_DIR})
