#include "api/call.h"
#include "api/transport.h"
#include "transport/stage_columns.h"

#include <lumat/matrix.h>

lumat_status lumat_multiply(lumat_context *ctx, const lumat_transport *transport, bool transpose,
                            const float *x, float *y) {
    return status_of(ctx, container_is_unchanged(ctx, &transport->file) &&
                              (transport->kind == LUMAT_KIND_PROJECTOR
                                   ? projector_multiply(ctx, &transport->projector, transpose, x, y)
                                   : (transpose ? stage_multiply_transposed
                                                : stage_multiply)(ctx, &transport->stage, x, y)) &&
                              container_is_unchanged(ctx, &transport->file));
}

lumat_status lumat_basis_image(lumat_context *ctx, const lumat_transport *transport, uint32_t light,
                               lumat_image **image) {
    if (!check_kind(ctx, transport, LUMAT_KIND_STAGE))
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
    if (term >= T->term_count || index >= T->terms[term].count)
        return false;
    const Factor *stored = &T->terms[term].factors[index];
    const Matrix *m = &stored->matrix;
    const lumat_factor known = {0,         m->rows,   m->columns, stored->transposed,
                                m->values, m->scales, m->starts,  m->indices};
    write_result(factor, &known, sizeof known);
    return true;
}
