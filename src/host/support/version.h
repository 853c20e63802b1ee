#ifndef B3SOLVER_SUPPORT_VERSION_H
#define B3SOLVER_SUPPORT_VERSION_H

#include <b3solver/b3solver.h>

#define JOIN_VERSION(major, minor, patch) #major "." #minor "." #patch
#define EXPAND_VERSION(major, minor, patch) JOIN_VERSION(major, minor, patch)
#define B3SOLVER_VERSION_TEXT                                                                      \
    EXPAND_VERSION(B3SOLVER_VERSION_MAJOR, B3SOLVER_VERSION_MINOR, B3SOLVER_VERSION_PATCH)

#endif
