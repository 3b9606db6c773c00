#include "measure.h"

#include "view/handles.h"

#include <stdio.h>
#include <string.h>

void print_check(const lumat_transport_info *info) {
    if (info->check != 0)
        printf("check:     %.1f dB, on photographs that T was not fitted to\n", info->check);
    if (*info->fault)
        printf("fault:     %s\n", info->fault);
    if (info->flicker > 0)
        printf("flicker:   %.1f%%, allowed for\n", 100 * info->flicker);
    if (info->curve > 0)
        printf("curve:     up to %.1f%% of white from linear, allowed for\n", 100 * info->curve);
    if (info->has_response)
        printf("response:  the projector's gamma and colours are measured\n");
}

lumat_status measure(lumat_context *ctx, const Arguments *args, lumat_rig *rig,
                     const char *method) {
    OWNED(transport) lumat_transport *T = NULL;
    lumat_status status = lumat_acquire(
        ctx, rig,
        LUMAT_OPTS(lumat_acquire_opts, .method = method, .threshold = (float)args->threshold,
                   .camera_fov = (float)args->camera_fov,
                   .projector_fov = (float)args->projector_fov, .photographs = args->photographs,
                   .window = args->window, .crop = args->crop, .bin = args->bin,
                   .brackets = args->brackets, .linear = args->linear, .strict = args->strict),
        args->output);
    if (status || args->quiet || (status = lumat_transport_open(ctx, args->output, &T)))
        return status;
    lumat_transport_info info = {.struct_size = sizeof info};
    lumat_transport_describe(T, &info);
    print_check(&info);
    if (!method && strcmp(info.method, "hybrid") == 0)
        printf("method:    hybrid, the default; on real hardware, --method robust does better\n");
    return LUMAT_OK;
}
