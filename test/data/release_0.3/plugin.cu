/// The modules for every device.
#include "modules.hpp"
