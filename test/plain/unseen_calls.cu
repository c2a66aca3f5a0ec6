/// A plugin that links a library which has no wrappers.
#include "plain/cases.hpp"

namespace convoy::test {

const bool hasUnseenCases = addCases({
    {"unprepared", inLibrary(stepInUnpreparedLibrary)},
    {"unprepared_on_default_stream",
     [](const Call& c) { stepInUnpreparedLibrary(c.in, c.out, c.size, nullptr); }},
    {"random", [](const Call& c) { makeRandomCalls(c.in, c.out, c.size, c.number, c.stream); }},
});

}  // namespace convoy::test
