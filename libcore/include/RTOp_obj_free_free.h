/* The obj_free of a type whose objects come from malloc. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_OBJ_FREE_FREE_H
#define COLLTOOL_RTOP_OBJ_FREE_FREE_H

#include <RTOp.h>

COLLTOOL_API int RTOp_obj_free_free(const struct RTOp_obj_type_vtbl_t* vtbl, const void* instance_data,
                                    void** obj);

#endif
