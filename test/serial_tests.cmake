# It takes all of the GPU's memory, from other tests too.
set_tests_properties(Memory.AnotherUserTakingMostOfTheGpuChangesNoResult_cuda PROPERTIES RUN_SERIAL ON)
# Each opening of a GPU holds up the driver for about a second.
set_tests_properties(Exit.AHundredProcessesStartAndStopCleanly_cuda PROPERTIES RUN_SERIAL ON)
# It allows 10 s, of which the driver takes 4 on an idle GPU and more on a shared one.
set_tests_properties(Failure.ADeviceFaultPrintsACommandThatNamesModuleAndEvent_cuda PROPERTIES RUN_SERIAL ON)
# A process that starts beside another with the same libraries can have up to 10 MB less resident.
foreach(name IN LISTS test_columnar_TESTS)
  if(name MATCHES "MemoryIsFlatAtTenTimesTheInput")
    set_tests_properties("${name}" PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()
# It builds Convoy on two cores.
set_tests_properties(Package.FetchContentBuildsAPluginAndTheProgramWithoutNvcc PROPERTIES PROCESSORS 2 TIMEOUT 600)
