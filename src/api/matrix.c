#include "api/call.h"
#include "relight/shot/open_file.h"
#include "transport/projector/projector.h"
#include "transport/stage/stage.h"

#include <lumat/matrix.h>

typedef struct {
    const lumat_transport *transport;
    bool transpose;
    const float *x;
    float *y;
} Batch;

static bool multiply_one(Context *ctx, void *job, size_t index) {
    const Batch *batch = job;
    const ProjectorTransport *T = &batch->transport->projector;
    const StageTransport *stage = &batch->transport->stage;
    const bool is_stage = batch->transport->kind == LUMAT_KIND_STAGE;
    const size_t rows = pixel_count(is_stage ? stage->setup.camera.size : T->camera.size),
                 columns = is_stage ? stage->setup.lights : pixel_count(T->projector.size);
    const float *x = batch->x + 3 * index * (batch->transpose ? rows : columns);
    float *y = batch->y + 3 * index * (batch->transpose ? columns : rows);
    return is_stage ? stage_multiply_transposed(ctx, stage, x, y)
                    : projector_multiply(ctx, T, batch->transpose, x, y);
}

/* A stage is read once for all the vectors. Otherwise each thread takes whole ones. */
lumat_status lumat_multiply(lumat_context *ctx, const lumat_transport *transport, bool transpose,
                            const float *x, size_t count, float *y) {
    Batch batch = {transport, transpose, x, y};
    return status_of(ctx, check_usable(ctx, transport, transport->kind) &&
                              (transport->kind == LUMAT_KIND_STAGE && !transpose
                                   ? stage_multiply(ctx, &transport->stage, x, count, y)
                               : count == 1 ? multiply_one(ctx, &batch, 0)
                                            : parallel_for(ctx, (Progress){"Multiplying", 0, 1},
                                                           count, multiply_one, &batch)) &&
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
