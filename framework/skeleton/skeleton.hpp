#pragma once

#include <convoy/table.hpp>

CONVOY_TABLE(SkeletonHits, (int, channel), (float, energy, .unit = "GeV"));
