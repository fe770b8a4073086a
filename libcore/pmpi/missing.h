/* The preload exports functions that an older MPI lacks. */
#pragma once

/* A program that probes for such a function by a weak reference would find ours. This sets those references
 * to null, as they would be without the preload. The process must have its MPI. */
void withdraw_missing_functions(void);
