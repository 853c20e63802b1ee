#include "renderer.hpp"

#include <cmath>

namespace
{

const int samples = 2; /* along each side of a pixel */
const int shadow_side = 2048;
const btScalar focal_length = 1.25; /* in picture widths */

btVector3 to_sun()
{
    return btVector3(-5, 8, 5).normalized();
}

btTransform look(const btVector3 &eye, const btVector3 &target)
{
    const btVector3 z = (target - eye).normalized();
    const btVector3 x = z.cross(btVector3(0, 1, 0)).normalized(), y = z.cross(x);
    const btMatrix3x3 basis(x.x(), x.y(), x.z(), y.x(), y.y(), y.z(), z.x(), z.y(), z.z());
    return btTransform(basis, basis * -eye);
}

/* Twice the signed area of a, b and the point, in the picture. */
btScalar edge(const btVector3 &a, const btVector3 &b, btScalar x, btScalar y)
{
    return (b.y() - a.y()) * (x - a.x()) - (b.x() - a.x()) * (y - a.y());
}

uint32_t to_pixel(const btVector3 &colour)
{
    uint32_t pixel = 0;
    for (int i = 0; i < 3; i++)
        pixel = pixel << 8 | uint32_t(255 * btSqrt(btClamped<btScalar>(colour[i], 0, 1)));
    return pixel;
}

} // namespace

/* z is a nearness that varies linearly across the picture of a face. */
btVector3 Renderer::View::project(const btVector3 &point) const
{
    const btVector3 p = from_world * point;
    const btScalar zoom = perspective ? scale / p.z() : scale;
    return btVector3(btScalar(width) / 2 + p.x() * zoom, btScalar(height) / 2 + p.y() * zoom,
                     perspective ? 1 / p.z() : -p.z());
}

void Renderer::View::fill(const btVector3 *corners, int face)
{
    const btVector3 &a = corners[0], &b = corners[1], &c = corners[2];
    const btScalar area = edge(a, b, c.x(), c.y());
    if (!(area > 0))
        return;
    btVector3 low = a, high = a;
    for (const btVector3 &corner : {b, c}) {
        low.setMin(corner);
        high.setMax(corner);
    }
    if (perspective && !(low.z() > 0 && high.z() < 1))
        return; /* behind the camera, or all but in it */
    const auto pixel = [](btScalar at, int size) { return int(btClamped<btScalar>(at, 0, size)); };
    for (int y = pixel(low.y(), height); y < pixel(high.y() + 1, height); y++) {
        for (int x = pixel(low.x(), width); x < pixel(high.x() + 1, width); x++) {
            const btScalar wa = edge(b, c, x, y), wb = edge(c, a, x, y), wc = edge(a, b, x, y);
            const btScalar z = (wa * a.z() + wb * b.z() + wc * c.z()) / (wa + wb + wc);
            if (wa >= 0 && wb >= 0 && wc >= 0 && z > nearness[y * width + x]) {
                nearness[y * width + x] = z;
                faces[y * width + x] = face;
            }
        }
    }
}

void Renderer::View::draw(const std::vector<Face> &all)
{
    nearness.assign(size_t(width) * height, -INFINITY);
    faces.assign(nearness.size(), -1);
    for (size_t i = 0; i < all.size(); i++) {
        btVector3 corners[5];
        for (int k = 0; k < 5; k++)
            corners[k] = project(all[i].corners[k % 4]);
        fill(corners, int(i));
        fill(corners + 2, int(i));
    }
}

Renderer::Renderer(int width, int height, const btVector3 &eye, const btVector3 &target,
                   btScalar reach)
    : m_camera{width * samples,
               height * samples,
               look(eye, target),
               focal_length * width * samples,
               true,
               {},
               {}},
      m_sun{shadow_side,
            shadow_side,
            look(target + to_sun(), target),
            shadow_side / (2 * reach),
            false,
            {},
            {}},
      m_eye(m_camera.from_world.inverse()), m_pixels(size_t(width) * height)
{
}

void Renderer::add_face(const btTransform &pose, const btVector3 (&corners)[4],
                        const btVector3 &colour)
{
    Face face;
    for (int k = 0; k < 4; k++)
        face.corners[k] = pose * corners[k];
    face.normal = pose.getBasis() * (corners[2] - corners[0]).cross(corners[3] - corners[1]);
    face.normal.safeNormalize();
    face.colour = colour * colour; /* light adds up in the squares, near enough */
    m_faces.push_back(face);
}

void Renderer::add_box(const btVector3 &half, const btTransform &pose, const btVector3 &colour)
{
    const btMatrix3x3 axes = btMatrix3x3::getIdentity().scaled(half);
    for (int axis = 0; axis < 3; axis++) {
        for (btScalar sign : {-1, 1}) {
            const btVector3 n = axes[axis] * sign, u = axes[(axis + 1) % 3] * sign;
            const btVector3 &v = axes[(axis + 2) % 3];
            add_face(pose, {n - u - v, n + u - v, n + u + v, n - u + v}, colour);
        }
    }
}

void Renderer::add_capsule(btScalar radius, btScalar half, const btTransform &pose,
                           const btVector3 &colour)
{
    const int rings = radius > 0.5 ? 48 : 8; /* the equator comes twice, once for each end */
    const auto point = [=](int ring, int sector) {
        const bool upper = ring > rings / 2;
        const btScalar up = SIMD_PI * btScalar(ring - upper) / rings;
        const btScalar around = SIMD_PI * btScalar(sector) / rings;
        return btVector3(btSin(up) * btSin(around), -btCos(up), btSin(up) * btCos(around)) *
                   radius +
               btVector3(0, upper ? half : -half, 0);
    };
    for (int r = 0; r <= rings; r++)
        for (int s = 0; s < 2 * rings; s++)
            add_face(pose, {point(r, s), point(r, s + 1), point(r + 1, s + 1), point(r + 1, s)},
                     colour);
}

void Renderer::add(const btCollisionShape &shape, const btTransform &pose, const btVector3 &colour)
{
    if (shape.getShapeType() == BOX_SHAPE_PROXYTYPE) {
        add_box(static_cast<const btBoxShape &>(shape).getHalfExtentsWithMargin(), pose, colour);
    } else if (shape.getShapeType() == SPHERE_SHAPE_PROXYTYPE) {
        add_capsule(static_cast<const btSphereShape &>(shape).getRadius(), 0, pose, colour);
    } else if (shape.getShapeType() == CAPSULE_SHAPE_PROXYTYPE) {
        const btCapsuleShape &capsule = static_cast<const btCapsuleShape &>(shape);
        add_capsule(capsule.getRadius(), capsule.getHalfHeight(), pose, colour);
    }
}

/* The point is lifted off its surface, or the surface would shade itself. */
btScalar Renderer::sunlight(const btVector3 &point, const btVector3 &normal) const
{
    const btScalar facing = normal.dot(to_sun());
    if (facing <= 0)
        return 0;
    const btVector3 p = m_sun.project(point + normal * (2 / m_sun.scale));
    if (!(p.x() >= 0 && p.y() >= 0 && p.x() < shadow_side - 1 && p.y() < shadow_side - 1))
        return facing;
    const int x = int(p.x()), y = int(p.y());
    btScalar lit = 0;
    for (int j = y; j <= y + 1; j++)
        for (int i = x; i <= x + 1; i++)
            if (p.z() >= m_sun.nearness[j * shadow_side + i])
                lit += (1 - btFabs(p.x() - i)) * (1 - btFabs(p.y() - j));
    return facing * lit;
}

btVector3 Renderer::shade(int x, int y) const
{
    const btVector3 haze(0.80, 0.84, 0.88), zenith(0.30, 0.50, 0.82);
    const btVector3 ray =
        m_eye.getBasis() * btVector3((x - m_camera.width / 2.0) / m_camera.scale,
                                     (y - m_camera.height / 2.0) / m_camera.scale, 1);
    const int face = m_camera.faces[y * m_camera.width + x];
    if (face < 0 && ray.y() >= 0)
        return haze.lerp(zenith, btMin<btScalar>(3 * ray.y(), 1));

    const btScalar depth =
        face < 0 ? -m_eye.getOrigin().y() / ray.y() : 1 / m_camera.nearness[y * m_camera.width + x];
    const btVector3 normal = face < 0 ? btVector3(0, 1, 0) : m_faces[face].normal;
    const btVector3 colour = face < 0 ? btVector3(0.56, 0.53, 0.46) : m_faces[face].colour;
    const btVector3 sky_light = btVector3(0.30, 0.34, 0.43) * (1 + normal.y() * btScalar(0.35));
    const btVector3 sun_light =
        btVector3(1.0, 0.92, 0.78) * sunlight(m_eye.getOrigin() + ray * depth, normal);
    const btScalar fog = depth * depth / (depth * depth + 250 * 250);
    return (colour * (sky_light + sun_light)).lerp(haze, fog);
}

std::vector<uint32_t> &Renderer::draw()
{
    m_sun.draw(m_faces);
    m_camera.draw(m_faces);
    const int width = m_camera.width / samples;
    for (int i = 0; i < int(m_pixels.size()); i++) {
        btVector3 sum(0, 0, 0);
        for (int k = 0; k < samples * samples; k++)
            sum += shade(i % width * samples + k % samples, i / width * samples + k / samples);
        m_pixels[i] = to_pixel(sum / (samples * samples));
    }
    m_faces.clear();
    return m_pixels;
}
