/* A simulation that stays on the device: grains pour from a hopper.
 *
 * The kernels of grains.cl find the contacts and count them. The solver reads that count, keeps the
 * forces in its cache and moves the bodies. Nothing is read back between frames. The bench lends
 * its command line and its buffer helpers. */
#include "grains_picture.h"
#include "harness/console.h"
#include "harness/flags.h"
#include "harness/opencl.h"
#include "harness/output.h"
#include "harness/station.h"
#include "harness/timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

extern const unsigned char grains_source[];

enum { CONTACTS_A_GRAIN = 8, FLOOR = 0, HOPPER = 1, MOST_FRAMES = 10000 };
#define RADIUS 0.01f /* of the largest */
#define MASS 0.01f
#define STEP 0.002f
#define GRAVITY 9.81f

typedef struct settings {
    const char *device, *folder;
    uint32_t grains, frames, every, max_substeps;
    bool help;
} settings;

/* The kernels' arguments come first, in their order. */
enum {
    BODIES,
    BUCKETS,
    NEXT,
    RADII,
    VELOCITIES,
    CONTACTS,
    COUNTS,
    SURFACES,
    STATUSES,
    IMPULSES,
    BUFFERS
};

typedef struct pour {
    b3solver *solver;
    cl_command_queue queue;
    cl_kernel sort, find;
    cl_mem buffers[BUFFERS];
    b3solver_params params;
    b3solver_device_problem problem;
    hopper shape;
    uint32_t count, capacity;
    b3solver_body *bodies;
    float *radii;
    b3solver_body_status *statuses;
} pour;

/* ---- Setting up ------------------------------------------------------------------------------ */

/* From 0 to 1, and evenly spread over i for an irrational `stride`. */
static float scattered(uint32_t i, double stride)
{
    return (float)fmod(i * stride, 1);
}

/* Layer by layer, each shifted against the last. */
static void fill_hopper(pour *p)
{
    float across = 2 * RADIUS * cbrtf((float)p->count), pitch = 2.02f * RADIUS;
    p->shape.mouth_radius = fmaxf(0.2f * across, 7 * RADIUS);
    p->shape.mouth_height = 0.7f * across + 4 * RADIUS;
    for (uint32_t i = 0, layer = 0; i < p->count; layer++) {
        float rise = pitch * (float)layer,
              room = p->shape.mouth_radius + rise / sqrtf(3) - 1.2f * RADIUS;
        int reach = (int)(room / pitch) + 1, side = 2 * reach + 1;
        p->shape.top_height = p->shape.mouth_height + rise + pitch;
        for (int k = 0; k < side * side && i < p->count; k++) {
            int column = k % side - reach, row = k / side - reach;
            float x = pitch * ((float)column + scattered(layer + 1, sqrt(2)));
            float z = pitch * ((float)row + scattered(layer + 1, sqrt(3)));
            if (hypotf(x, z) > room)
                continue;
            float radius = p->radii[i] = RADIUS * (1 - 0.2f * scattered(i, sqrt(5)));
            float m = 1 / MASS, turn = 2.5f * m / (radius * radius);
            p->bodies[i++] = (b3solver_body){
                {x, p->shape.mouth_height + rise, z}, {m, m, m}, {turn, turn, turn}};
        }
    }
}

static bool fill(const pour *p, int buffer, const void *pattern, size_t bytes, size_t count)
{
    return bench_opencl_ok(clEnqueueFillBuffer(p->queue, p->buffers[buffer], pattern, bytes, 0,
                                               count * bytes, 0, NULL, NULL),
                           "fill a buffer");
}

static bool create_buffers(pour *p)
{
    const size_t n = p->count, room = p->capacity;
    const struct {
        size_t bytes;
        const void *contents;
    } wanted[BUFFERS] = {[BODIES] = {n * sizeof(b3solver_body), p->bodies},
                         [BUCKETS] = {n * sizeof(uint32_t), NULL},
                         [NEXT] = {n * sizeof(uint32_t), NULL},
                         [RADII] = {n * sizeof(float), p->radii},
                         [VELOCITIES] = {n * sizeof(b3solver_motion), NULL},
                         [CONTACTS] = {room * sizeof(b3solver_contact), NULL},
                         [COUNTS] = {sizeof(b3solver_counts), NULL},
                         [SURFACES] = {room * sizeof(b3solver_surface), NULL},
                         [STATUSES] = {n * sizeof(b3solver_body_status), NULL},
                         [IMPULSES] = {room * sizeof(b3solver_impulse), NULL}};
    for (int i = 0; i < BUFFERS; i++) {
        p->buffers[i] = bench_create_buffer(p->queue, wanted[i].bytes, wanted[i].contents);
        if (p->buffers[i] == NULL)
            return false;
    }
    /* Real grains are not round, and without this a heap of balls spreads for ever. */
    const b3solver_surface rough = {.spin_friction = 0.1f * RADIUS,
                                    .rolling_friction = 0.3f * RADIUS};
    return fill(p, SURFACES, &rough, sizeof rough, room);
}

static bool create_kernel(const pour *p, cl_program program, const char *name, cl_uint arguments,
                          cl_kernel *kernel)
{
    cl_int error = CL_SUCCESS;
    *kernel = clCreateKernel(program, name, &error);
    for (cl_uint i = 0; i < arguments && error == CL_SUCCESS; i++)
        error = clSetKernelArg(*kernel, i, sizeof(cl_mem), &p->buffers[i]);
    return bench_opencl_ok(error, "create a kernel");
}

static bool create_kernels(pour *p)
{
    char options[512];
    snprintf(
        options, sizeof options,
        "-DGRAINS=%uu -DCAPACITY=%uu -DFLOOR=%d -DHOPPER=%d -DFRICTION=0.5f -DSTEP=%ef "
        "-DLARGEST_RADIUS=%ef -DLARGEST_GAP=%ef -DNEAR=%ef -DMOUTH_RADIUS=%ef -DMOUTH_HEIGHT=%ef",
        p->count, p->capacity, FLOOR, HOPPER, STEP, RADIUS, RADIUS, 0.05f * RADIUS,
        p->shape.mouth_radius, p->shape.mouth_height);
    const char *source = (const char *)grains_source;
    cl_int error = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithSource(bench_context_of(p->queue), 1, &source, NULL, &error);
    if (!bench_opencl_ok(error, "create a program"))
        return false;
    bool ok =
        bench_opencl_ok(clBuildProgram(program, 0, NULL, options, NULL, NULL), "build grains.cl") &&
        create_kernel(p, program, "sort_into_buckets", NEXT + 1, &p->sort) &&
        create_kernel(p, program, "find_contacts", COUNTS + 1, &p->find);
    clReleaseProgram(program);
    return ok;
}

static void describe_problem(pour *p, const settings *chosen)
{
    p->params = (b3solver_params)B3SOLVER_PARAMS_INIT;
    p->params.flags = B3SOLVER_FLAG_MOVE_BODIES;
    p->params.dt = STEP;
    p->params.gravity[1] = -GRAVITY;
    p->params.max_substeps = chosen->max_substeps;
    p->params.rest_speed = RADIUS / 2; /* the defaults suit bodies of a metre */
    p->params.rest_time = 30 * STEP;

    p->problem = (b3solver_device_problem)B3SOLVER_DEVICE_PROBLEM_INIT;
    p->problem.body_count = p->count;
    p->problem.contact_count = p->capacity;
    p->problem.counts = p->buffers[COUNTS];
    p->problem.bodies = p->buffers[BODIES];
    p->problem.velocities = p->buffers[VELOCITIES];
    p->problem.body_statuses = p->buffers[STATUSES];
    p->problem.contacts = p->buffers[CONTACTS];
    p->problem.surfaces = p->buffers[SURFACES];
}

static bool open_pour(pour *p, const bench_station *station, const settings *chosen)
{
    p->queue = station->queue;
    if (p->queue == NULL)
        return bench_fail("the grains need an OpenCL device, and this is the host back end");
    p->count = chosen->grains;
    p->capacity = CONTACTS_A_GRAIN * p->count;
    p->bodies = bench_allocate(p->count, sizeof *p->bodies);
    p->radii = bench_allocate(p->count, sizeof *p->radii);
    p->statuses = bench_allocate(p->count, sizeof *p->statuses);
    p->solver = bench_create_solver(station);
    if (!p->bodies || !p->radii || !p->statuses || !p->solver)
        return false;
    fill_hopper(p);
    if (!create_buffers(p) || !create_kernels(p))
        return false;
    describe_problem(p, chosen);
    return bench_solver_ok(p->solver, b3solver_enable_cache(p->solver, 1));
}

static void close_pour(pour *p)
{
    b3solver_destroy(p->solver);
    if (p->sort)
        clReleaseKernel(p->sort);
    if (p->find)
        clReleaseKernel(p->find);
    for (int i = 0; i < BUFFERS; i++)
        bench_release_buffer(p->buffers[i]);
    free(p->bodies);
    free(p->radii);
    free(p->statuses);
}

/* ---- A step, on an in-order queue. Neither half waits. --------------------------------------- */

static bool launch(const pour *p, cl_kernel kernel)
{
    size_t items = ((size_t)p->count + 127) / 128 * 128;
    return bench_opencl_ok(
        clEnqueueNDRangeKernel(p->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL),
        "launch a kernel");
}

static bool collide(const pour *p)
{
    const uint32_t none = UINT32_MAX;
    const b3solver_counts counts = {.body_count = p->count};
    return fill(p, BUCKETS, &none, sizeof none, p->count) &&
           fill(p, COUNTS, &counts, sizeof counts, 1) && launch(p, p->sort) && launch(p, p->find);
}

static bool solve(const pour *p)
{
    return bench_solver_ok(
        p->solver, b3solver_enqueue_contacts(p->solver, &p->params, &p->problem, 0, NULL, NULL));
}

/* ---- Frames ---------------------------------------------------------------------------------- */

typedef struct frame {
    b3solver_counts counts;
    b3solver_report report;
    double solver_ms;
    uint32_t restless;
} frame;

/* The last step is timed. b3solver_wait also tells of any earlier one that went wrong. */
static bool advance(pour *p, uint32_t steps, frame *seen)
{
    bool ok = true;
    for (uint32_t i = 1; ok && i < steps; i++)
        ok = collide(p) && solve(p);
    ok = ok && collide(p) && bench_finish(p->queue);
    double start = bench_now_ms();
    *seen = (frame){.report = B3SOLVER_REPORT_INIT};
    ok = ok && solve(p) && bench_solver_ok(p->solver, b3solver_wait(p->solver, &seen->report));
    seen->solver_ms = bench_now_ms() - start;
    ok = ok &&
         bench_read_buffer(p->queue, p->buffers[COUNTS], &seen->counts, sizeof seen->counts) &&
         bench_read_buffer(p->queue, p->buffers[BODIES], p->bodies, p->count * sizeof *p->bodies) &&
         bench_read_buffer(p->queue, p->buffers[STATUSES], p->statuses,
                           p->count * sizeof *p->statuses);
    for (uint32_t i = 0; i < p->count; i++)
        seen->restless += !(p->statuses[i].flags & B3SOLVER_BODY_AT_REST);
    return ok;
}

static bool draw(const pour *p, const char *folder, uint32_t number, const char *caption)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/frame-%04u.png", folder, number);
    return write_picture(&(grains_view){p->shape, p->count, p->bodies, p->radii}, caption, path);
}

/* One more step, with impulses. */
static bool weigh_heap(pour *p)
{
    frame seen;
    p->problem.impulses = p->buffers[IMPULSES];
    if (!advance(p, 1, &seen))
        return false;
    size_t count = seen.counts.contact_count;
    b3solver_contact *contacts = bench_allocate(count, sizeof *contacts);
    b3solver_impulse *impulses = bench_allocate(count, sizeof *impulses);
    bool ok =
        contacts && impulses &&
        bench_read_buffer(p->queue, p->buffers[CONTACTS], contacts, count * sizeof *contacts) &&
        bench_read_buffer(p->queue, p->buffers[IMPULSES], impulses, count * sizeof *impulses);
    double carried = 0;
    for (size_t i = 0; ok && i < count; i++)
        if (contacts[i].body_b == B3SOLVER_NO_BODY && contacts[i].child_b == FLOOR)
            carried += impulses[i].normal[0] / STEP;
    if (ok)
        printf("%u grains are not at rest. The floor carries %.1f%% of the weight.\n",
               seen.restless, 100 * carried / ((double)p->count * MASS * GRAVITY));
    free(contacts);
    free(impulses);
    return ok;
}

static bool play(pour *p, const settings *chosen)
{
    static double times[MOST_FRAMES];
    double worst = 0;
    uint32_t frames = 0;
    for (frame seen = {.restless = 1}; frames < chosen->frames && seen.restless > 0; frames++) {
        if (!advance(p, chosen->every, &seen))
            return false;
        char caption[160];
        snprintf(caption, sizeof caption, "%.2f s: %u contacts, %u substeps, %.1f ms in the solver",
                 (frames + 1.0) * chosen->every * STEP, seen.counts.contact_count,
                 seen.report.substeps, seen.solver_ms);
        puts(caption);
        fflush(stdout);
        if (!draw(p, chosen->folder, frames + 1, caption))
            return false;
        times[frames] = seen.solver_ms;
        worst = fmax(worst, seen.solver_ms);
    }
    printf("%u frames in %s. The solver's median step took %.1f ms, and its worst %.1f.\n", frames,
           chosen->folder, bench_median(times, frames), worst);
    return weigh_heap(p);
}

static bool run(const settings *chosen)
{
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.device = chosen->device;
    bench_station station;
    pour p = {0};
    bool ok = bench_open_station(&station, &options) && open_pour(&p, &station, chosen) &&
              bench_make_folder(chosen->folder);
    if (ok)
        printf("%u grains on %s\n", p.count, station.device.name);
    ok = ok && play(&p, chosen);
    close_pour(&p);
    bench_close_station(&station);
    return ok;
}

int main(int argc, char **argv)
{
    settings chosen = {.folder = "frames", .grains = 5000, .frames = 200, .every = 20};
    const bench_flag flags[] = {
        {FLAG_TEXT, "--device", "DEVICE", "gpu, cpu, an index or a part of a name", &chosen.device,
         0, 0},
        {FLAG_TEXT, "--output", "FOLDER", "where the frames go (frames)", &chosen.folder, 0, 0},
        {FLAG_COUNT, "--grains", "N", "how many (5000)", &chosen.grains, 1,
         B3SOLVER_MAX_CONTACTS / CONTACTS_A_GRAIN},
        {FLAG_COUNT, "--frames", "N", "stop after so many, if not yet at rest (200)",
         &chosen.frames, 1, MOST_FRAMES},
        {FLAG_COUNT, "--every", "N", "steps of 2 ms from one frame to the next (20)", &chosen.every,
         1, 1000000},
        {FLAG_COUNT, "--max-substeps", "N", "the most that an island takes (128)",
         &chosen.max_substeps, 4, B3SOLVER_MAX_SUBSTEPS},
        {FLAG_SWITCH, "--help", NULL, "show this help", &chosen.help, 0, 0},
        {0}};
    if (!bench_parse_flags(flags, argc, argv))
        return BENCH_EXIT_USAGE;
    if (chosen.help) {
        puts("Pours grains from a hopper until they rest, and writes PNG frames.\n");
        bench_print_flags(flags);
    }
    return bench_exit_status(chosen.help || run(&chosen));
}
