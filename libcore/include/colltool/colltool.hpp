// colltool for C++20, header-only: the collectives of <colltool/colltool.h>, for which see colltool-cxx(3),
// and the operators of <RTOp.h>, for which see colltool-rtop(3).
#ifndef COLLTOOL_COLLTOOL_HPP
#define COLLTOOL_COLLTOOL_HPP

#if __cplusplus < 202002L
#error "<colltool/colltool.hpp> needs C++20; compile with -std=c++20, or include <colltool/colltool.h>"
#endif

#include <colltool/cxx/collectives.hpp>
#include <colltool/rtop/library.hpp>
#include <colltool/rtop/step.hpp>

#endif
