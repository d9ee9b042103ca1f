atomc_library(emulator USES machine simulator_client)
