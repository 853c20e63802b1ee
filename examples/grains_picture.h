/* Draws the frames of grains.c. */
#ifndef GRAINS_PICTURE_H
#define GRAINS_PICTURE_H

#include <b3solver/records.h>

#include <stdbool.h>

typedef struct hopper {
    float mouth_radius, mouth_height, top_height;
} hopper;

typedef struct grains_view {
    hopper shape;
    uint32_t count;
    const b3solver_body *bodies;
    const float *radii;
} grains_view;

/* Cuts away the nearer half, to show the layers. Returns false once the failure is printed. */
bool write_picture(const grains_view *view, const char *caption, const char *path);

#endif
