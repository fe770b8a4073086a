#pragma once

#include "functions.h"

/* Where this call of an exported function should go. It also shortens the way of later calls. */
void* target_for_caller(struct function* function, const void* return_address);
