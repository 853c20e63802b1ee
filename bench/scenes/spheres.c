/* Random dense packings: spheres of mixed sizes are scattered, then pushed apart until they jam. */
#include "builder.h"

#include <stdlib.h>

#define MIN_RADIUS 0.4
#define MAX_RADIUS 0.6
#define MARGIN 0.02 /* the widest gap that makes a manifold */
#define CELL (2 * MAX_RADIUS + MARGIN)
#define SPACING 0.95 /* between the sites that spheres start from; fills 64% of space */
#define PASSES 16u
#define PILE_LAYERS 10u
#define ROD_RADIUS 0.1
#define NONE UINT32_MAX

typedef struct sphere {
    scene_body body;
    double radius;
    uint32_t next_in_cell;
} sphere;

typedef struct packing {
    scene_builder *builder;
    uint32_t count;
    sphere *spheres;
    vector extent; /* the box from the origin that holds them */
    uint32_t cells[3];
    uint32_t *first_in_cell;
} packing;

typedef void pair_fn(packing *pack, sphere *a, sphere *b);

static double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static uint32_t cell_along(const packing *pack, double coordinate, unsigned axis)
{
    return (uint32_t)clamp(coordinate / CELL, 0, pack->cells[axis] - 1);
}

/* Cells have an empty border, so that every neighbour of a sphere's cell exists. */
static size_t cell_index(const packing *pack, size_t x, size_t y, size_t z)
{
    return (x * (pack->cells[2] + 2) + z) * (pack->cells[1] + 2) + y;
}

static size_t cell_count(const packing *pack)
{
    return cell_index(pack, pack->cells[0] + 2, 0, 0);
}

static size_t cell_of(const packing *pack, vector p)
{
    return cell_index(pack, cell_along(pack, p.x, 0) + 1, cell_along(pack, p.y, 1) + 1,
                      cell_along(pack, p.z, 2) + 1);
}

/* Files the spheres by cell, meeting each with the earlier ones in the cells around it. */
static void for_near_pairs(packing *pack, pair_fn *visit)
{
    for (size_t cell = 0; cell < cell_count(pack); cell++) {
        pack->first_in_cell[cell] = NONE;
    }
    for (uint32_t i = 0; i < pack->count; i++) {
        sphere *ball = &pack->spheres[i];
        size_t home = cell_of(pack, ball->body.position);
        size_t corner = home - cell_index(pack, 1, 1, 1);
        for (size_t k = 0; k < 27; k++) {
            uint32_t j = pack->first_in_cell[corner + cell_index(pack, k / 9, k % 3, k / 3 % 3)];
            for (; j != NONE; j = pack->spheres[j].next_in_cell) {
                vector between = vec_sub(ball->body.position, pack->spheres[j].body.position);
                double reach = ball->radius + pack->spheres[j].radius + MARGIN;
                double squared = vec_dot(between, between);
                if (squared < reach * reach && squared > 0.0) {
                    visit(pack, ball, &pack->spheres[j]);
                }
            }
        }
        ball->next_in_cell = pack->first_in_cell[home];
        pack->first_in_cell[home] = i;
    }
}

static void push_apart(packing *pack, sphere *a, sphere *b)
{
    (void)pack;
    vector between = vec_sub(a->body.position, b->body.position);
    double distance = vec_length(between);
    vector push = vec_scale(between, fmax(0.0, a->radius + b->radius - distance) / (2 * distance));
    a->body.position = vec_add(a->body.position, push);
    b->body.position = vec_sub(b->body.position, push);
}

static void keep_inside(packing *pack)
{
    for (uint32_t i = 0; i < pack->count; i++) {
        vector *p = &pack->spheres[i].body.position;
        double r = pack->spheres[i].radius;
        *p = vec(clamp(p->x, 0, pack->extent.x), fmax(r, fmin(p->y, pack->extent.y)),
                 clamp(p->z, 0, pack->extent.z));
    }
}

static void scatter(packing *pack, uint32_t width, uint32_t height)
{
    for (uint32_t i = 0; i < pack->count; i++) {
        uint32_t x = i / height / width, y = i % height, z = i / height % width;
        vector site = vec_add(vec(x + 0.5, y + 0.5, z + 0.5), draw_vector(pack->builder, 0.5));
        pack->spheres[i].body.position = vec_scale(site, SPACING);
        pack->spheres[i].radius = draw_between(&pack->builder->random, MIN_RADIUS, MAX_RADIUS);
    }
}

/* Adds the spheres as bodies, in random order. */
static void add_spheres(packing *pack, double max_speed)
{
    scene_builder *builder = pack->builder;
    uint32_t *order = b3solver_scene_scratch(builder, pack->count, sizeof *order);
    for (uint32_t i = 0; order != NULL && i < pack->count; i++) {
        uint32_t j = draw_below(&builder->random, i + 1);
        order[i] = order[j];
        order[j] = i;
    }
    for (uint32_t i = 0; order != NULL && i < pack->count; i++) {
        sphere *ball = &pack->spheres[order[i]];
        double r = ball->radius, gyration = 0.4 * r * r;
        scene_solid solid = {.position = ball->body.position, .mass = 8 * r * r * r};
        solid.gyration = vec(gyration, gyration, gyration);
        if (max_speed > 0.0) {
            solid.linear = draw_vector(builder, max_speed);
            solid.angular = draw_vector(builder, max_speed);
        }
        ball->body = b3solver_scene_add_body(builder, solid);
    }
    free(order);
}

/* What overlap the passes have left is reported as that of a settled pile. */
static void add_sphere_contact(packing *pack, sphere *a, sphere *b)
{
    vector between = vec_sub(a->body.position, b->body.position);
    double distance = vec_length(between), radii = a->radius + b->radius;
    vector point = vec_add(b->body.position, vec_scale(between, b->radius / radii));
    b3solver_scene_add_point(pack->builder, a->body, b->body, point,
                             vec_scale(between, 1 / distance),
                             fmax(distance - radii, -SCENE_DEPTH));
}

/* Adds width x height x width spheres and their manifolds; none if memory runs out. */
static packing pack_spheres(scene_builder *builder, uint32_t width, uint32_t height, double speed)
{
    packing pack = {.builder = builder, .count = width * height * width};
    pack.extent = vec_scale(vec(width, height, width), SPACING);
    for (unsigned axis = 0; axis < 3; axis++) {
        pack.cells[axis] = (uint32_t)ceil(vec_dot(pack.extent, vec_axis(axis)) / CELL);
    }
    pack.spheres = b3solver_scene_scratch(builder, pack.count, sizeof *pack.spheres);
    pack.first_in_cell = b3solver_scene_scratch(builder, cell_count(&pack), sizeof(uint32_t));
    if (pack.spheres == NULL || pack.first_in_cell == NULL) {
        pack.count = 0;
        return pack;
    }
    scatter(&pack, width, height);
    for (uint32_t pass = 0; pass < PASSES; pass++) {
        for_near_pairs(&pack, push_apart);
        keep_inside(&pack);
    }
    add_spheres(&pack, speed);
    for_near_pairs(&pack, add_sphere_contact);
    return pack;
}

static void free_packing(packing *pack)
{
    free(pack->spheres);
    free(pack->first_in_cell);
}

void b3solver_scene_build_pile(scene_builder *builder, uint32_t size)
{
    scene_body ground = b3solver_scene_add_ground(builder);
    packing pack = pack_spheres(builder, size, PILE_LAYERS, 0.0);
    for (uint32_t i = 0; i < pack.count; i++) {
        scene_body ball = pack.spheres[i].body;
        double gap = ball.position.y - pack.spheres[i].radius;
        if (gap < MARGIN) {
            b3solver_scene_add_point(builder, ball, ground,
                                     vec(ball.position.x, 0, ball.position.z), vec_axis(1),
                                     gap - SCENE_DEPTH);
        }
    }
    free_packing(&pack);
}

static void draw_orientation(scene_builder *builder, float *quaternion)
{
    vector axis = draw_vector(builder, 1.0);
    double w = draw_between(&builder->random, 0.1, 1.0);
    double length = sqrt(vec_dot(axis, axis) + w * w);
    vec_store(quaternion, vec_scale(axis, 1 / length));
    quaternion[3] = (float)(w / length);
}

/* A rod as long as the cloud is wide. It touches one sphere of each cell that it crosses. */
static void add_rod(packing *pack)
{
    scene_builder *builder = pack->builder;
    double length = pack->extent.x;
    vector centre = vec_add(vec_scale(pack->extent, 0.5), draw_vector(builder, length / 4));
    scene_solid solid = box_solid(centre, vec(length, 2 * ROD_RADIUS, 2 * ROD_RADIUS), length);
    draw_orientation(builder, solid.orientation);
    solid.linear = draw_vector(builder, 1.0);
    solid.angular = draw_vector(builder, 1.0 / length);
    scene_body rod = b3solver_scene_add_body(builder, solid);

    vector along = vec_rotate(solid.orientation, vec_axis(0));
    uint32_t previous = NONE;
    for (uint32_t step = 0; step < length; step++) {
        vector place = vec_add(centre, vec_scale(along, step - length / 2));
        uint32_t met = pack->first_in_cell[cell_of(pack, place)];
        if (met == NONE || met == previous) {
            continue;
        }
        previous = met;
        scene_body ball = pack->spheres[met].body;
        double distance_along = vec_dot(vec_sub(ball.position, centre), along);
        vector point = vec_add(centre, vec_scale(along, distance_along));
        vector out = vec_sub(ball.position, point);
        double distance = vec_length(out);
        if (distance > ROD_RADIUS && distance < CELL) {
            b3solver_scene_add_point(builder, ball, rod, point, vec_scale(out, 1 / distance), 0.0);
        }
    }
}

void b3solver_scene_build_cloud(scene_builder *builder, uint32_t size)
{
    packing pack = pack_spheres(builder, size, size, 1.0);
    for (uint32_t i = 0; pack.count > 0 && i <= size * size / 8; i++) {
        add_rod(&pack);
    }
    free_packing(&pack);
}
