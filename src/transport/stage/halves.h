/* A tile's picture to half floats and back, in the processor's own instructions. */
#pragma once

#include "base/math/isa.h"
#include "transport/kernels/kernels.h"

typedef float PackHalves(const float *values, Half *planes);
DECLARE_PER_ISA(PackHalves, pack_halves);

typedef void UnpackHalves(const Half *planes, const Rgb *scale, float *values);
DECLARE_PER_ISA(UnpackHalves, unpack_halves);
