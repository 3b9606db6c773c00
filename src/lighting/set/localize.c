/* The panorama at the subject's position. */
#include "lighting/set/view.h"

#include "base/jobs/parallel.h"
#include "image/panorama/panorama.h"
#include "lighting/set/reproject.h"

/* Rays along each side of a texel: at least this many, and enough to give the sphere this many
 * rows of them. */
enum { LEAST_SIDE = 2, LEAST_ROWS = 512 };

/* Threads splat batches of virtual lights. Each round of batches is then added in order. */
enum { BATCH = 8, BATCHES_PER_ROUND = 64 };

typedef struct {
    const View *view;
    Cone cone;
    Image *panorama;
    size_t side;
    Vec3 *azimuths; /* The direction of each column of rays, on the horizon. */
    double *unseen; /* The solid angle, in each row. */
    size_t first_light;
    TexelSplats batches[BATCHES_PER_ROUND];
} Localizer;

static void localizer_free(Localizer *localizer) {
    image_free(localizer->panorama);
    free(localizer->azimuths);
    free(localizer->unseen);
    for (size_t batch = 0; batch < BATCHES_PER_ROUND; batch++)
        free(localizer->batches[batch].items);
}

static bool is_near(Cone cone, Vec3 direction, float margin) {
    return cone.angle + margin >= PI || dot(cone.axis, direction) >= cosf(cone.angle + margin);
}

/* It takes up more of the view as the subject comes nearer. */
static bool may_show(const Localizer *localizer, const VirtualLight *light) {
    const View *view = localizer->view;
    const LightProbe *probe = &view->set->projection.probes[light->probe];
    const ProxyHit hit = hit_from(&light->hit, probe->position - view->position);
    const float width =
        (light->patch.extent.x + light->patch.extent.y) * PI / (float)probe->panorama->size.height;
    return is_near(localizer->cone, hit.direction,
                   4 * width * (is_sky(&hit) ? 1 : max_f(light->hit.distance / hit.distance, 1)));
}

static bool gather_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Localizer *localizer = job;
    const Size size = localizer->panorama->size;
    const size_t side = localizer->side, columns = side * size.width;
    const Size grid = {(uint32_t)columns, (uint32_t)side * size.height};
    for (size_t row = y * side; row < (y + 1) * side; row++) {
        const double theta = M_PI * ((double)row + 0.5) / grid.height;
        const double solid_angle = texel_solid_angle(grid, row);
        const float share = (float)(solid_angle / texel_solid_angle(size, y));
        const float ring = (float)sin(theta);
        const Vec3 rise = {0, (float)cos(theta), 0};
        if (fabs(theta - acosf(localizer->cone.axis[Y])) > localizer->cone.angle)
            continue;
        for (size_t first = 0; first < columns; first += PACKET_RAYS) {
            if (!is_near(localizer->cone, localizer->azimuths[first] * ring + rise,
                         2 * PI * PACKET_RAYS / (float)columns))
                continue;
            const unsigned rays = first_rays(columns - first);
            Vec3 directions[PACKET_RAYS];
            float solid_angles[PACKET_RAYS];
            Rgb dim[PACKET_RAYS];
            FOR_RAYS (k, rays) {
                directions[k] = localizer->azimuths[first + k] * ring + rise;
                solid_angles[k] = (float)solid_angle;
            }
            const unsigned unseen =
                view_dim_radiance(localizer->view, directions, solid_angles, rays, dim);
            localizer->unseen[y] += solid_angle * __builtin_popcount(unseen);
            FOR_RAYS (k, rays) {
                image_add(localizer->panorama, y * size.width + (first + k) / side, share * dim[k]);
            }
        }
    }
    return true;
}

/* A virtual light that looks wider is split. Less is smoother, and slower. */
static const float WIDEST_IN_TEXELS = 0.6f;

static bool splat_batch(Context *ctx, void *job, size_t batch) {
    Localizer *localizer = job;
    const size_t count = localizer->view->set->projection.lights.count;
    const size_t first = localizer->first_light + batch * BATCH;
    const Size size = localizer->panorama->size;
    const SplitLimits limits = {WIDEST_IN_TEXELS * PI / (float)size.height, true};
    SCOPED(reprojected_lights_free) ReprojectedLights reprojected = {0};
    const size_t end = min_size(first + BATCH, count);
    bool shows = false;
    for (size_t i = first; i < end; i++)
        shows |= may_show(localizer, &localizer->view->set->projection.lights.items[i]);
    bool ok = !shows || reproject_lights(ctx, localizer->view, first, end, limits, &reprojected);
    localizer->batches[batch].count = 0;
    for (size_t i = 0; ok && i < reprojected.count; i++)
        ok = splat_reprojected_light(ctx, localizer->view, &reprojected.items[i], size,
                                     &localizer->batches[batch]);
    return ok;
}

static bool splat_bright_layer(Context *ctx, Localizer *localizer, Progress progress) {
    const size_t count = localizer->view->set->projection.lights.count;
    while (localizer->first_light < count) {
        const size_t end =
            min_size(localizer->first_light + (size_t)BATCH * BATCHES_PER_ROUND, count);
        const size_t batches = divide_up(end - localizer->first_light, BATCH);
        if (!parallel_for(ctx,
                          progress_part(progress, (double)localizer->first_light / (double)count,
                                        (double)end / (double)count),
                          batches, splat_batch, localizer))
            return false;
        for (size_t batch = 0; batch < batches; batch++)
            for (size_t i = 0; i < localizer->batches[batch].count; i++)
                image_add(localizer->panorama, localizer->batches[batch].items[i].texel,
                          localizer->batches[batch].items[i].radiance);
        localizer->first_light = end;
    }
    return report_progress(ctx, progress.task, progress.to);
}

Image *localize(Context *ctx, const View *view, Size size, Cone cone, double *unseen) {
    SCOPED(localizer_free)
    Localizer localizer = {view, cone,
                           image_tagged(image_new(ctx, size, 3), view->set->projection.primaries)};
    if (!localizer.panorama)
        return NULL;
    const size_t finest = size.height > size.width / 2 ? size.height : divide_up(size.width, 2);
    localizer.side = finest * LEAST_SIDE < LEAST_ROWS ? divide_up(LEAST_ROWS, finest) : LEAST_SIDE;
    const size_t columns = localizer.side * size.width;
    localizer.azimuths = allocate(ctx, columns, sizeof(Vec3));
    localizer.unseen = allocate(ctx, size.height, sizeof(double));
    if (!localizer.azimuths || !localizer.unseen)
        return NULL;
    for (size_t column = 0; column < columns; column++) {
        const double phi = 2 * M_PI * ((double)column + 0.5) / (double)columns;
        localizer.azimuths[column] = (Vec3){(float)sin(phi), 0, (float)-cos(phi)};
    }

    const Progress progress = {"Localizing", 0, 1};
    if (!parallel_for(ctx, progress_part(progress, 0, 0.7), size.height, gather_row, &localizer) ||
        !splat_bright_layer(ctx, &localizer, progress_part(progress, 0.7, 1)))
        return NULL;
    *unseen = 0;
    for (size_t y = 0; y < size.height; y++)
        *unseen += localizer.unseen[y] / (4 * M_PI);
    return TAKE(localizer.panorama);
}
