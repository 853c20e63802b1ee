/* b3solver-demo: a wrecking ball brings down a brick wall, in an ordinary Bullet world whose solver
 * is b3solver. It needs no display, and writes PNG frames. */
#include "harness/console.h"
#include "harness/flags.h"
#include "harness/output.h"
#include "renderer.hpp"
#include "scenes/random.h"
#include "site.hpp"

#include <b3solver/bullet.hpp>
#include <cairo.h>

#include <cmath>
#include <string>

namespace
{

enum Colouring { BY_PAINT, BY_CELL, BY_LOAD };

struct Settings {
    const char *device = nullptr;
    const char *folder = "frames";
    uint32_t steps = 480, every = 6, length = 40, width = 1280;
    int colouring = BY_PAINT;
    bool help = false;
};

/* A colour for each cube of the size by which the solver groups its work. The solver has four
 * shifted grids; this one is placed so that no face runs through the length of the wall. */
btVector3 cell_colour(const btVector3 &position, btScalar cell_size)
{
    uint64_t seed = 0;
    for (int axis = 0; axis < 3; axis++)
        seed = scramble_bits(seed + 1) +
               uint64_t(int64_t(std::floor(position[axis] / cell_size + 0.25)));
    btVector3 colour(0, 0, 0);
    for (int channel = 0; channel < 3; channel++)
        colour[channel] = btScalar(draw_between(&seed, 0.3, 0.95));
    return colour;
}

/* From blue for a body that carries only itself, to red for one under about 100 of its like. */
btVector3 load_colour(btScalar weights)
{
    const btVector3 ramp[] = {
        {0.2, 0.3, 0.75}, {0.2, 0.72, 0.75}, {0.95, 0.88, 0.3}, {0.9, 0.2, 0.15}};
    const btScalar at = btClamped<btScalar>(1.3 * std::log10(1 + weights) - 0.1, 0, 2.999);
    return ramp[int(at)].lerp(ramp[int(at) + 1], at - std::floor(at));
}

/* The contact force on each object, read as any gameplay code would. */
std::vector<btScalar> contact_forces(World &world)
{
    std::vector<btScalar> forces(world->getNumCollisionObjects());
    for_each_point(world, [&](const btPersistentManifold &manifold, const btManifoldPoint &point) {
        for (const btCollisionObject *object : {manifold.getBody0(), manifold.getBody1()})
            forces[object->getWorldArrayIndex()] += point.getAppliedImpulse() / world.dt;
    });
    return forces;
}

/* A ring of six bars, every other one turned edge on. */
void add_link(Renderer &renderer, const btRigidBody &link, const btVector3 &colour)
{
    const btVector3 up(0, 1, 0),
        side = link.getWorldArrayIndex() % 2 ? btVector3(0.17, 0, 0) : btVector3(0, 0, 0.17);
    const btVector3 ring[] = {up * 0.4, up * 0.25 + side, side - up * 0.25};
    for (int i = 0; i < 6; i++) {
        const btVector3 from = ring[i % 3] * (i < 3 ? 1 : -1);
        const btVector3 to = ring[(i + 1) % 3] * (i < 2 || i == 5 ? 1 : -1);
        const btTransform bar(shortestArcQuat(up, (to - from).normalized()), (from + to) / 2);
        renderer.add(btCapsuleShape(0.065, from.distance(to)), link.getWorldTransform() * bar,
                     colour);
    }
}

void add_bodies(Renderer &renderer, World &world, b3solver *solver, int colouring)
{
    b3solver_report report = B3SOLVER_REPORT_INIT;
    b3solver_wait(solver, &report);
    const std::vector<btScalar> forces = contact_forces(world);
    for (const auto &body : world.bodies()) {
        btVector3 colour(0, 0, 0);
        if (!body->getCustomDebugColor(colour))
            continue;
        if (!body->isStaticObject() && colouring == BY_CELL && report.cell_size > 0)
            colour = cell_colour(body->getCenterOfMassPosition(), report.cell_size);
        if (!body->isStaticObject() && colouring == BY_LOAD)
            colour = load_colour(forces[body->getWorldArrayIndex()] * body->getInvMass() /
                                 body->getGravity().length());
        if (body->getUserIndex() == CHAIN_LINK)
            add_link(renderer, *body, colour);
        else
            renderer.add(*body->getCollisionShape(), body->getWorldTransform(), colour);
    }
}

bool write_png(std::vector<uint32_t> &pixels, int width, const char *caption,
               const std::string &path)
{
    const int height = int(pixels.size()) / width;
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data(reinterpret_cast<unsigned char *>(pixels.data()),
                                            CAIRO_FORMAT_RGB24, width, height, 4 * width);
    cairo_t *pen = cairo_create(surface);
    cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen, height / 40.0);
    cairo_set_source_rgb(pen, 0.12, 0.16, 0.24);
    cairo_move_to(pen, height / 40.0, height / 22.0);
    cairo_show_text(pen, caption);
    cairo_destroy(pen);
    const cairo_status_t status = cairo_surface_write_to_png(surface, path.c_str());
    cairo_surface_destroy(surface);
    return status == CAIRO_STATUS_SUCCESS ||
           bench_fail("cannot write %s: %s", path.c_str(), cairo_status_to_string(status));
}

bool run(const Settings &settings)
{
    b3solver::BulletSolver solver(settings.device);
    if (solver.getStatus() != B3SOLVER_OK)
        return bench_fail("%s", solver.getError().message.c_str());
    if (!bench_make_folder(settings.folder))
        return false;
    World world(solver);
    build_site(world, int(settings.length));
    b3solver_device_info device = B3SOLVER_DEVICE_INFO_INIT;
    b3solver_get_device(solver.getHandle(), &device);
    std::printf("%d bodies on %s\n", world->getNumCollisionObjects(), device.name);

    const int width = int(settings.width);
    Renderer renderer(width, width * 9 / 16, btVector3(-17, 13, 42), btVector3(1.5, 7.2, 2), 26);
    uint32_t frames = 0;
    for (uint32_t step = 1; step <= settings.steps; step++) {
        world.step();
        if (solver.getStatus() != B3SOLVER_OK)
            return bench_fail("step %u: %s", step, solver.getError().message.c_str());
        const b3solver::BulletSolver::Statistics &statistics = solver.getStatistics();
        bench_progress("step %u of %u: %u manifolds solved in %.1f ms", step, settings.steps,
                       statistics.contacts, 1000 * statistics.solveSeconds);
        if (step % settings.every != 0)
            continue;
        char caption[128], name[32];
        std::snprintf(caption, sizeof caption, "%.1f s    %d bodies    %u manifolds    %u joints",
                      step * world.dt, world->getNumCollisionObjects(), statistics.contacts,
                      statistics.joints);
        std::snprintf(name, sizeof name, "/frame-%04u.png", ++frames);
        add_bodies(renderer, world, solver.getHandle(), settings.colouring);
        if (!write_png(renderer.draw(), width, caption, settings.folder + std::string(name)))
            return false;
    }
    bench_clear_progress();
    std::printf("%u frames in %s\n", frames, settings.folder);
    return true;
}

} // namespace

int main(int argc, char **argv)
{
    Settings settings;
    const bench_flag flags[] = {
        {FLAG_TEXT, "--device", "DEVICE", "gpu, cpu, host, an index or a part of a name",
         &settings.device, 0, 0},
        {FLAG_TEXT, "--output", "FOLDER", "where the frames go (frames)", &settings.folder, 0, 0},
        {FLAG_CHOICE, "--colour", "paint|cell|load", "what the colours show (paint)",
         &settings.colouring, 0, 0},
        {FLAG_COUNT, "--steps", "N", "steps of 1/60 s (480)", &settings.steps, 1, 1000000},
        {FLAG_COUNT, "--every", "N", "steps from one frame to the next (6)", &settings.every, 1,
         1000000},
        {FLAG_COUNT, "--length", "N", "bricks along the wall (40)", &settings.length, 20, 2000},
        {FLAG_COUNT, "--width", "N", "pixels across a frame (1280)", &settings.width, 64, 7680},
        {FLAG_SWITCH, "--help", nullptr, "show this help", &settings.help, 0, 0},
        {}};
    if (!bench_parse_flags(flags, argc, argv))
        return BENCH_EXIT_USAGE;
    if (settings.help) {
        std::puts("Swings a wrecking ball through a brick wall, and writes PNG frames.\n");
        bench_print_flags(flags);
        return bench_exit_status(true);
    }
    return bench_exit_status(run(settings));
}
