#include "flags.h"

#include "console.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 26

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

static bool parse_count(const char *text, size_t length, uint32_t min, uint32_t max,
                        uint32_t *count)
{
    if (length == 0 || strspn(text, "0123456789") != length) {
        return false;
    }
    unsigned long long value = strtoull(text, NULL, 10);
    *count = (uint32_t)value;
    return value >= min && value <= max;
}

static bool parse_length(const char *text, float *length)
{
    char *end = NULL;
    *length = strtof(text, &end);
    return end != text && *end == '\0' && isfinite(*length) && *length >= 0.0f;
}

static bool parse_choice(const char *text, const char *choices, int *choice)
{
    for (*choice = 0;; ++*choice) {
        size_t length = strcspn(choices, "|");
        if (is_word(choices, length, text)) {
            return true;
        }
        if (choices[length] == '\0') {
            return false;
        }
        choices += length + 1;
    }
}

static bool add_case(bench_cases *cases, const char *text, size_t length)
{
    if (cases->count == BENCH_MAX_CASES) {
        return bench_fail("one run takes at most %u scenes", BENCH_MAX_CASES);
    }
    bench_case *item = &cases->items[cases->count++];
    size_t name_length = strcspn(text, ":,");
    snprintf(item->name, sizeof item->name, "%.*s", (int)name_length, text);
    item->size = 0;
    if (name_length == length ||
        parse_count(text + name_length + 1, length - name_length - 1, 1, UINT32_MAX, &item->size)) {
        return true;
    }
    return bench_fail("the size in '%.*s' is not a whole number from 1", (int)length, text);
}

bool bench_add_cases(bench_cases *cases, const char *list)
{
    for (;;) {
        size_t length = strcspn(list, ",");
        if (!add_case(cases, list, length)) {
            return false;
        }
        if (list[length] == '\0') {
            return true;
        }
        list += length + 1;
    }
}

bool bench_choose_size(bench_case *item, uint32_t common, uint32_t default_size, uint32_t max_size)
{
    if (item->size == 0) {
        item->size = common != 0 ? common : default_size;
    }
    return item->size <= max_size ||
           bench_fail("the size of %s is at most %u, not %u", item->name, max_size, item->size);
}

static bool store(const bench_flag *flag, const char *value)
{
    switch (flag->type) {
    case FLAG_COUNT:
        return parse_count(value, strlen(value), flag->min, flag->max, flag->target) ||
               bench_fail("%s takes a whole number from %u to %u, not '%s'", flag->name, flag->min,
                          flag->max, value);
    case FLAG_LENGTH:
        return parse_length(value, flag->target) ||
               bench_fail("%s takes a length of 0 or more, not '%s'", flag->name, value);
    case FLAG_CHOICE:
        return parse_choice(value, flag->value, flag->target) ||
               bench_fail("%s takes %s, not '%s'", flag->name, flag->value, value);
    case FLAG_CASES:
        return bench_add_cases(flag->target, value);
    default:
        *(const char **)flag->target = value;
        return true;
    }
}

static const bench_flag *find_flag(const bench_flag *flags, const char *text, size_t length)
{
    for (; flags->help != NULL; flags++) {
        if (flags->type != FLAG_HEADING && is_word(text, length, flags->name)) {
            return flags;
        }
    }
    return NULL;
}

bool bench_parse_flags(const bench_flag *flags, int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const char *argument = strcmp(argv[i], "-h") == 0 ? "--help" : argv[i];
        size_t length = strcspn(argument, "=");
        const char *value = argument[length] == '=' ? argument + length + 1 : NULL;
        const bench_flag *flag = find_flag(flags, argument, length);
        if (flag == NULL) {
            return bench_fail("unknown option '%s'; see --help", argument);
        }
        if (flag->type == FLAG_SWITCH) {
            if (value != NULL) {
                return bench_fail("%s takes no value", flag->name);
            }
            *(bool *)flag->target = true;
            continue;
        }
        if (value == NULL && i + 1 < argc && strncmp(argv[i + 1], "--", 2) != 0) {
            value = argv[++i];
        }
        if (value == NULL || *value == '\0') {
            return bench_fail("%s needs a value: %s", flag->name, flag->value);
        }
        if (!store(flag, value)) {
            return false;
        }
    }
    return true;
}

void bench_print_flags(const bench_flag *flags)
{
    for (; flags->help != NULL; flags++) {
        if (flags->type == FLAG_HEADING) {
            printf("\n%s:\n", flags->help);
            continue;
        }
        int width = printf("  %s %s", flags->name, flags->value != NULL ? flags->value : "");
        if (width >= HELP_COLUMN) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - width, "", flags->help);
    }
}
