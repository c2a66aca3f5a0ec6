# It takes all of the card's memory, from other tests too.
set_tests_properties(Memory.AnotherUserTakingMostOfTheCardChangesNoResult_cuda PROPERTIES RUN_SERIAL ON)
# Each opening of a card holds up the driver for about a second.
set_tests_properties(Exit.AHundredProcessesStartAndStopCleanly_cuda PROPERTIES RUN_SERIAL ON)
