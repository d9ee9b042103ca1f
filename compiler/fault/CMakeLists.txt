atomc_library(fault USES trace emulator)
