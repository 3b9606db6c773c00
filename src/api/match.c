#include "relight/match/match.h"

#include "api/call.h"
#include "relight/shot/open_file.h"

lumat_status lumat_match(lumat_context *ctx, const lumat_transport *transport,
                         const lumat_image *target, const lumat_match_opts *opts,
                         lumat_lighting *lighting, lumat_match_result *result) {
    lumat_match_opts known;
    lumat_match_result own;
    SCOPED(loan_end) Loan loan = {0};
    if (!READ_OPTIONS(ctx, opts, &known) || !loan_start(ctx, transport, lighting, &loan) ||
        !match_picture(ctx, loan.relighter, target, &known, lighting, &own))
        return ctx->status;
    if (result)
        write_result(result, &own, sizeof own);
    return LUMAT_OK;
}

lumat_status lumat_paint(lumat_context *ctx, const lumat_transport *transport,
                         const lumat_stroke *stroke, lumat_lighting *lighting) {
    lumat_stroke known;
    SCOPED(loan_end) Loan loan = {0};
    return status_of(ctx, READ_OPTIONS(ctx, stroke, &known) &&
                              loan_start(ctx, transport, lighting, &loan) &&
                              paint_stroke(ctx, loan.relighter, &known, &loan.lighting, lighting));
}

lumat_status lumat_highlight_direction(lumat_context *ctx, const lumat_transport *transport,
                                       double x, double y, double direction[3]) {
    Vec3 found;
    if (!check_relightable(ctx, transport) ||
        !highlight_direction(ctx, transport->light_stage, (Vec2){(float)x, (float)y}, &found))
        return ctx->status;
    store_doubles(direction, found);
    return LUMAT_OK;
}
