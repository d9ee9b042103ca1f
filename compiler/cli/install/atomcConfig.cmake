# find_package(atomc): the program as atomc::atomc, and atomc_add_schedule.
include("${CMAKE_CURRENT_LIST_DIR}/atomcTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/atomcSchedule.cmake")
