atomc_gtest(stress verdicts.cpp methods.cpp ../property/schedule_sources.cpp
            USES atomc_sema atomc_verify)
target_compile_definitions(stress PRIVATE ATOMC_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
target_include_directories(stress PRIVATE ${PROJECT_SOURCE_DIR})
