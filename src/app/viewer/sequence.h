/* The frames of a sequence: each has its own stage, panoramas or plate. One is open at a time. */
#pragma once

#include "app/viewer/viewer.h"

/* `name` may be NULL. */
bool names_a_sequence(const ViewSetup *setup, const char *name);

/* The request's frame=N, or else the first. */
double requested_frame(const ViewSetup *setup, const Request *request);

/* Opens that frame's files, if there is a sequence. Returns the cause of a failure, or NULL. */
const char *open_frame(Viewer *viewer, const Request *request, bool with_plate);
