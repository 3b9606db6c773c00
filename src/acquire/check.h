/* A capture's check of itself: how well T predicts photographs that it was not fitted to, and what
 * went wrong if something did. */
#pragma once

#include "acquire/session.h"

/* Sets T's check, and warns if it is poor. If the plan is strict, it fails instead. */
bool check_capture(Context *ctx, Session *session, ProjectorTransport *T);

/* T p at the surveyed pixels, where p is white at each of the slide's pixels of this colour. */
bool predict(Context *ctx, const Session *session, const ProjectorTransport *T,
             const uint8_t *slide, uint8_t colour, Rgb *light);
