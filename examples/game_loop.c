/* A game loop that goes on working while the device solves.
 *
 * Columns of balls stand on the ground. Each frame one is kicked, and those that have come to rest
 * fall asleep. Only the awake ones are given to the solver, so a ball's index there changes from
 * frame to frame, and its warm start is kept with the ball. */
#include <b3solver/b3solver.h>

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 256, HEIGHT = 4, BALLS = COLUMNS * HEIGHT };
enum { KICK_FRAMES = 120, MAX_FRAMES = 600, FRAMES_TO_SLEEP = 20, EXIT_SKIPPED = 77 };
#define RADIUS 0.5f
#define REST_SPEED 0.02f

/* ---- The game's own state -------------------------------------------------------------------- */

typedef struct ball {
    float position[3];
    b3solver_motion velocity;
    b3solver_warm_start support; /* of its contact with what is below it */
} ball;

typedef struct game {
    ball balls[BALLS];
    int frames_at_rest[COLUMNS];
    double highest_drawn;
} game;

static void start_game(game *world)
{
    for (int i = 0; i < BALLS; i++) {
        int column = i / HEIGHT, row = column / 16, level = i % HEIGHT;
        world->balls[i].position[0] = 2.0f * (float)(column % 16);
        world->balls[i].position[1] = RADIUS * (float)(2 * level + 1);
        world->balls[i].position[2] = 2.0f * (float)row;
        world->frames_at_rest[column] = FRAMES_TO_SLEEP;
    }
}

static void kick(game *world, int column)
{
    world->frames_at_rest[column] = 0;
    for (int level = 0; level < HEIGHT; level++) {
        world->balls[column * HEIGHT + level].velocity.linear[1] = 1.0f + 0.5f * (float)level;
    }
}

/* Stands for all that does not need this frame's result: drawing the last one, sound, scripts. */
static void draw(game *world)
{
    for (int i = 0; i < BALLS; i++) {
        world->highest_drawn = fmax(world->highest_drawn, world->balls[i].position[1]);
    }
}

/* ---- The awake subset, as the solver sees it ------------------------------------------------- */

/* Each ball has one contact, so a single count and a single index serve both. */
typedef struct subset {
    uint32_t count;
    int ball_of[BALLS];
    b3solver_body bodies[BALLS];
    b3solver_contact contacts[BALLS];
    b3solver_motion velocities[BALLS];
    b3solver_warm_start warm_starts[BALLS];
    b3solver_pose_change pose_changes[BALLS];
} subset;

/* A contact may span a gap: it brakes only what would close the gap within the step. */
static b3solver_contact support_contact(const game *world, int id, uint32_t index)
{
    int on_ground = id % HEIGHT == 0;
    float surface = on_ground ? 0.0f : world->balls[id - 1].position[1] + RADIUS;
    b3solver_point point = {.anchor_a = {0, -RADIUS, 0},
                            .anchor_b = {0, RADIUS, 0},
                            .separation = world->balls[id].position[1] - RADIUS - surface};
    return (b3solver_contact){.body_a = index,
                              .body_b = on_ground ? B3SOLVER_NO_BODY : index - 1,
                              .normal = {0, 1, 0},
                              .point_count = 1,
                              .friction = 0.5f,
                              .points = {point}};
}

static void gather(const game *world, subset *awake)
{
    awake->count = 0;
    for (int id = 0; id < BALLS; id++) {
        if (world->frames_at_rest[id / HEIGHT] < FRAMES_TO_SLEEP) {
            const ball *from = &world->balls[id];
            const float *p = from->position;
            uint32_t index = awake->count++;
            awake->ball_of[index] = id;
            awake->bodies[index] = (b3solver_body){{p[0], p[1], p[2]}, {1, 1, 1}, {10, 10, 10}};
            awake->contacts[index] = support_contact(world, id, index);
            awake->velocities[index] = from->velocity;
            awake->warm_starts[index] = from->support;
        }
    }
}

static void scatter(const subset *awake, game *world)
{
    for (uint32_t index = 0; index < awake->count; index++) {
        int id = awake->ball_of[index];
        ball *to = &world->balls[id];
        to->velocity = awake->velocities[index];
        to->support = awake->warm_starts[index];
        for (int axis = 0; axis < 3; axis++) {
            to->position[axis] += awake->pose_changes[index].translation[axis];
        }
        world->frames_at_rest[id / HEIGHT] += id % HEIGHT == 0;
        if (fabsf(to->velocity.linear[1]) > REST_SPEED) {
            world->frames_at_rest[id / HEIGHT] = 0;
        }
    }
}

/* ---- The device ------------------------------------------------------------------------------ */

/* The first four go to the device, and the last three come back. */
enum { BODIES, CONTACTS, VELOCITIES, WARM_STARTS, POSE_CHANGES, ARRAYS };
enum { UPLOADS = POSE_CHANGES, DOWNLOADS = ARRAYS - VELOCITIES };

typedef struct mirror {
    void *host;
    size_t record_bytes;
    cl_mem buffer;
} mirror;

typedef struct physics {
    b3solver *solver;
    subset *awake; /* in staging memory, which the device copies without the CPU's help */
    mirror arrays[ARRAYS];
    cl_event downloads[DOWNLOADS];
} physics;

static void check(const physics *engine, b3solver_status status)
{
    if (status != B3SOLVER_OK) {
        fprintf(stderr, "%s\n", b3solver_last_error(engine->solver));
        exit(EXIT_FAILURE);
    }
}

static void check_opencl(cl_int error)
{
    if (error != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", error);
        exit(EXIT_FAILURE);
    }
}

static void allocate_arrays(physics *engine)
{
    /* With its memory reserved, no later solve allocates. */
    b3solver_capacity capacity = B3SOLVER_CAPACITY_INIT;
    capacity.body_count = capacity.contact_count = BALLS;
    check(engine, b3solver_reserve(engine->solver, &capacity));

    void *memory = NULL;
    check(engine, b3solver_alloc_staging(engine->solver, sizeof(subset), &memory));
    subset *awake = engine->awake = memory;
    engine->arrays[BODIES] = (mirror){awake->bodies, sizeof *awake->bodies, NULL};
    engine->arrays[CONTACTS] = (mirror){awake->contacts, sizeof *awake->contacts, NULL};
    engine->arrays[VELOCITIES] = (mirror){awake->velocities, sizeof *awake->velocities, NULL};
    engine->arrays[WARM_STARTS] = (mirror){awake->warm_starts, sizeof *awake->warm_starts, NULL};
    engine->arrays[POSE_CHANGES] = (mirror){awake->pose_changes, sizeof *awake->pose_changes, NULL};

    cl_context context = NULL;
    cl_int error = clGetCommandQueueInfo(b3solver_get_queue(engine->solver), CL_QUEUE_CONTEXT,
                                         sizeof context, &context, NULL);
    for (mirror *a = engine->arrays; error == CL_SUCCESS && a < engine->arrays + ARRAYS; a++) {
        a->buffer =
            clCreateBuffer(context, CL_MEM_READ_WRITE, BALLS * a->record_bytes, NULL, &error);
    }
    check_opencl(error);
}

static cl_event enqueue_solve(const physics *engine, const cl_event *uploads)
{
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    params.gravity[1] = -9.81f;
    b3solver_device_problem problem = B3SOLVER_DEVICE_PROBLEM_INIT;
    problem.body_count = problem.contact_count = engine->awake->count;
    problem.bodies = engine->arrays[BODIES].buffer;
    problem.contacts = engine->arrays[CONTACTS].buffer;
    problem.velocities = engine->arrays[VELOCITIES].buffer;
    problem.warm_starts = engine->arrays[WARM_STARTS].buffer;
    problem.pose_changes = engine->arrays[POSE_CHANGES].buffer;
    cl_event solved = NULL;
    check(engine,
          b3solver_enqueue_contacts(engine->solver, &params, &problem, UPLOADS, uploads, &solved));
    return solved;
}

/* Uploads, solves and downloads, chained by events. None of these calls waits. */
static void begin_step(physics *engine)
{
    cl_command_queue queue = b3solver_get_queue(engine->solver);
    size_t count = engine->awake->count;
    cl_event uploads[UPLOADS];
    for (int i = 0; i < UPLOADS; i++) {
        const mirror *a = &engine->arrays[i];
        check_opencl(clEnqueueWriteBuffer(queue, a->buffer, CL_FALSE, 0, count * a->record_bytes,
                                          a->host, 0, NULL, &uploads[i]));
    }
    cl_event solved = enqueue_solve(engine, uploads);
    for (int i = 0; i < DOWNLOADS; i++) {
        const mirror *a = &engine->arrays[VELOCITIES + i];
        check_opencl(clEnqueueReadBuffer(queue, a->buffer, CL_FALSE, 0, count * a->record_bytes,
                                         a->host, 1, &solved, &engine->downloads[i]));
    }
    check_opencl(clFlush(queue));
    for (int i = 0; i < UPLOADS; i++) {
        clReleaseEvent(uploads[i]);
    }
    clReleaseEvent(solved);
}

static void end_step(physics *engine)
{
    check_opencl(clWaitForEvents(DOWNLOADS, engine->downloads));
    for (int i = 0; i < DOWNLOADS; i++) {
        clReleaseEvent(engine->downloads[i]);
    }
    check(engine, b3solver_wait(engine->solver, NULL)); /* reports any bad records */
}

/* ---- The loop -------------------------------------------------------------------------------- */

/* Returns the number of frames until all were asleep. */
static int play(game *world, physics *engine)
{
    int frame = 0;
    for (; frame < MAX_FRAMES; frame++) {
        if (frame < KICK_FRAMES) {
            kick(world, frame * 97 % COLUMNS);
        }
        gather(world, engine->awake);
        if (engine->awake->count == 0) {
            break;
        }
        begin_step(engine);
        draw(world);
        end_step(engine);
        scatter(engine->awake, world);
    }
    return frame;
}

static double worst_gap(const game *world)
{
    double worst = 0.0;
    for (int id = 0; id < BALLS; id++) {
        worst = fmax(worst, fabsf(support_contact(world, id, 0).points[0].separation));
    }
    return worst;
}

int main(void)
{
    char error[512] = "";
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.error = error;
    options.error_size = sizeof error;
    physics engine = {0};
    if (b3solver_create(&options, &engine.solver) != B3SOLVER_OK) {
        fprintf(stderr, "%s\n", error);
        return EXIT_FAILURE;
    }
    if (b3solver_get_queue(engine.solver) == NULL) {
        puts("Skipped: events need an OpenCL device, and this is the host back end.");
        b3solver_destroy(engine.solver);
        return EXIT_SKIPPED;
    }
    b3solver_device_info device = B3SOLVER_DEVICE_INFO_INIT;
    check(&engine, b3solver_get_device(engine.solver, &device));
    allocate_arrays(&engine);

    static game world;
    start_game(&world);
    int frames = play(&world, &engine);
    double gap = worst_gap(&world);
    printf("%s: balls flew to %.2f m, and after %d frames lie within %.1f mm of touching\n",
           device.name, world.highest_drawn, frames, gap * 1e3);

    for (int i = 0; i < ARRAYS; i++) {
        clReleaseMemObject(engine.arrays[i].buffer);
    }
    b3solver_destroy(engine.solver);
    return frames < MAX_FRAMES && gap < 0.01 ? EXIT_SUCCESS : EXIT_FAILURE;
}
