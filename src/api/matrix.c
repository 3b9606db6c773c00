#include "api/call.h"
#include "relight/shot/open_file.h"
#include "transport/projector/projector.h"
#include "transport/stage/stage.h"

#include <lumat/matrix.h>

typedef struct {
    const StageTransport *stage;
    const float *x;
    float *y;
} Pictures;

static bool multiply_picture(Context *ctx, void *job, size_t index) {
    const Pictures *own = job;
    const StageSetup *setup = &own->stage->setup;
    return stage_multiply_transposed(ctx, own->stage,
                                     own->x + 3 * index * pixel_count(setup->camera.size),
                                     own->y + 3 * index * setup->lights);
}

static bool multiply(Context *ctx, const lumat_transport *transport, bool transpose, const float *x,
                     size_t count, float *y) {
    if (transport->kind == LUMAT_KIND_PROJECTOR)
        return multiply_all(ctx, &(Products){&transport->projector, transpose, x, 3, 1, y, count});
    if (!transpose)
        return stage_multiply(ctx, &transport->stage, x, count, y);
    Pictures pictures = {&transport->stage, x, y};
    return count == 1 ? multiply_picture(ctx, &pictures, 0)
                      : parallel_for(ctx, (Progress){"Multiplying", 0, 1}, count, multiply_picture,
                                     &pictures);
}

lumat_status lumat_multiply(lumat_context *ctx, const lumat_transport *transport, bool transpose,
                            const float *x, size_t count, float *y) {
    return status_of(ctx, check_usable(ctx, transport, transport->kind) &&
                              multiply(ctx, transport, transpose, x, count, y) &&
                              container_is_unchanged(ctx, &transport->file));
}

lumat_status lumat_write_matrix(lumat_context *ctx, const lumat_matrix *matrix, const char *path) {
    lumat_matrix known;
    SCOPED(writer_discard) Writer writer = {0};
    SCOPED(projector_transport_free) ProjectorTransport T = {0};
    return status_of(
        ctx, READ_OPTIONS(ctx, matrix, &known) && transport_of_arrays(ctx, &known, &T) &&
                 writer_open(ctx, path, &writer) && projector_transport_write(ctx, &writer, &T));
}

lumat_status lumat_basis_image(lumat_context *ctx, const lumat_transport *transport, uint32_t light,
                               lumat_image **image) {
    if (!check_usable(ctx, transport, LUMAT_KIND_STAGE))
        return ctx->status;
    if (light >= transport->dome->lights)
        return status_of(ctx, fail(ctx, LUMAT_ERROR_ARGUMENT,
                                   "%s: there is no light %u; its %u lights count from 0",
                                   transport->file.path, light, transport->dome->lights));
    return DELIVER(ctx, image,
                   picture_of(ctx, transport, stage_basis_image(ctx, &transport->stage, light)));
}

bool lumat_transport_factor(const lumat_transport *transport, uint32_t term, uint32_t index,
                            lumat_factor *factor) {
    const ProjectorTransport *T = &transport->projector;
    if (term >= T->term_count || index >= T->terms[term].count ||
        !container_verify(&(Context){0}, &transport->file))
        return false;
    const Factor *stored = &T->terms[term].factors[index];
    const Matrix *m = &stored->matrix;
    const lumat_factor known = {0,         m->rows,   m->columns, stored->transposed,
                                m->values, m->scales, m->starts,  m->indices};
    write_result(factor, &known, sizeof known);
    return true;
}
