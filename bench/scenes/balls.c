/* Balls of mixed sizes, in loose layers that fall into a pen and settle as a pile. */
#include "builder.h"

#define LAYERS 10u
#define MIN_RADIUS 0.4
#define MAX_RADIUS 0.6
#define PITCH 1.21

void b3solver_scene_build_balls(scene_builder *builder, uint32_t size)
{
    b3solver_scene *scene = builder->scene;
    scene_body ground = b3solver_scene_add_ground(builder);
    scene->pen = (float)((size + 0.5) * PITCH);
    scene->radii = b3solver_scene_scratch(builder, 1 + (size_t)size * size * LAYERS, sizeof(float));
    for (uint32_t i = 0; scene->radii != NULL && i < size * size * LAYERS; i++) {
        uint32_t layer = i % LAYERS, x = i / LAYERS / size, z = i / LAYERS % size;
        double r = (float)draw_between(&builder->random, MIN_RADIUS, MAX_RADIUS);
        double shift = 0.5 + 0.5 * (layer % 2), gyration = 0.4 * r * r;
        vector site = vec_scale(vec(x + shift, layer + 0.5, z + shift), PITCH);
        scene_solid solid = {.position = vec_add(site, draw_vector(builder, MAX_RADIUS - r)),
                             .mass = 8 * r * r * r,
                             .gyration = {gyration, gyration, gyration}};
        solid.position.y = layer == 0 ? r : solid.position.y;
        scene_body ball = b3solver_scene_add_body(builder, solid);
        scene->radii[ball.index] = (float)r;
        if (layer == 0) {
            b3solver_scene_add_point(builder, ball, ground,
                                     vec(ball.position.x, 0, ball.position.z), vec_axis(1), 0);
        }
    }
}
