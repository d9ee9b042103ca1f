atomc_gtest(audit_queue_model queue_model.cpp USES atomc_check)
atomc_gtest(audit_power power.cpp USES atomc_check)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  atomc_gtest(audit_x86_rules x86_rules.cpp USES atomc_check)
endif()

if(TARGET atomc_avr_machine AND TARGET PkgConfig::UNICORN)
  atomc_gtest(audit_tables tables.cpp exact.cpp comparison.cpp encodings.cpp references.cpp
              USES atomc_check atomc_avr_machine PkgConfig::UNICORN)
endif()
