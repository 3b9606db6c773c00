/* Normals and albedo, by photometric stereo. */
#include "photo/fit/reflectance.h"

#include "image/srgb.h"

/* Importing gives such lights the one or two poles of their plane, last. See photo/layout.h. */
bool has_normals(const Photographed *stage) {
    const Dome *dome = stage->dome;
    const uint64_t photographs = stage->T->setup.provenance.patterns;
    const Vec3 last = dome_direction(dome, dome->lights - 1);
    bool is_pole = photographs > 0 && photographs != dome->lights;
    for (size_t light = 0; is_pole && light + 2 < dome->lights; light++)
        is_pole = fabsf(dot(last, dome_direction(dome, light))) < 0.02f;
    return !is_pole;
}

Vec3 camera_normal(const Photographed *stage, const Reflectance *fit, size_t pixel) {
    return to_local(&stage->T->setup.camera.axes, plane_rgb(fit->normal, pixel)) *
           (Vec3){-1, 1, -1};
}

typedef struct {
    const Photographed *stage;
    Image *normals, *albedo;
} NormalFit;

static bool fill_tile(Context *ctx, void *user, size_t k) {
    const NormalFit *job = user;
    const StageTransport *T = job->stage->T;
    SCOPED_MEMORY Plane *photographs = allocate_lines(ctx, T->setup.lights * sizeof(Plane));
    Reflectance fit;
    if (!photographs)
        return false;
    read_photographs(job->stage, 1, T->tile_ids[k], photographs);
    if (!fit_reflectance(ctx, shading_of(job->stage), photographs, &fit))
        return false;
    size_t pixels[TILE_PIXELS];
    pixels_of_tile(T->setup.camera.size, 1, T->tile_ids[k], pixels);
    for (size_t i = 0; i < TILE_PIXELS; i++)
        if (pixels[i] != SIZE_MAX && half_to_float(T->alpha[k * TILE_PIXELS + i]) > 0) {
            image_add(job->normals, pixels[i], camera_normal(job->stage, &fit, i));
            image_add(job->albedo, pixels[i], PI * plane_rgb(fit.diffuse, i));
        }
    return true;
}

bool find_normals(Context *ctx, const Photographed *stage, Image *normals, Image *albedo) {
    return parallel_for(ctx, (Progress){"Finding normals", 0, 1}, stage->T->stored_count, fill_tile,
                        &(NormalFit){stage, normals, albedo});
}

Image *normal_map(Context *ctx, const Image *normals) {
    Image *map = image_new(ctx, normals->size, 3);
    if (!map)
        return NULL;
    map->is_data = true;
    for (size_t i = 0; i < pixel_count(map->size); i++)
        for (size_t c = 0; c < 3; c++)
            image_pixel(map, i)[c] = srgb_to_linear((image_pixel(normals, i)[c] + 1) / 2);
    return map;
}
