/* Collision detection for grains.c: balls against each other, a floor and a conical hopper. The
 * host defines the lengths. Contacts come in any order, since the solver sorts them. */

#define NONE 0xFFFFFFFFu

/* As in <b3solver/records.h>. */
typedef struct body {
    float position[3], inverse_mass[3], inverse_inertia[6];
} body;

typedef struct contact {
    uint4 bodies_and_children;
    float normal[3];
    uint point_count;
    float friction, restitution;
    uint user[2];
    float4 points[4][2];
} contact;

typedef struct contact_list {
    global contact *contacts;
    global uint *count;
} contact_list;

float3 place_of(global const body *bodies, uint i)
{
    return vload3(0, bodies[i].position);
}

int3 cell_of(float3 place)
{
    return convert_int3_rtn(place / (2.0f * LARGEST_RADIUS + LARGEST_GAP));
}

uint bucket_of(int3 cell)
{
    uint3 at = as_uint3(cell);
    return (at.x + at.y * 1021u + at.z * 1046527u) % GRAINS;
}

/* Each bucket starts as NONE, and becomes the head of a list. */
kernel void sort_into_buckets(global const body *bodies, global uint *buckets, global uint *next)
{
    uint i = get_global_id(0);
    if (i < GRAINS)
        next[i] = atomic_xchg(buckets + bucket_of(cell_of(place_of(bodies, i))), i);
}

/* Keeps a pair that is near, or may meet in this step. `between` goes from B's centre, or from the
 * wall, to A's. A count past the capacity is left for the solver to report. */
void offer(contact_list list, uint4 names, float3 between, float radius_a, float radius_b,
           float3 velocity)
{
    float gap = length(between) - radius_a - radius_b;
    float3 normal = normalize(between);
    if (gap > fmin(NEAR + STEP * fmax(-dot(velocity, normal), 0.0f), LARGEST_GAP))
        return;
    uint index = atomic_inc(list.count);
    if (index >= CAPACITY)
        return;
    global contact *made = list.contacts + index;
    made->bodies_and_children = names;
    vstore3(normal, 0, made->normal);
    made->point_count = 1;
    made->friction = FRICTION;
    made->points[0][0] = (float4)(-radius_a * normal, gap);
    made->points[0][1] = (float4)(radius_b * normal, 0.0f);
}

/* From the nearest point of the hopper's wall, which leans out by 30 degrees. */
float3 from_hopper(float3 place)
{
    float2 outwards = normalize(place.xz), wall = (float2)(0.5f, 0.8660254f);
    float2 from_rim = (float2)(length(place.xz) - MOUTH_RADIUS, place.y - MOUTH_HEIGHT);
    float2 across = from_rim - fmax(dot(from_rim, wall), 0.0f) * wall;
    return (float3)(across.x * outwards.x, across.y, across.x * outwards.y);
}

/* `counts` is a b3solver_counts whose contact count starts as 0. A velocity is two vectors. */
kernel void find_contacts(global const body *bodies, global const uint *buckets,
                          global const uint *next, global const float *radii,
                          global const float4 *velocities, global contact *contacts,
                          global uint *counts)
{
    uint a = get_global_id(0);
    if (a >= GRAINS)
        return;
    contact_list list = {contacts, counts + 1};
    float3 place = place_of(bodies, a), velocity = velocities[2 * a].xyz;
    offer(list, (uint4)(a, NONE, 0, FLOOR), (float3)(0.0f, place.y, 0.0f), radii[a], 0.0f,
          velocity);
    offer(list, (uint4)(a, NONE, 0, HOPPER), from_hopper(place), radii[a], 0.0f, velocity);
    for (int k = 0; k < 27; k++) {
        int3 cell = cell_of(place) + (int3)(k % 3, k / 3 % 3, k / 9) - 1;
        for (uint b = buckets[bucket_of(cell)]; b != NONE; b = next[b]) {
            if (b > a && all(cell_of(place_of(bodies, b)) == cell))
                offer(list, (uint4)(a, b, 0, 0), place - place_of(bodies, b), radii[a], radii[b],
                      velocity - velocities[2 * b].xyz);
        }
    }
}
