/* T from photographs of any slides. Those that vary along one axis locate each camera pixel's
 * direct light. What that leaves of the coarse ones is bounced light. */
#pragma once

#include "acquire/session/session.h"

/* A method's `measure`. It leaves the method's spare frames, and those after them, alone. */
bool decode_slides(Context *ctx, Session *session, ProjectorTransport *T);

/* A method's `accepts`. */
bool can_decode(Context *ctx, const Plan *plan, Size camera);
