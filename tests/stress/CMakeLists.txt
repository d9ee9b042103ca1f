atomc_gtest(stress verdicts.cpp methods.cpp USES atomc_schedule_sources atomc_verify)
target_include_directories(stress PRIVATE ${PROJECT_SOURCE_DIR})
