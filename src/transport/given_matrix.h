/* A projector's T from a user's own arrays. */
#pragma once

#include "transport/projector.h"

#include <lumat/matrix.h>

bool transport_of_arrays(Context *ctx, const lumat_matrix *given, ProjectorTransport *T);
