/* Every kernel of a solve. */
#ifndef B3SOLVER_PIPELINE_H
#define B3SOLVER_PIPELINE_H

#include "cache/matching.h"
#include "exchange/begin.h"
#include "exchange/convert.h"
#include "exchange/finish.h"
#include "exchange/load.h"
#include "exchange/store.h"
#include "schedule/batch.h"
#include "schedule/keys.h"
#include "schedule/link.h"
#include "sweep/held_islands.h"
#include "trees/plant.h"

#endif
