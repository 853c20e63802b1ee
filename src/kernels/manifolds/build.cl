/* Offsets are in words. */
DEVICE_KERNEL build_manifolds(u32 part, u32 body_count, u32 point_capacity, u32 contact_capacity,
                              __global const u32 *bodies, u32 bodies_offset,
                              __global const u32 *points, u32 points_offset,
                              __global const u32 *point_count, u32 point_count_offset,
                              __global u32 *contacts, u32 contacts_offset,
                              __global u32 *contact_count, u32 contact_count_offset,
                              __global u32 *work, __global u32 *places)
{
    BEGIN_KERNEL();
    manifold_build build = {get_group_id(0),
                            get_num_groups(0),
                            part,
                            body_count,
                            point_capacity,
                            contact_capacity,
                            bodies + bodies_offset,
                            points + points_offset,
                            point_count + point_count_offset,
                            contacts + contacts_offset,
                            contact_count + contact_count_offset,
                            work,
                            places};
    build_part(&build);
}
