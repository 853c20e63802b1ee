/* Collision detection for the scenes that move: balls in a pen, and feet on the ground. */
#include "scenes.h"
#include "vector.h"

#include <stdlib.h>

#define MARGIN 0.01 /* m that any shape reaches beyond its surface and its next step */
#define MANIFOLDS_A_BALL 6u
#define LAYERS 16u /* of cells; the highest holds all that lies above */

typedef struct ball {
    float centre[3];
    float reach; /* from the centre */
    uint32_t body;
} ball;

typedef struct b3solver_scene_collider {
    b3solver_contact *feet;
    uint32_t foot_count;
    ball *balls;      /* by cell */
    uint32_t *starts; /* each cell's first ball */
    double cell;      /* its side */
    uint32_t width;   /* of the pen, in cells */
} collider;

static bool add_point(b3solver_scene *scene, const b3solver_contact *contact)
{
    if (scene->contact_count == scene->contact_room) {
        return false;
    }
    scene->contacts[scene->contact_count++] = *contact;
    return true;
}

static bool find_feet(b3solver_scene *scene, double dt)
{
    bool ok = true;
    for (uint32_t i = 0; i < scene->collider->foot_count; i++) {
        b3solver_contact foot = scene->collider->feet[i];
        const b3solver_motion *motion = &scene->velocities[foot.body_a];
        vector anchor =
            vec_rotate(scene->orientations[foot.body_a].rotation, vec_load(foot.points->anchor_a));
        vector velocity =
            vec_add(vec_load(motion->linear), vec_cross(vec_load(motion->angular), anchor));
        vec_store(foot.points->anchor_a, anchor);
        foot.points->separation = (float)(scene->bodies[foot.body_a].position[1] + anchor.y);
        if (foot.points->separation < MARGIN + vec_length(velocity) * dt) {
            ok = ok && add_point(scene, &foot);
        }
    }
    return ok;
}

/* A ball reaches as far as it can go in a step, so that it meets a gap before any overlap. */
static float reach_of(const b3solver_scene *scene, uint32_t body, double dt)
{
    double speed = vec_length(vec_load(scene->velocities[body].linear));
    return (float)(scene->radii[body] + MARGIN + speed * dt);
}

static uint32_t cell_along(const collider *own, double coordinate, uint32_t cells)
{
    double place = coordinate / own->cell;
    return place >= cells ? cells - 1 : place > 0 ? (uint32_t)place : 0;
}

/* Cells have an empty border, so that every neighbour of a ball's cell exists. */
static size_t cell_index(const collider *own, size_t x, size_t y, size_t z)
{
    return (x * (own->width + 2) + z) * (LAYERS + 2) + y;
}

static size_t cell_of(const collider *own, const float *centre)
{
    return cell_index(own, cell_along(own, centre[0], own->width) + 1,
                      cell_along(own, centre[1], LAYERS) + 1,
                      cell_along(own, centre[2], own->width) + 1);
}

/* Returns how many there are. */
static size_t size_cells(collider *own, const b3solver_scene *scene, double dt)
{
    float reach = 0.0f;
    for (uint32_t i = 1; i < scene->body_count; i++) {
        float next = reach_of(scene, i, dt);
        reach = next > reach ? next : reach;
    }
    own->cell = 2.0 * reach;
    own->width = (uint32_t)(scene->pen / own->cell) + 1;
    return cell_index(own, own->width + 2, 0, 0);
}

static void sort_balls(collider *own, const b3solver_scene *scene, double dt)
{
    size_t cells = size_cells(own, scene, dt);
    for (size_t cell = 0; cell < cells; cell++) {
        own->starts[cell] = 0;
    }
    for (uint32_t i = 1; i < scene->body_count; i++) {
        own->starts[cell_of(own, scene->bodies[i].position)]++;
    }
    for (size_t cell = 1; cell < cells; cell++) {
        own->starts[cell] += own->starts[cell - 1];
    }
    for (uint32_t i = scene->body_count - 1; i > 0; i--) {
        const float *p = scene->bodies[i].position;
        own->balls[--own->starts[cell_of(own, p)]] =
            (ball){{p[0], p[1], p[2]}, reach_of(scene, i, dt), i};
    }
}

/* `distance` is from A's centre to B's. Body 0 is the pen, whose sides `side` tells apart. */
static bool touch(b3solver_scene *scene, uint32_t a, uint32_t b, uint32_t side, vector normal,
                  double distance)
{
    b3solver_contact contact = {
        .body_a = a, .body_b = b, .child_b = side, .point_count = 1, .friction = SCENE_FRICTION};
    vec_store(contact.normal, normal);
    vec_store(contact.points->anchor_a, vec_scale(normal, -scene->radii[a]));
    vec_store(contact.points->anchor_b, vec_scale(normal, scene->radii[b]));
    contact.points->separation = (float)(distance - scene->radii[a] - scene->radii[b]);
    return add_point(scene, &contact);
}

static bool meet_pen(b3solver_scene *scene, const ball *a)
{
    bool ok = true;
    for (unsigned axis = 0; axis < 3; axis++) {
        double near = a->centre[axis], far = scene->pen - near;
        if (near < a->reach) {
            ok = ok && touch(scene, a->body, 0, axis, vec_axis(axis), near);
        }
        if (axis != 1 && far < a->reach) {
            ok = ok && touch(scene, a->body, 0, 3 + axis, vec_scale(vec_axis(axis), -1), far);
        }
    }
    return ok;
}

static bool meet_balls(b3solver_scene *scene, const ball *a, const ball *first, const ball *end)
{
    bool ok = true;
    for (const ball *b = first; b < end; b++) {
        vector between = vec_sub(vec_load(a->centre), vec_load(b->centre));
        double squared = vec_dot(between, between), reach = a->reach + b->reach;
        if (squared < reach * reach && squared > 0.0) {
            double distance = sqrt(squared);
            ok =
                ok && touch(scene, a->body, b->body, 0, vec_scale(between, 1 / distance), distance);
        }
    }
    return ok;
}

/* A ball meets the later ones around it: in its own column of cells, and in four of the eight
 * columns beside that. */
static bool find_balls(b3solver_scene *scene, double dt)
{
    collider *own = scene->collider;
    sort_balls(own, scene, dt);
    const size_t x = cell_index(own, 1, 0, 0), z = cell_index(own, 0, 0, 1);
    const size_t columns[] = {z, x - z, x, x + z};
    bool ok = true;
    for (const ball *a = own->balls; ok && a < own->balls + scene->body_count - 1; a++) {
        const uint32_t *below = &own->starts[cell_of(own, a->centre) - 1];
        ok = meet_pen(scene, a) && meet_balls(scene, a, a + 1, own->balls + below[3]);
        for (int k = 0; ok && k < 4; k++) {
            ok = meet_balls(scene, a, own->balls + below[columns[k]],
                            own->balls + below[columns[k] + 3]);
        }
    }
    return ok;
}

bool b3solver_scene_collide(b3solver_scene *scene, float dt)
{
    scene->contact_count = 0;
    return scene->radii != NULL ? find_balls(scene, dt) : find_feet(scene, dt);
}

b3solver_status b3solver_scene_add_collider(b3solver_scene *scene)
{
    collider *own = scene->collider = calloc(1, sizeof *own);
    if (own == NULL) {
        return B3SOLVER_ERROR_OUT_OF_MEMORY;
    }
    own->feet = scene->contacts;
    own->foot_count = scene->contact_room = scene->contact_count;
    bool ok = true;
    if (scene->radii != NULL) {
        scene->contact_room = MANIFOLDS_A_BALL * scene->body_count;
        own->balls = calloc(scene->body_count, sizeof *own->balls);
        own->starts = calloc(size_cells(own, scene, 0.0) + 1, sizeof *own->starts);
        ok = own->balls != NULL && own->starts != NULL;
    }
    scene->contact_count = 0;
    scene->contacts = calloc(scene->contact_room + 1, sizeof *scene->contacts);
    return ok && scene->contacts != NULL ? B3SOLVER_OK : B3SOLVER_ERROR_OUT_OF_MEMORY;
}

void b3solver_scene_destroy_collider(collider *own)
{
    if (own != NULL) {
        free(own->feet);
        free(own->balls);
        free(own->starts);
        free(own);
    }
}
