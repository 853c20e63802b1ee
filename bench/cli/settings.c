#include "settings.h"

#include "harness/console.h"
#include "harness/primitives.h"
#include "harness/workload.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_SECONDS 3u

static const bench_stack_kind stack_kinds[] = {
    {"tower", "N unit cubes, one on another, simulated for 10 s", 20, 10000},
    {"ratio", "a cube of mass N on one of mass 1, likewise", 100, 1000000000},
    {"pyramid", "N cubes along the base, one deep, likewise", 20, 1000},
    {NULL, NULL, 0, 0},
};

/* The flags that do not go straight into the settings. */
typedef struct requests {
    uint32_t size;
    int tuning;
    bool primitives, no_sort, global_batches, check;
    bool help, version, list_devices, list_scenes;
} requests;

const bench_stack_kind *bench_stack_kind_named(const char *name)
{
    for (const bench_stack_kind *kind = stack_kinds; kind->name != NULL; kind++) {
        if (strcmp(kind->name, name) == 0) {
            return kind;
        }
    }
    return NULL;
}

static void list_scenes(void)
{
    static const char line[] = "%-10s %8u  %s%s\n";
    printf("%-10s %8s  %s\n", "scene", "N", "contents");
    const b3solver_scene_kind *kind = NULL;
    for (uint32_t i = 0; (kind = b3solver_scene_kind_at(i)) != NULL; i++) {
        printf(line, kind->name, kind->default_size, kind->summary,
               kind->motion != SCENE_STILL ? " (moves)" : "");
    }
    for (const bench_stack_kind *stack = stack_kinds; stack->name != NULL; stack++) {
        printf(line, stack->name, stack->default_size, stack->summary, "");
    }
    printf(line, PRIMITIVES_CASE, PRIMITIVES_DEFAULT_COUNT,
           "sort, scan, search and fill of N items", "");
}

static void list_devices(void)
{
    static const char *const types[] = {"host", "cpu", "integrated gpu", "discrete gpu", "other"};
    b3solver_device_info info = B3SOLVER_DEVICE_INFO_INIT;
    uint32_t count = 0;
    b3solver_count_devices(&count);
    for (uint32_t i = 0; i < count; i++) {
        b3solver_status status = b3solver_describe_device(i, &info);
        if (status != B3SOLVER_OK) {
            printf("%-5u cannot be described (%s)\n", i, b3solver_status_name(status));
            continue;
        }
        printf("%-5u %s (%s, %u compute units, %.1f GiB; %s, driver %s)\n", i, info.name,
               types[info.type < B3SOLVER_DEVICE_OTHER ? info.type : B3SOLVER_DEVICE_OTHER],
               info.compute_units, (double)info.memory_bytes / (1 << 30), info.platform,
               info.driver);
    }
    puts("host  the plain C back end");
}

static void print_help(const bench_flag *flags)
{
    puts("Usage: b3solver-bench [OPTION]...\n"
         "Times b3solver on generated scenes, and measures how good its answers are.\n"
         "For example: b3solver-bench --scene bricks --size 53 --device gpu --json");
    bench_print_flags(flags);
    puts("\nExit status: 0 on success, 1 if a case failed, 2 for a wrong command line.");
}

static bool parse(int argc, char **argv, bench_settings *s, requests *asked)
{
    const bench_flag flags[] = {
        {FLAG_HEADING, .help = "What to run"},
        {FLAG_CASES, "--scene", "NAME[:SIZE],...", "scenes to run in turn (default bricks)",
         .target = &s->cases},
        {FLAG_COUNT, "--size", "N", "size of the scenes that name none", &asked->size, 1,
         UINT32_MAX},
        {FLAG_COUNT, "--seconds", "N", "step a moving scene for so long, and time every step",
         &s->seconds, 1, 3600},
        {FLAG_SWITCH, "--cold", NULL, "also time a start with nothing compiled (slow)",
         .target = &s->cold},
        {FLAG_SWITCH, "--primitives", NULL, "time the sort, scan, search and fill",
         .target = &asked->primitives},
        {FLAG_TEXT, "--replay", "FILE", "time a capture and check its result",
         .target = &s->replay_path},
        {FLAG_COUNT, "--seed", "N", "seed of what is random in a scene (default 1)", &s->seed, 0,
         UINT32_MAX},
        {FLAG_COUNT, "--shuffle", "N", "seed of the manifolds' order (default 1; 0 for none)",
         &s->shuffle_seed, 0, UINT32_MAX},
        {FLAG_HEADING, .help = "Where"},
        {FLAG_TEXT, "--device", "gpu|cpu|host|INDEX|NAME",
         "default: $B3SOLVER_DEVICE, or else the best there is", .target = &s->options.device},
        {FLAG_CHOICE, "--tuning", "auto|gpu|cpu", "shape of the kernels (default auto)",
         .target = &asked->tuning},
        {FLAG_COUNT, "--threads", "N", "of the host back end (default: one a core)",
         &s->options.thread_count, 1, B3SOLVER_MAX_THREADS},
        {FLAG_COUNT, "--group-size", "N", "largest work-group to launch",
         &s->options.max_group_size, 1, 65536},
        {FLAG_HEADING, .help = "How to solve"},
        {FLAG_CHOICE, "--api", "bullet3|native",
         "entry point (default bullet3, where it can serve)", .target = &s->api},
        {FLAG_CHOICE, "--memory", "device|staging|malloc", "where the arrays lie (default device)",
         .target = &s->memory},
        {FLAG_COUNT, "--capacity", "N", "pass counts, in native arrays with N times the room",
         &s->capacity, 1, 16},
        {FLAG_COUNT, "--substeps", "N", "least substeps of the native API (default 4)",
         &s->substeps, 1, B3SOLVER_MAX_SUBSTEPS},
        {FLAG_COUNT, "--max-substeps", "N", "most substeps of the native API (default 128)",
         &s->max_substeps, 1, B3SOLVER_MAX_SUBSTEPS},
        {FLAG_COUNT, "--iterations", "N", "iterations a substep (default 1; 4 with one substep)",
         &s->iterations, 1, B3SOLVER_MAX_ITERATIONS},
        {FLAG_COUNT, "--warm-steps", "N", "native steps before the one timed (default 8)",
         &s->warm_steps, 0, 1000000},
        {FLAG_LENGTH, "--cell-size", "METRES", "side of a cell (default 0: from the data)",
         .target = &s->cell_size},
        {FLAG_SWITCH, "--global-batches", NULL, "batch in one level, without cells",
         .target = &asked->global_batches},
        {FLAG_SWITCH, "--no-sort", NULL, "skip the determinism sort", .target = &asked->no_sort},
        {FLAG_SWITCH, "--check", NULL, "compare each stage with its host version (slow)",
         .target = &asked->check},
        {FLAG_HEADING, .help = "Output"},
        {FLAG_COUNT, "--repeats", "N", "timed runs (default: those that fit 0.3 s, 7 or more)",
         &s->repeats, 1, 1000000},
        {FLAG_SWITCH, "--json", NULL, "print one JSON object a case, each on one line",
         .target = &s->json},
        {FLAG_SWITCH, "--kernels", NULL, "add the time of each kernel", .target = &s->kernels},
        {FLAG_TEXT, "--trace", "FILE", "write a Chrome trace, for Perfetto",
         .target = &s->trace_path},
        {FLAG_TEXT, "--capture", "FILE", "save the solve, for --replay",
         .target = &s->capture_path},
        {FLAG_SWITCH, "--list-devices", NULL, "list the devices", .target = &asked->list_devices},
        {FLAG_SWITCH, "--list-scenes", NULL, "list the scenes", .target = &asked->list_scenes},
        {FLAG_SWITCH, "--version", NULL, "print the version", .target = &asked->version},
        {FLAG_SWITCH, "--help", NULL, "print this", .target = &asked->help},
        {0},
    };
    if (!bench_parse_flags(flags, argc, argv)) {
        return false;
    }
    s->answered = true;
    if (asked->help) {
        print_help(flags);
    } else if (asked->version) {
        printf("b3solver-bench %s\n", b3solver_version());
    } else if (asked->list_devices) {
        list_devices();
    } else if (asked->list_scenes) {
        list_scenes();
    } else {
        s->answered = false;
    }
    return true;
}

uint32_t bench_seconds_of(const bench_settings *settings, const bench_case *item)
{
    const b3solver_scene_kind *scene = b3solver_scene_kind_named(item->name);
    bool moves = scene != NULL && scene->motion == SCENE_MOVES;
    return settings->seconds == 0 && moves ? DEFAULT_SECONDS : settings->seconds;
}

static bool check_moving(const bench_settings *s, const b3solver_scene_kind *scene,
                         const char *name)
{
    if (scene == NULL || scene->motion == SCENE_STILL) {
        return bench_fail("--seconds takes a scene that moves, not %s; see --list-scenes", name);
    }
    const char *flag = s->capture_path != NULL ? "--capture"
                       : s->trace_path != NULL ? "--trace"
                       : s->kernels            ? "--kernels"
                       : s->capacity > 0       ? "--capacity"
                       : s->cold               ? "--cold"
                                               : NULL;
    return flag == NULL || bench_fail("%s is for one solve, and %s moves", flag, name);
}

static bool check_case(const bench_settings *s, bench_case *item, uint32_t size)
{
    const b3solver_scene_kind *scene = b3solver_scene_kind_named(item->name);
    const bench_stack_kind *stack = bench_stack_kind_named(item->name);
    if (scene == NULL && stack == NULL && strcmp(item->name, PRIMITIVES_CASE) != 0) {
        return bench_fail("unknown scene '%s'; see --list-scenes", item->name);
    }
    if (s->api == API_BULLET3 && (stack != NULL || (scene != NULL && scene->native_only))) {
        return bench_fail("%s needs the native API, not --api bullet3", item->name);
    }
    if (bench_seconds_of(s, item) > 0 && !check_moving(s, scene, item->name)) {
        return false;
    }
    if (s->cold && (scene == NULL || s->cases.count > 1)) {
        return bench_fail("--cold takes one scene, and neither a stack nor the primitives");
    }
    if (scene != NULL) {
        return bench_choose_size(item, size, scene->default_size, scene->max_size);
    }
    if (s->capture_path != NULL || s->trace_path != NULL) {
        return bench_fail("%s cannot be captured or traced", item->name);
    }
    return stack != NULL
               ? bench_choose_size(item, size, stack->default_size, stack->max_size)
               : bench_choose_size(item, size, PRIMITIVES_DEFAULT_COUNT, PRIMITIVES_MAX_COUNT);
}

static bool check_cases(bench_settings *s, const requests *asked)
{
    if (s->cases.count == 0 && !bench_add_cases(&s->cases, "bricks")) {
        return false;
    }
    if (s->max_substeps != 0 && s->max_substeps < bench_params(s).substeps) {
        return bench_fail("--max-substeps %u is below --substeps, which is %u", s->max_substeps,
                          bench_params(s).substeps);
    }
    if (s->substeps > 1 || s->max_substeps > 1 || s->capacity > 0) {
        if (s->api == API_BULLET3) {
            return s->capacity > 0
                       ? bench_fail("--capacity needs --api native")
                       : bench_fail("--api bullet3 takes one step: %s needs --api native",
                                    s->substeps > 1 ? "--substeps" : "--max-substeps");
        }
        s->api = API_NATIVE;
    }
    if (s->capture_path != NULL && s->cases.count > 1) {
        return bench_fail("--capture takes one scene, not %u", s->cases.count);
    }
    bool ok = true;
    for (uint32_t i = 0; ok && i < s->cases.count; i++) {
        ok = check_case(s, &s->cases.items[i], asked->size);
    }
    return ok;
}

static bool check_replay(const bench_settings *s, const requests *asked)
{
    if (s->cases.count > 0 || asked->size != 0 || s->capture_path != NULL || s->api != NOT_CHOSEN ||
        s->flags != 0 || s->substeps != 0 || s->max_substeps != 0 || s->iterations != 0 ||
        s->cell_size != 0.0f || s->capacity != 0 || s->seconds != 0) {
        return bench_fail("--replay takes its problem and its parameters from the file alone");
    }
    if (s->cold) {
        return bench_fail("--cold takes a scene, not --replay");
    }
    return s->memory != MEMORY_STAGING || bench_fail("--replay takes --memory device or malloc");
}

bool bench_read_settings(int argc, char **argv, bench_settings *settings)
{
    *settings = (bench_settings){.options = B3SOLVER_OPTIONS_INIT,
                                 .api = NOT_CHOSEN,
                                 .memory = NOT_CHOSEN,
                                 .seed = 1,
                                 .shuffle_seed = 1,
                                 .warm_steps = 8};
    requests asked = {0};
    if (!parse(argc, argv, settings, &asked) ||
        (asked.primitives && !bench_add_cases(&settings->cases, PRIMITIVES_CASE))) {
        return false;
    }
    if (settings->answered) {
        return true;
    }
    settings->options.tuning = (uint32_t)asked.tuning;
    settings->flags = (asked.no_sort ? B3SOLVER_FLAG_NO_SORT : 0) |
                      (asked.global_batches ? B3SOLVER_FLAG_GLOBAL_BATCHES : 0) |
                      (asked.check ? B3SOLVER_FLAG_CHECK : 0);
    return settings->replay_path != NULL ? check_replay(settings, &asked)
                                         : check_cases(settings, &asked);
}

b3solver_params bench_params(const bench_settings *settings)
{
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    params.flags = settings->flags;
    params.substeps = settings->substeps != 0 ? settings->substeps : params.substeps;
    params.max_substeps = settings->max_substeps;
    params.iterations = settings->iterations;
    params.cell_size = settings->cell_size;
    return params;
}
