/* A projector's T in a .lmt file. */
#include "base/limits.h"
#include "transport/projector/projector.h"

typedef struct {
    char text[32];
} FactorName;

static FactorName factor_name(size_t term, size_t factor) {
    FactorName name;
    snprintf(name.text, sizeof name.text, "t%u.f%u", (unsigned)term, (unsigned)factor);
    return name;
}

static ArrayShape ambient_shape(Size size) { return SHAPE(TYPE_F32, size.height, size.width, 3); }

static bool write_check(Context *ctx, Writer *writer, const CaptureCheck *check) {
    return !check->fault || (writer_text(ctx, writer, "fault", check->fault) &&
                             writer_json(ctx, writer, "check",
                                         json_pack("{s:f,s:f,s:f}", "psnr", check->psnr, "flicker",
                                                   check->flicker, "curve", check->curve)));
}

static CaptureCheck read_check(const Container *container) {
    json_auto_t *json = container_json(container, "check");
    return (CaptureCheck){json_number_value(json_object_get(json, "psnr")),
                          json_number_value(json_object_get(json, "flicker")),
                          json_number_value(json_object_get(json, "curve")),
                          container_text(container, "fault")};
}

bool projector_transport_write(Context *ctx, Writer *writer, const ProjectorTransport *T) {
    json_auto_t *terms = json_array();
    for (size_t t = 0; t < T->term_count; t++) {
        json_t *factors = json_array();
        json_array_append_new(terms, factors);
        for (size_t f = 0; f < T->terms[t].count; f++) {
            const Factor *factor = &T->terms[t].factors[f];
            json_array_append_new(json_array_get(terms, t),
                                  json_pack("{s:i,s:i,s:b}", "rows", factor->matrix.rows, "columns",
                                            factor->matrix.columns, "transposed",
                                            factor->transposed));
            if (!matrix_write(ctx, writer, factor_name(t, f).text, &factor->matrix))
                return false;
        }
    }
    return (!T->ambient || writer_array(ctx, writer, "ambient", ambient_shape(T->camera.size),
                                        T->ambient->pixels)) &&
           response_write(ctx, writer, &T->response) && write_check(ctx, writer, &T->check) &&
           writer_text(ctx, writer, "kind", "projector") &&
           writer_json(ctx, writer, "terms", json_incref(terms)) &&
           pinhole_write(ctx, writer, "camera", &T->camera) &&
           pinhole_write(ctx, writer, "projector", &T->projector) &&
           provenance_write(ctx, writer, &T->provenance) && writer_commit(ctx, writer);
}

static bool read_term(Context *ctx, const Container *container, const json_t *factors, size_t t,
                      ProjectorTransport *T) {
    Term *term = &T->terms[t];
    term->count = json_array_size(factors);
    if (term->count < 1 || term->count > MAX_FACTORS)
        return fail_damaged(ctx, container, "term %zu has %zu factors", t, term->count);

    json_int_t length = (json_int_t)pixel_count(T->camera.size);
    for (size_t f = 0; f < term->count; f++) {
        json_int_t rows, columns;
        int transposed;
        if (json_unpack(json_array_get(factors, f), "{s:I,s:I,s:b}", "rows", &rows, "columns",
                        &columns, "transposed", &transposed) != 0 ||
            rows < 1 || columns < 1 || rows > 2L * MAX_PIXELS || columns > 2L * MAX_PIXELS ||
            (transposed ? columns : rows) != length)
            return fail_damaged(ctx, container, "factor %zu of term %zu has an impossible size", f,
                                t);
        length = transposed ? rows : columns;
        term->factors[f].transposed = transposed;
        if (!matrix_read(ctx, container, factor_name(t, f).text, (uint32_t)rows, (uint32_t)columns,
                         &term->factors[f].matrix))
            return false;
    }
    return (size_t)length == pixel_count(T->projector.size) ||
           fail_damaged(ctx, container, "term %zu does not end at the projector's pixels", t);
}

static bool read_ambient(Context *ctx, const Container *container, ProjectorTransport *T) {
    const float *pixels =
        container_array(ctx, container, "ambient", ambient_shape(T->camera.size), NULL);
    T->ambient = pixels ? image_new(ctx, T->camera.size, 3) : NULL;
    if (T->ambient)
        memcpy(T->ambient->pixels, pixels, pixel_count(T->camera.size) * 3 * sizeof(float));
    return T->ambient != NULL;
}

bool projector_transport_read(Context *ctx, const Container *container, ProjectorTransport *T) {
    if (!pinhole_read(ctx, container, "camera", &T->camera) ||
        !pinhole_read(ctx, container, "projector", &T->projector) ||
        !provenance_read(ctx, container, &T->provenance) ||
        !response_read(ctx, container, &T->response))
        return false;
    T->check = read_check(container);
    json_auto_t *terms = container_json(container, "terms");
    T->term_count = json_array_size(terms);
    if (T->term_count < 1 || T->term_count > MAX_TERMS)
        return fail_damaged(ctx, container, "it has %zu terms", T->term_count);
    for (size_t t = 0; t < T->term_count; t++)
        if (!read_term(ctx, container, json_array_get(terms, t), t, T))
            return false;
    return !container_has(container, "ambient") || read_ambient(ctx, container, T);
}
