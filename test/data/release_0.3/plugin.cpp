/// The modules for the CPU alone. This plugin's identity does not depend on CUDA's headers.
#include "modules.hpp"
