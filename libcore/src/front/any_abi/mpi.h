/* Stands in for mpi.h where one build of the public functions serves every ABI. A handle is an int or a
 * pointer, and travels in one register either way, so it can be passed on unseen. */
#pragma once

#include <stdint.h>

typedef struct any_handle *MPI_Comm, *MPI_Datatype, *MPI_Group, *MPI_Info, *MPI_Op, *MPI_Request;
typedef int64_t MPI_Count;
typedef intptr_t MPI_Aint;
typedef void MPI_User_function(void*, void*, int*, MPI_Datatype*);

#define MPI_SUCCESS 0

/* Only for the C++ headers to compile. Nothing here may call MPI, or the link fails. */
#define MPI_MAX_ERROR_STRING 512
int MPI_Error_string(int code, char* text, int* length);
