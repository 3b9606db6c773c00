/* The projector's gamma and colour mixing, from slides of grey and coloured squares. */
#pragma once

#include "acquire/session.h"

/* A very small projector has none. */
size_t response_slide_count(Size projector);
void response_draw(Size projector, size_t index, uint8_t *slide);

/* Sets T's response, given its terms. */
bool fit_response(Context *ctx, Session *session, size_t first_frame, ProjectorTransport *T);
