#include "program.hpp"

int main(int argc, char** argv) { return convoy::detail::runProgram(argc, argv); }
