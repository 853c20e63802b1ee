#include "grains_picture.h"

#include "harness/console.h"

#include <cairo.h>
#include <math.h>
#include <stdlib.h>

enum { SIDE = 900, FLOOR_ROW = SIDE - 40, BANDS = 12 };

/* The camera looks along -z, and `depths` has the greatest z drawn at each pixel. */
typedef struct canvas {
    uint32_t pixels[SIDE][SIDE];
    float depths[SIDE][SIDE];
    float scale; /* pixels a metre */
} canvas;

static uint32_t shaded(uint32_t colour, float light)
{
    uint32_t result = 0;
    for (int shift = 0; shift < 24; shift += 8)
        result |= (uint32_t)(light * (float)(colour >> shift & 0xFF)) << shift;
    return result;
}

static void draw_ball(canvas *c, const float *place, float radius, uint32_t colour)
{
    float x = 0.5f * SIDE + c->scale * place[0], y = FLOOR_ROW - c->scale * place[1];
    float r = c->scale * radius;
    if (!(x > r && y > r && x < SIDE - r - 1 && y < SIDE - r - 1))
        return;
    for (int row = (int)(y - r); row <= (int)(y + r); row++) {
        for (int column = (int)(x - r); column <= (int)(x + r); column++) {
            float u = ((float)column + 0.5f - x) / r, v = ((float)row + 0.5f - y) / r;
            float w = sqrtf(fmaxf(1 - u * u - v * v, 0)), depth = place[2] + w * radius;
            if (w > 0 && depth > c->depths[row][column]) {
                c->depths[row][column] = depth;
                c->pixels[row][column] = shaded(colour, 0.55f + 0.35f * w - 0.15f * (u + v));
            }
        }
    }
}

static void draw_walls(cairo_t *pen, const hopper *shape, double scale)
{
    double top_radius = shape->mouth_radius + (shape->top_height - shape->mouth_height) / sqrt(3);
    for (int side = -1; side <= 1; side += 2) {
        cairo_move_to(pen, 0.5 * SIDE + side * scale * shape->mouth_radius,
                      FLOOR_ROW - scale * shape->mouth_height);
        cairo_line_to(pen, 0.5 * SIDE + side * scale * top_radius,
                      FLOOR_ROW - scale * shape->top_height);
    }
    cairo_move_to(pen, 0, FLOOR_ROW + 1);
    cairo_line_to(pen, SIDE, FLOOR_ROW + 1);
    cairo_stroke(pen);
}

bool write_picture(const grains_view *view, const char *caption, const char *path)
{
    canvas *c = bench_allocate(1, sizeof *c);
    if (c == NULL)
        return false;
    c->scale = 0.7f * SIDE / view->shape.top_height;
    for (int i = 0; i < SIDE * SIDE; i++) {
        c->pixels[i / SIDE][i % SIDE] = 0xF4F1EA;
        c->depths[i / SIDE][i % SIDE] = -INFINITY;
    }
    for (uint32_t i = 0; i < view->count; i++)
        if (view->bodies[i].position[2] <= 0)
            draw_ball(c, view->bodies[i].position, view->radii[i],
                      (uint64_t)i * BANDS / view->count % 2 ? 0xF0B050 : 0xB85C38);

    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (unsigned char *)c->pixels, CAIRO_FORMAT_RGB24, SIDE, SIDE, 4 * SIDE);
    cairo_t *pen = cairo_create(surface);
    cairo_set_source_rgb(pen, 0.12, 0.16, 0.24);
    draw_walls(pen, &view->shape, c->scale);
    cairo_set_font_size(pen, 20);
    cairo_move_to(pen, 20, 36);
    cairo_show_text(pen, caption);
    cairo_status_t status = cairo_surface_write_to_png(surface, path);
    cairo_destroy(pen);
    cairo_surface_destroy(surface);
    free(c);
    return status == CAIRO_STATUS_SUCCESS ||
           bench_fail("cannot write %s: %s", path, cairo_status_to_string(status));
}
