#include "capture/accumulator.h"

#include "capture/bounced.h"
#include "capture/denoise.h"

bool accumulator_open(Context *ctx, Accumulator *g) {
    for (End *end = g->ends; end < g->ends + 2; end++)
        if (!patches_new(ctx, end->gbuffer, end->device.size, &end->patches))
            return false;
    const size_t camera_patches = g->ends[CAMERA].patches.count,
                 projector_patches = g->ends[PROJECTOR].patches.count;
    g->sharp_lists = camera_patches + projector_patches;
    g->sharp = allocate(ctx, g->sharp_lists, sizeof(Triplets));
    g->between = allocate(ctx, camera_patches * projector_patches, sizeof(Rgb));
    return g->sharp && g->between;
}

void accumulator_free(Accumulator *g) {
    for (End *end = g->ends; end < g->ends + 2; end++) {
        free(end->gbuffer);
        patches_free(&end->patches);
        splat_buffer_free(&end->halves);
    }
    for (size_t i = 0; g->sharp && i < g->sharp_lists; i++)
        triplets_free(&g->sharp[i]);
    free(g->sharp);
    free(g->between);
}

static bool add_bounced_term(Context *ctx, const Accumulator *g, ProjectorTransport *T) {
    const End *camera = &g->ends[CAMERA], *projector = &g->ends[PROJECTOR];
    SCOPED_MEMORY Rgb *seen = denoise(ctx, &camera->halves, camera->gbuffer, camera->device.size);
    SCOPED_MEMORY Rgb *sent =
        denoise(ctx, &projector->halves, projector->gbuffer, projector->device.size);
    return seen && sent &&
           bounced_term(ctx, g->between,
                        &(Margin){&camera->patches, seen, pixel_count(camera->device.size)},
                        &(Margin){&projector->patches, sent, pixel_count(projector->device.size)},
                        &T->terms[T->term_count++]);
}

bool accumulator_assemble(Context *ctx, Accumulator *g, ProjectorTransport *T) {
    const bool has_bounces = T->provenance.max_depth > 2 || T->provenance.max_depth < 0;
    T->terms[T->term_count++] = (Term){.count = 1, .factors = {{.transposed = true}}};
    return matrix_from_triplets(ctx, g->sharp, g->sharp_lists,
                                (uint32_t)pixel_count(g->ends[PROJECTOR].device.size),
                                (uint32_t)pixel_count(g->ends[CAMERA].device.size),
                                &T->terms[0].factors[0].matrix) &&
           (!has_bounces || add_bounced_term(ctx, g, T));
}
