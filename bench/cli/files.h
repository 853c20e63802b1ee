/* Keeps an output from overwriting an input or another output, under whatever names they go. */
#ifndef B3SOLVER_BENCH_FILES_H
#define B3SOLVER_BENCH_FILES_H

#include "settings.h"

/* Prints its own failure. */
bool bench_check_files(const bench_settings *settings);

#endif
