#include "trace/projector/accumulator.h"

#include "base/os/resources.h"

bool accumulator_open(Context *ctx, Accumulator *sums) {
    for (End *end = sums->ends; end < sums->ends + 2; end++)
        if (!patches_new(ctx, end->gbuffer, end->device.size, end->lone_pixels, &end->patches))
            return false;
    const size_t camera_patches = sums->ends[CAMERA].patches.count,
                 projector_patches = sums->ends[PROJECTOR].patches.count;
    if (!check_memory(ctx, "the light between patches",
                      (double)(camera_patches * projector_patches) *
                          (sizeof(Rgb) + sizeof(Half[3]))))
        return false;
    sums->sharp_lists = camera_patches + projector_patches;
    sums->sharp = allocate(ctx, sums->sharp_lists, sizeof(Triplets));
    sums->between = allocate(ctx, camera_patches * projector_patches, sizeof(Rgb));
    return sums->sharp && sums->between;
}

void accumulator_free(Accumulator *sums) {
    for (End *end = sums->ends; end < sums->ends + 2; end++) {
        free(end->gbuffer);
        patches_free(&end->patches);
        splat_buffer_free(&end->halves);
    }
    for (size_t i = 0; sums->sharp && i < sums->sharp_lists; i++)
        triplets_free(&sums->sharp[i]);
    free(sums->sharp);
    free(sums->between);
}

static bool add_bounced_term(Context *ctx, const Accumulator *sums, ProjectorTransport *T) {
    const End *camera = &sums->ends[CAMERA], *projector = &sums->ends[PROJECTOR];
    SCOPED_MEMORY Rgb *seen = denoise(ctx, &camera->halves, camera->gbuffer, camera->device.size);
    SCOPED_MEMORY Rgb *sent =
        denoise(ctx, &projector->halves, projector->gbuffer, projector->device.size);
    return seen && sent &&
           bounced_term(ctx, sums->between,
                        &(Margin){&camera->patches, seen, pixel_count(camera->device.size)},
                        &(Margin){&projector->patches, sent, pixel_count(projector->device.size)},
                        &T->terms[T->term_count++]);
}

bool accumulator_assemble(Context *ctx, Accumulator *sums, ProjectorTransport *T) {
    const bool has_bounces = T->provenance.max_depth > 2 || T->provenance.max_depth < 0;
    T->terms[T->term_count++] = (Term){.count = 1, .factors = {{.transposed = true}}};
    return matrix_from_triplets(ctx, sums->sharp, sums->sharp_lists,
                                (uint32_t)pixel_count(sums->ends[PROJECTOR].device.size),
                                (uint32_t)pixel_count(sums->ends[CAMERA].device.size),
                                &T->terms[0].factors[0].matrix) &&
           (!has_bounces || add_bounced_term(ctx, sums, T));
}
