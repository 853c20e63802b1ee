/* b3solver-vs-bullet2: the time that a Bullet world spends in its constraint solver, with Bullet's
 * at its defaults and with ours. Collision detection and island building are in neither. */
#include "harness/timing.h"
#include "adapter/props.hpp"
#include "harness/console.h"
#include "harness/flags.h"
#include "harness/output.h"

#include <b3solver/bullet.hpp>

#include <cmath>
#include <string>

namespace
{

/* Passes Bullet's calls on, and adds up the time that they take. */
class TimedSolver : public btConstraintSolver
{
public:
    void prepareSolve(int objects, int manifolds) override
    {
        ms = -bench_now_ms();
        inner->prepareSolve(objects, manifolds);
        ms += bench_now_ms();
    }

    btScalar solveGroup(btCollisionObject **objects, int object_count,
                        btPersistentManifold **manifolds, int manifold_count,
                        btTypedConstraint **constraints, int constraint_count,
                        const btContactSolverInfo &info, btIDebugDraw *drawer,
                        btDispatcher *dispatcher) override
    {
        ms -= bench_now_ms();
        inner->solveGroup(objects, object_count, manifolds, manifold_count, constraints,
                          constraint_count, info, drawer, dispatcher);
        ms += bench_now_ms();
        return 0;
    }

    void allSolved(const btContactSolverInfo &info, btIDebugDraw *drawer) override
    {
        ms -= bench_now_ms();
        inner->allSolved(info, drawer);
        ms += bench_now_ms();
    }

    void reset() override {}

    btConstraintSolverType getSolverType() const override
    {
        return inner->getSolverType();
    }

    btConstraintSolver *inner = nullptr;
    double ms = 0;
};

struct Settings {
    const char *device = nullptr;
    bench_cases cases = {};
    uint32_t threads = 0, repeats = 0;
    bool json = false, help = false;
};

/* Layers of bodies on a square, each 1 mm into the one below so that contacts exist at once. */
bool build(World &world, const std::string &scene, uint32_t bodies)
{
    if (scene != "bricks" && scene != "stacks" && scene != "mixed")
        return bench_fail("there is no scene '%s': try bricks, stacks or mixed", scene.c_str());
    const uint32_t layers = scene == "bricks" && bodies >= 1000 ? 10 : 4;
    const uint32_t side = static_cast<uint32_t>(std::ceil(std::sqrt(double(bodies) / layers)));
    const btScalar pitch = scene == "stacks" ? btScalar(1.5) : btScalar(1.05);
    const std::vector<btCollisionShape *> shapes = mixed_shapes(world);
    world.add_ground(pitch * btScalar(side) + 20);
    for (uint32_t i = 0; i < bodies; i++) {
        const uint32_t layer = i / (side * side);
        const btScalar shift = (scene == "bricks" ? btScalar(layer % 2) : 0) - btScalar(side);
        const btVector3 position(pitch * (btScalar(i % side) + shift / 2),
                                 btScalar(0.999) * btScalar(layer) + btScalar(0.499),
                                 pitch * (btScalar(i / side % side) + shift / 2));
        world.add(*shapes[scene == "mixed" ? (i + layer) % shapes.size() : 0], 1, position);
    }
    return true;
}

struct Medians {
    double total, pack, solve, write;
};

Medians time_steps(World &world, const TimedSolver &timed, const b3solver::BulletSolver &ours,
                   uint32_t repeats)
{
    std::vector<double> total, pack, solve, write;
    for (uint32_t i = 0; i < repeats; i++) {
        world.step();
        total.push_back(timed.ms);
        pack.push_back(1000 * ours.getStatistics().packSeconds);
        solve.push_back(1000 * ours.getStatistics().solveSeconds);
        write.push_back(1000 * ours.getStatistics().writeSeconds);
    }
    return {bench_median(total.data(), repeats), bench_median(pack.data(), repeats),
            bench_median(solve.data(), repeats), bench_median(write.data(), repeats)};
}

struct Result {
    uint32_t manifolds;
    Medians ours;
    double one_thread_ms, bullet_ms;
};

/* Both solvers step the same world, one after the other. */
bool run_case(const Settings &settings, const bench_case &item, b3solver::BulletSolver &ours,
              Result &result)
{
    btSequentialImpulseConstraintSolver bullet;
    TimedSolver timed;
    World world(timed);
    bench_progress("%s, %u bodies", item.name, item.size);
    if (!build(world, item.name, item.size))
        return false;
    const uint32_t repeats =
        settings.repeats ? settings.repeats : btClamped(60000 / item.size | 1, 3u, 41u);

    timed.inner = &ours;
    ours.reset();
    ours.setThreadCount(1);
    world.step(2);
    result.one_thread_ms = time_steps(world, timed, ours, repeats).total;
    ours.setThreadCount(settings.threads);
    result.ours = time_steps(world, timed, ours, repeats);
    result.manifolds = ours.getStatistics().contacts;

    timed.inner = &bullet;
    world.step();
    result.bullet_ms = time_steps(world, timed, ours, repeats).total;
    bench_clear_progress();
    return ours.getStatus() == B3SOLVER_OK || bench_fail("%s", ours.getError().message.c_str());
}

void print_json(bench_output &out, const bench_station &station, unsigned threads,
                const bench_case &item, const Result &result)
{
    bench_begin_record(&out, "bullet2", &station, &item);
    bench_put_count(&out, "bodies", item.size);
    bench_put_count(&out, "manifolds", result.manifolds);
    bench_put_count(&out, "threads", threads);
    bench_put_number(&out, "median_ms", result.ours.total);
    bench_put_number(&out, "pack_ms", result.ours.pack);
    bench_put_number(&out, "solve_ms", result.ours.solve);
    bench_put_number(&out, "write_ms", result.ours.write);
    bench_put_number(&out, "one_thread_ms", result.one_thread_ms);
    bench_put_number(&out, "bullet_ms", result.bullet_ms);
    bench_put_number(&out, "speedup", result.bullet_ms / result.ours.total);
    bench_end_record(&out);
}

void print_row(const bench_case &item, const Result &result)
{
    std::printf("%-7s %7u %9u %9.3f %9.3f %7.1fx %8.3f %8.3f %8.3f %9.3f %7.1fx\n", item.name,
                item.size, result.manifolds, result.bullet_ms, result.ours.total,
                result.bullet_ms / result.ours.total, result.ours.pack, result.ours.solve,
                result.ours.write, result.one_thread_ms, result.bullet_ms / result.one_thread_ms);
    std::fflush(stdout);
}

bool run(const Settings &settings)
{
    b3solver::BulletSolver ours(settings.device);
    if (ours.getStatus() != B3SOLVER_OK)
        return bench_fail("%s", ours.getError().message.c_str());
    ours.setThreadCount(settings.threads);
    bench_station station = {}; /* only names the device: the adapter opens it as a game would */
    station.device.size = sizeof station.device;
    b3solver_get_device(ours.getHandle(), &station.device);
    if (!settings.json)
        std::printf("%s; packing on up to %u threads; median ms a step\n"
                    "scene    bodies manifolds    Bullet  b3solver  speedup     pack    solve"
                    "    write  1 thread  speedup\n",
                    station.device.name, ours.getThreadCount());
    bench_output out = {};
    out.json = true;
    for (uint32_t i = 0; i < settings.cases.count; i++) {
        bench_case item = settings.cases.items[i];
        Result result = {};
        if (!bench_choose_size(&item, 0, 30000, 1000000) || !run_case(settings, item, ours, result))
            return false;
        if (settings.json)
            print_json(out, station, ours.getThreadCount(), item, result);
        else
            print_row(item, result);
    }
    return true;
}

} // namespace

int main(int argc, char **argv)
{
    Settings settings;
    const bench_flag flags[] = {
        {FLAG_TEXT, "--device", "DEVICE", "gpu, cpu, host, an index or a part of a name",
         &settings.device, 0, 0},
        {FLAG_CASES, "--scene", "NAME[:BODIES],...",
         "bricks, stacks or mixed; by default, 100 to 100,000 bodies", &settings.cases, 0, 0},
        {FLAG_COUNT, "--threads", "N", "threads that pack; by default one a core, up to 16",
         &settings.threads, 1, 256},
        {FLAG_COUNT, "--repeats", "N", "timed steps; by default fewer for larger scenes",
         &settings.repeats, 1, 100000},
        {FLAG_SWITCH, "--json", nullptr, "one JSON object a line", &settings.json, 0, 0},
        {FLAG_SWITCH, "--help", nullptr, "show this help", &settings.help, 0, 0},
        {}};
    if (!bench_parse_flags(flags, argc, argv))
        return BENCH_EXIT_USAGE;
    if (settings.help) {
        std::puts("Times a Bullet world's constraint solver: Bullet's own, and b3solver.\n");
        bench_print_flags(flags);
        return bench_exit_status(true);
    }
    if (settings.cases.count == 0)
        bench_add_cases(&settings.cases, "bricks:100,bricks:300,bricks:1000,bricks:3000,"
                                         "bricks:10000,bricks:30000,bricks:100000,"
                                         "stacks:30000,mixed:30000");
    return bench_exit_status(run(settings));
}
