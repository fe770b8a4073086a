#pragma once

#include <stdint.h>

/* An address on the fake GPU is one in host memory with this bit, which no valid address has. */
#define DEVICE_BIT ((uintptr_t)1 << 52)
