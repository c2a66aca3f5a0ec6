# It takes all of the card's memory, from other tests too.
set_tests_properties(Memory.AnotherUserTakingMostOfTheCardChangesNoResult_cuda PROPERTIES RUN_SERIAL ON)
