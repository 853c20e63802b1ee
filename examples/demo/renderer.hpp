/* Draws boxes, balls and capsules with a depth buffer and a sun that casts shadows. */
#ifndef B3SOLVER_DEMO_RENDERER_HPP
#define B3SOLVER_DEMO_RENDERER_HPP

#include <btBulletCollisionCommon.h>

#include <cstdint>
#include <vector>

class Renderer
{
public:
    /* Shadows fall within `reach` of the point that the camera looks at. */
    Renderer(int width, int height, const btVector3 &eye, const btVector3 &target, btScalar reach);

    /* `colour` is red, green and blue from 0 to 1. Other shapes are not drawn. */
    void add(const btCollisionShape &shape, const btTransform &pose, const btVector3 &colour);

    /* Draws what was added since the last call, over a floor at y = 0. Pixels are 0xRRGGBB. */
    std::vector<uint32_t> &draw();

private:
    struct Face {
        btVector3 corners[4]; /* anticlockwise from outside */
        btVector3 normal, colour;
    };

    /* A picture of which face is nearest at each pixel. */
    struct View {
        int width, height;
        btTransform from_world; /* x right, y down, z away */
        btScalar scale;
        bool perspective;
        std::vector<float> nearness;
        std::vector<int> faces;

        btVector3 project(const btVector3 &point) const;
        void fill(const btVector3 *corners, int face);
        void draw(const std::vector<Face> &all);
    };

    void add_face(const btTransform &pose, const btVector3 (&corners)[4], const btVector3 &colour);
    void add_box(const btVector3 &half, const btTransform &pose, const btVector3 &colour);
    void add_capsule(btScalar radius, btScalar half, const btTransform &pose,
                     const btVector3 &colour);
    btScalar sunlight(const btVector3 &point, const btVector3 &normal) const;
    btVector3 shade(int x, int y) const;

    View m_camera, m_sun;
    btTransform m_eye;
    std::vector<Face> m_faces;
    std::vector<uint32_t> m_pixels;
};

#endif
