atomc_library(syntax USES ir PRIVATE atomc_grammar)
