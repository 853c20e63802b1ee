/* Command lines, parsed and described from one table. */
#ifndef B3SOLVER_BENCH_FLAGS_H
#define B3SOLVER_BENCH_FLAGS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BENCH_MAX_CASES 256u

typedef struct bench_case {
    char name[32];
    uint32_t size; /* 0 until it is chosen */
} bench_case;

typedef struct bench_cases {
    uint32_t count;
    bench_case items[BENCH_MAX_CASES];
} bench_cases;

typedef enum flag_type {
    FLAG_HEADING, /* only a line of the help */
    FLAG_SWITCH,  /* bool */
    FLAG_TEXT,    /* const char * */
    FLAG_COUNT,   /* uint32_t, from `min` to `max` */
    FLAG_LENGTH,  /* float, finite and not negative */
    FLAG_CHOICE,  /* int: the place of the word in `value`, which lists them as "a|b" */
    FLAG_CASES    /* bench_cases; appends NAME[:SIZE][,...] */
} flag_type;

typedef struct bench_flag {
    flag_type type;
    const char *name;
    const char *value; /* as the help shows it */
    const char *help;
    void *target;
    uint32_t min, max;
} bench_flag;

/* `flags` ends with an entry that has no help. A value follows its flag, or an equals sign. */
bool bench_parse_flags(const bench_flag *flags, int argc, char **argv);
void bench_print_flags(const bench_flag *flags);

bool bench_add_cases(bench_cases *cases, const char *list);

/* Gives a case that has no size the common one, or if that is 0 its default, and checks it. */
bool bench_choose_size(bench_case *item, uint32_t common, uint32_t default_size, uint32_t max_size);

#ifdef __cplusplus
}
#endif

#endif
