#include "app/ofx/node/parameters.h"

#include "app/ofx/node/host.h"

#include <stdio.h>
#include <string.h>

typedef enum {
    GROUP,
    BUTTON,
    FILE_NAME,
    FLAG,
    CHOICE,
    WHOLE,
    COUNTER,
    NUMBER,
    ANGLE,
    VECTOR,
    COLOUR
} Kind;

static const struct {
    const char *type;
    int numbers;           /* How many doubles it has. */
    const char *animation; /* What says that the host can animate it, if not every host can. */
} KINDS[] = {
    [GROUP] = {"OfxParamTypeGroup"},
    [BUTTON] = {"OfxParamTypePushButton"},
    [FILE_NAME] = {"OfxParamTypeString", 0, "OfxParamHostPropSupportsStringAnimation"},
    [FLAG] = {"OfxParamTypeBoolean", 0, "OfxParamHostPropSupportsBooleanAnimation"},
    [CHOICE] = {"OfxParamTypeChoice", 0, "OfxParamHostPropSupportsChoiceAnimation"},
    [WHOLE] = {"OfxParamTypeInteger"},
    [COUNTER] = {"OfxParamTypeInteger"},
    [NUMBER] = {"OfxParamTypeDouble", 1},
    [ANGLE] = {"OfxParamTypeDouble", 1},
    [VECTOR] = {"OfxParamTypeDouble3D", 3},
    [COLOUR] = {"OfxParamTypeRGB", 3},
};

/* A row lies in the last group before it. Saved scripts hold the names, so those never change. All
 * that names the stage comes before the rotation. */
typedef struct {
    const char *name, *label, *hint;
    Kind kind;
    size_t offset;
    double shown[2]; /* Its slider's range. If that starts at 0, so do its values. */
    double start[3];
    const char *const *choices;
} Row;

#define OF(field) offsetof(Settings, field)
#define CHOICES(...)                                                                               \
    .choices = (const char *const[]) { __VA_ARGS__, NULL }
#define LAMP(n, x, y, z)                                                                           \
    {"lamp" #n, "Lamp " #n, "A distant lamp, which adds to the other light.", GROUP},              \
        {"lamp" #n "_on", "On", "Whether it shines.", FLAG, OF(lamps[(n)-1].on)},                  \
        {"lamp" #n "_direction",                                                                   \
         "Direction",                                                                              \
         "Toward it, at any length. Y is up.",                                                     \
         VECTOR,                                                                                   \
         OF(lamps[(n)-1].direction),                                                               \
         {-1, 1},                                                                                  \
         {x, y, z}},                                                                               \
        {"lamp" #n "_colour",                                                                      \
         "Colour",                                                                                 \
         "In the working space.",                                                                  \
         COLOUR,                                                                                   \
         OF(lamps[(n)-1].colour),                                                                  \
         {0, 1},                                                                                   \
         {1, 1, 1}},                                                                               \
        {"lamp" #n "_strength",                                                                    \
         "Strength",                                                                               \
         "Its irradiance is the colour times this.",                                               \
         NUMBER,                                                                                   \
         OF(lamps[(n)-1].strength),                                                                \
         {0, 10},                                                                                  \
         {1}},                                                                                     \
        {"lamp" #n "_size",     "Size", "Its diameter in degrees. The Sun's is 0.53.", NUMBER,     \
         OF(lamps[(n)-1].size), {0, 60}},                                                          \
    {                                                                                              \
        "lamp" #n "_fixed", "Fixed", "The rotation does not turn it.", FLAG,                       \
            OF(lamps[(n)-1].fixed)                                                                 \
    }

static const Row ROWS[] = {
    {"stage", "Stage", "A .lmt file. In a sequence, #### stands for the frame's number.", FILE_NAME,
     OF(stage)},
    {"lighting", "Lighting",
     "A lighting file to start from. The inputs replace its first panorama and its plate.",
     FILE_NAME, OF(lighting)},
    {"reload", "Reload", "Read every file again.", BUTTON},
    {"reloads", "Reloads", "How often Reload was pressed.", COUNTER, OF(reloads)},
    {"frame_offset", "Frame offset",
     "Added to the host's frame, to give the number in files' names.", WHOLE, OF(frame_offset)},
    {"rotation",
     "Rotation",
     "Degrees about +Y, counter-clockwise from above.",
     ANGLE,
     OF(rotation),
     {-180, 180}},
    {"exposure",
     "Exposure",
     "Stops. It brightens all of the light, but not the plate.",
     NUMBER,
     OF(exposure),
     {-8, 8}},
    {"background", "Background", "Show the HDR behind the subject, unless there is a plate.", FLAG,
     OF(background)},
    {"quality", "Quality", "The default is the lighting file's, or else normal.", CHOICE,
     OF(quality), CHOICES(QUALITY_CHOICES)},
    {"working_space", "Working space",
     "The linear space of the inputs, the lamps' colours and the output.", CHOICE, OF(space),
     CHOICES(SPACE_CHOICES)},
    {"pass", "Pass", "The picture, or one of its layers.", CHOICE, OF(pass), CHOICES(PASS_CHOICES)},
    {"placing", "Set", "See the HDR from the subject's place in a set.", GROUP},
    {"set_mesh", "Set", "A mesh file, or box:W,H,D. It replaces the lighting file's set.",
     FILE_NAME, OF(set)},
    {"shot_from",
     "HDR shot from",
     "Where the HDR was shot, in the set above.",
     VECTOR,
     OF(shot_from),
     {-10, 10}},
    {"shot_turn",
     "HDR turn",
     "Degrees about +Y, so that the HDR fits the set above.",
     ANGLE,
     OF(shot_turn),
     {-180, 180}},
    {"subject_at",
     "Subject at",
     "The subject's place in the set. It adds to the lighting file's.",
     VECTOR,
     OF(subject_at),
     {-10, 10}},
    {"set_scale",
     "Scale",
     "The set's units for each of the stage's. With 0, the set's lamps are distant, or as the "
     "lighting file says.",
     NUMBER,
     OF(scale),
     {0, 2}},
    LAMP(1, -1, 1, 2),
    LAMP(2, 2, 0.3, 2),
    LAMP(3, 2, 1, -2),
    LAMP(4, -2, 1, -2),
};

enum { ROW_COUNT = sizeof ROWS / sizeof *ROWS };

static void define_numbers(const Row *row, OfxProperties *own) {
    const OfxPropertySuite *set = suites.properties;
    for (int k = 0; k < KINDS[row->kind].numbers; k++) {
        set->set_double(own, "OfxParamPropDefault", k, row->start[k]);
        set->set_double(own, "OfxParamPropMin", k, row->shown[0] == 0 ? 0 : -1e12);
        set->set_double(own, "OfxParamPropMax", k, 1e12);
        set->set_double(own, "OfxParamPropDisplayMin", k, row->shown[0]);
        set->set_double(own, "OfxParamPropDisplayMax", k, row->shown[1]);
    }
    if (row->kind == NUMBER || row->kind == VECTOR || row->kind == ANGLE)
        set_string(own, "OfxParamPropDoubleType",
                   row->kind == ANGLE ? "OfxParamDoubleTypeAngle" : "OfxParamDoubleTypePlain");
}

static void define_value(const Row *row, OfxProperties *own) {
    const char *animation = KINDS[row->kind].animation;
    set_int(own, "OfxParamPropAnimates",
            row->kind != COUNTER && (!animation || host_says(animation)));
    define_numbers(row, own);
    for (int k = 0; row->choices && row->choices[k]; k++)
        suites.properties->set_string(own, "OfxParamPropChoiceOption", k, row->choices[k]);
    if (row->kind == COUNTER)
        set_int(own, "OfxParamPropSecret", true);

    /* A sequence's name, or a box, is no file that exists. */
    if (row->kind == FILE_NAME) {
        set_string(own, "OfxParamPropStringMode", "OfxParamStringIsFilePath");
        set_int(own, "OfxParamPropStringFilePathExists", false);
    }
}

bool define_parameters(OfxEffect *effect) {
    OfxParameters *all = NULL;
    const char *group = NULL;
    if (suites.effects->parameters_of(effect, &all) != OFX_OK)
        return false;
    for (const Row *row = ROWS; row < ROWS + ROW_COUNT; row++) {
        OfxProperties *own = NULL;
        if (suites.parameters->define(all, KINDS[row->kind].type, row->name, &own) != OFX_OK)
            return false;
        set_string(own, "OfxPropLabel", row->label);
        set_string(own, "OfxParamPropScriptName", row->name);
        set_string(own, "OfxParamPropHint", row->hint);
        if (row->kind == GROUP)
            group = row->name, set_int(own, "OfxParamPropGroupOpen", false);
        else if (group)
            set_string(own, "OfxParamPropParent", group);
        if (row->kind > BUTTON)
            define_value(row, own);
    }
    return true;
}

static OfxParameter *find_parameter(OfxEffect *effect, const char *name) {
    OfxParameters *all = NULL;
    OfxParameter *found = NULL;
    return suites.effects->parameters_of(effect, &all) == OFX_OK &&
                   suites.parameters->find(all, name, &found, NULL) == OFX_OK
               ? found
               : NULL;
}

static bool read_value(OfxParameter *parameter, Kind kind, double time, void *field,
                       bool *is_long) {
    double *numbers = field;
    const char *text = NULL;
    if (KINDS[kind].numbers == 3)
        return suites.parameters->value_at(parameter, time, numbers, numbers + 1, numbers + 2) ==
               OFX_OK;
    if (kind != FILE_NAME)
        return suites.parameters->value_at(parameter, time, field) == OFX_OK;
    const bool ok = suites.parameters->value_at(parameter, time, &text) == OFX_OK;
    *is_long |= snprintf(field, NAME_BYTES, "%s", ok && text ? text : "") >= NAME_BYTES;
    return ok;
}

const char *read_settings(OfxEffect *effect, double time, bool stage_only, Settings *settings) {
    bool is_long = false;
    for (const Row *row = ROWS;
         row < ROWS + ROW_COUNT && !(stage_only && row->offset == OF(rotation)); row++) {
        OfxParameter *parameter = row->kind > BUTTON ? find_parameter(effect, row->name) : NULL;
        if (row->kind > BUTTON &&
            !(parameter &&
              read_value(parameter, row->kind, time, (char *)settings + row->offset, &is_long)))
            return "the host did not give a parameter's value";
    }
    return is_long ? "a file's name is longer than any path can be" : NULL;
}

void follow_change(OfxEffect *effect, const char *name) {
    OfxParameter *counter = strcmp(name, "reload") == 0 ? find_parameter(effect, "reloads") : NULL;
    int count = 0;
    if (counter && suites.parameters->value(counter, &count) == OFX_OK)
        suites.parameters->set_value(counter, (count + 1) % 1000000);
}
