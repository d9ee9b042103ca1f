atomc_gtest(audit_power power.cpp USES atomc_check)

if(TARGET atomc_avr_machine AND TARGET PkgConfig::UNICORN)
  atomc_gtest(audit_tables tables.cpp exact.cpp comparison.cpp encodings.cpp references.cpp
              USES atomc_check atomc_avr_machine PkgConfig::UNICORN)
endif()
