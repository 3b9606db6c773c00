/* The part of OpenFX 1.4's binary interface that the node uses. A suite lists its functions in the
 * specification's order, as far as the last that we call. Properties are named where they are used.
 */
#pragma once

#include <stddef.h>

typedef enum {
    OFX_OK = 0,
    OFX_FAILED = 1,
    OFX_MISSING_HOST_FEATURE = 4,
    OFX_NO_MEMORY = 8,
    OFX_BAD_HANDLE = 9,
    OFX_USE_DEFAULT = 14,
} OfxStatus;

typedef struct OfxProperties OfxProperties;
typedef struct OfxEffect OfxEffect;
typedef struct OfxClip OfxClip;
typedef struct OfxParameters OfxParameters;
typedef struct OfxParameter OfxParameter;

/* In canonical units, which are square and at full scale. Y runs upwards. */
typedef struct {
    double x1, y1, x2, y2;
} OfxRegion;

typedef struct {
    OfxProperties *properties;
    const void *(*fetch_suite)(OfxProperties *host, const char *name, int version);
} OfxHost;

typedef struct {
    const char *api;
    int api_version;
    const char *identifier;
    unsigned major_version, minor_version;
    void (*set_host)(OfxHost *host);
    int (*act)(const char *action, const void *handle, OfxProperties *in, OfxProperties *out);
} OfxPlugin;

typedef void (*OfxUnused)(void);

typedef struct {
    int (*set_pointer)(OfxProperties *, const char *name, int index, void *value);
    int (*set_string)(OfxProperties *, const char *name, int index, const char *value);
    int (*set_double)(OfxProperties *, const char *name, int index, double value);
    int (*set_int)(OfxProperties *, const char *name, int index, int value);
    OfxUnused set_pointers, set_strings;
    int (*set_doubles)(OfxProperties *, const char *name, int count, const double *values);
    OfxUnused set_ints;
    int (*get_pointer)(OfxProperties *, const char *name, int index, void **value);
    int (*get_string)(OfxProperties *, const char *name, int index, char **value);
    int (*get_double)(OfxProperties *, const char *name, int index, double *value);
    int (*get_int)(OfxProperties *, const char *name, int index, int *value);
    OfxUnused get_pointers, get_strings;
    int (*get_doubles)(OfxProperties *, const char *name, int count, double *values);
    int (*get_ints)(OfxProperties *, const char *name, int count, int *values);
} OfxPropertySuite;

typedef struct {
    int (*properties_of)(OfxEffect *, OfxProperties **properties);
    int (*parameters_of)(OfxEffect *, OfxParameters **parameters);
    int (*define_clip)(OfxEffect *, const char *name, OfxProperties **properties);
    int (*find_clip)(OfxEffect *, const char *name, OfxClip **clip, OfxProperties **properties);
    OfxUnused properties_of_clip;
    int (*get_image)(OfxClip *, double time, const OfxRegion *region, OfxProperties **image);
    int (*release_image)(OfxProperties *image);
    int (*region_of_clip)(OfxClip *, double time, OfxRegion *region);
    int (*should_abort)(OfxEffect *);
} OfxEffectSuite;

typedef struct {
    int (*define)(OfxParameters *, const char *type, const char *name, OfxProperties **properties);
    int (*find)(OfxParameters *, const char *name, OfxParameter **found,
                OfxProperties **properties);
    OfxUnused properties_of_set, properties_of_parameter;
    int (*value)(OfxParameter *, ...);
    int (*value_at)(OfxParameter *, double time, ...);
    OfxUnused derivative, integral;
    int (*set_value)(OfxParameter *, ...);
} OfxParameterSuite;

/* Version 1 has only the first. */
typedef struct {
    int (*post)(void *effect, const char *type, const char *id, const char *format, ...);
    int (*show_on_node)(void *effect, const char *type, const char *id, const char *format, ...);
    int (*clear_from_node)(void *effect);
} OfxMessageSuite;

/* What a host looks for in a plug-in's file. */
__attribute__((visibility("default"))) int OfxGetNumberOfPlugins(void);
__attribute__((visibility("default"))) OfxPlugin *OfxGetPlugin(int index);
