# CPack reads this before it packs anything.
if(CPACK_RECKON_LEFT_OUT)
    message(FATAL_ERROR "A package must hold every collector, and these were left out: ${CPACK_RECKON_LEFT_OUT}")
endif()
