#include <stdlib.h>
#define KNOB(name) (getenv(#name) ? (uint32_t)atoi(getenv(#name)) : (uint32_t)(name))
