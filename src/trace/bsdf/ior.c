#include "trace/bsdf/ior.h"

#include "base/context.h"

#include <strings.h>

static const struct {
    const char *name;
    float ior;
} DIELECTRICS[] = {
    {"acetone", 1.36f},
    {"acrylic glass", 1.49f},
    {"air", 1.000277f},
    {"amber", 1.55f},
    {"benzene", 1.501f},
    {"bk7", 1.5046f},
    {"bromine", 1.661f},
    {"carbon dioxide", 1.00045f},
    {"carbon tetrachloride", 1.461f},
    {"diamond", 2.419f},
    {"ethanol", 1.361f},
    {"fused quartz", 1.458f},
    {"glycerol", 1.4729f},
    {"helium", 1.000036f},
    {"hydrogen", 1.000132f},
    {"pet", 1.575f},
    {"polypropylene", 1.49f},
    {"pyrex", 1.47f},
    {"silicone oil", 1.52045f},
    {"sodium chloride", 1.544f},
    {"vacuum", 1},
    {"water", 1.333f},
    {"water ice", 1.31f},
};

/* Measured spectra from the luxpop database, as Mitsuba 3.9 reduces them to RGB. */
static const Conductor CONDUCTORS[] = {
    {"none", {0, 0, 0}, {1, 1, 1}}, /* A perfect mirror. */
    {"Ag", {0.15528f, 0.11673f, 0.13839f}, {4.8284f, 3.1222f, 2.1469f}},
    {"Al", {1.6575f, 0.8804f, 0.52124f}, {9.2238f, 6.2695f, 4.837f}},
    {"Au", {0.14304f, 0.37531f, 1.442f}, {3.983f, 2.3856f, 1.6034f}},
    {"Be", {4.185f, 3.185f, 2.7841f}, {3.8355f, 3.0101f, 2.869f}},
    {"Be_palik", {4.185f, 3.185f, 2.7841f}, {3.8355f, 3.0101f, 2.869f}},
    {"Cr", {4.3697f, 2.9165f, 1.6549f}, {5.2065f, 4.2313f, 3.7547f}},
    {"CsI", {2.1449f, 1.7023f, 1.6624f}, {0, 0, 0}},
    {"CsI_palik", {2.1449f, 1.7023f, 1.6624f}, {0, 0, 0}},
    {"Cu", {0.20101f, 0.92375f, 1.1022f}, {3.9133f, 2.453f, 2.1421f}},
    {"Cu2O", {3.5518f, 2.9499f, 2.7519f}, {0.11421f, 0.1939f, 0.60613f}},
    {"Cu2O_palik", {3.5518f, 2.9499f, 2.7519f}, {0.11421f, 0.1939f, 0.60613f}},
    {"CuO", {3.2475f, 2.4478f, 2.2102f}, {0.52109f, 0.57003f, 0.72218f}},
    {"CuO_palik", {3.2475f, 2.4478f, 2.2102f}, {0.52109f, 0.57003f, 0.72218f}},
    {"Cu_palik", {0.21323f, 0.91972f, 1.1024f}, {3.9219f, 2.4573f, 2.1366f}},
    {"Hg", {2.3989f, 1.44f, 0.90957f}, {6.3276f, 4.3719f, 3.4218f}},
    {"HgTe", {4.779f, 3.2312f, 2.6599f}, {1.6316f, 1.5808f, 1.7293f}},
    {"HgTe_palik", {4.779f, 3.2312f, 2.6599f}, {1.6316f, 1.5808f, 1.7293f}},
    {"Hg_palik", {2.3989f, 1.44f, 0.90957f}, {6.3276f, 4.3719f, 3.4218f}},
    {"Ir", {3.0863f, 2.0822f, 1.6179f}, {5.5922f, 4.0671f, 3.2673f}},
    {"Ir_palik", {3.0863f, 2.0822f, 1.6179f}, {5.5922f, 4.0671f, 3.2673f}},
    {"K", {0.064043f, 0.04641f, 0.038185f}, {2.1042f, 1.3489f, 0.91313f}},
    {"K_palik", {0.064043f, 0.04641f, 0.038185f}, {2.1042f, 1.3489f, 0.91313f}},
    {"Li", {0.26579f, 0.19562f, 0.22095f}, {3.5402f, 2.3111f, 1.6686f}},
    {"Li_palik", {0.26579f, 0.19562f, 0.22095f}, {3.5402f, 2.3111f, 1.6686f}},
    {"Mo", {4.484f, 3.5251f, 2.7763f}, {4.1114f, 3.4208f, 3.1506f}},
    {"Mo_palik", {4.484f, 3.5251f, 2.7763f}, {4.1114f, 3.4208f, 3.1506f}},
    {"Na_palik", {0.060269f, 0.056141f, 0.061988f}, {3.1793f, 2.1125f, 1.579f}},
    {"Nb", {3.4201f, 2.7901f, 2.3956f}, {3.4414f, 2.7377f, 2.5797f}},
    {"Nb_palik", {3.4201f, 2.7901f, 2.3956f}, {3.4414f, 2.7377f, 2.5797f}},
    {"Ni_palik", {2.3673f, 1.6634f, 1.4671f}, {4.4988f, 3.0502f, 2.3454f}},
    {"Rh", {2.5858f, 1.8602f, 1.5543f}, {6.7823f, 4.703f, 3.9761f}},
    {"Rh_palik", {2.5858f, 1.8602f, 1.5543f}, {6.7823f, 4.703f, 3.9761f}},
    {"Se", {4.0583f, 2.8429f, 2.8209f}, {0.75405f, 0.63844f, 0.52181f}},
    {"Se-e", {5.7228f, 4.1657f, 4.0813f}, {0.87114f, 1.1052f, 1.5653f}},
    {"Se-e_palik", {5.7228f, 4.1657f, 4.0813f}, {0.87114f, 1.1052f, 1.5653f}},
    {"Se_palik", {4.0583f, 2.8429f, 2.8209f}, {0.75405f, 0.63844f, 0.52181f}},
    {"SnTe", {4.5242f, 1.9816f, 1.2816f}, {0, 0, 0}},
    {"SnTe_palik", {4.5242f, 1.9816f, 1.2816f}, {0, 0, 0}},
    {"Ta", {2.0627f, 2.3929f, 2.6279f}, {2.4084f, 1.7415f, 1.947f}},
    {"Ta_palik", {2.0627f, 2.3929f, 2.6279f}, {2.4084f, 1.7415f, 1.947f}},
    {"Te", {7.3902f, 4.4821f, 2.6371f}, {3.256f, 3.5271f, 3.2921f}},
    {"Te-e", {7.5089f, 4.2964f, 2.37f}, {5.5839f, 4.9472f, 3.9976f}},
    {"Te-e_palik", {7.5089f, 4.2964f, 2.37f}, {5.5839f, 4.9472f, 3.9976f}},
    {"Te_palik", {7.3902f, 4.4821f, 2.6371f}, {3.256f, 3.5271f, 3.2921f}},
    {"ThF4", {1.8307f, 1.4422f, 1.3876f}, {0, 0, 0}},
    {"ThF4_palik", {1.8307f, 1.4422f, 1.3876f}, {0, 0, 0}},
    {"TiC", {3.7005f, 2.8374f, 2.5823f}, {3.2656f, 2.3516f, 2.1728f}},
    {"TiC_palik", {3.7005f, 2.8374f, 2.5823f}, {3.2656f, 2.3516f, 2.1728f}},
    {"TiN", {1.6484f, 1.1505f, 1.3798f}, {3.3683f, 1.9435f, 1.1021f}},
    {"TiN_palik", {1.6484f, 1.1505f, 1.3798f}, {3.3683f, 1.9435f, 1.1021f}},
    {"VC", {3.6576f, 2.7527f, 2.5327f}, {3.0683f, 2.1987f, 1.9632f}},
    {"VC_palik", {3.6576f, 2.7527f, 2.5327f}, {3.0683f, 2.1987f, 1.9632f}},
    {"VN", {2.8656f, 2.1192f, 1.9401f}, {3.0322f, 2.0561f, 1.6163f}},
    {"VN_palik", {2.8656f, 2.1192f, 1.9401f}, {3.0322f, 2.0561f, 1.6163f}},
    {"V_palik", {4.2776f, 3.5129f, 2.7611f}, {3.4913f, 2.8895f, 3.1115f}},
    {"W", {4.3708f, 3.3002f, 2.9984f}, {3.5006f, 2.6049f, 2.2732f}},
    {"a-C", {2.944f, 2.2271f, 1.9682f}, {0.88746f, 0.7993f, 0.81529f}},
    {"d-C", {2.7087f, 2.3188f, 2.2289f}, {0, 0, 0}},
    {"d-C_palik", {2.7087f, 2.3188f, 2.2289f}, {0, 0, 0}},
};

/* 0 if the name is unknown. */
static float dielectric_ior(const char *name) {
    for (size_t i = 0; i < COUNT_OF(DIELECTRICS); i++)
        if (strcasecmp(name, DIELECTRICS[i].name) == 0)
            return DIELECTRICS[i].ior;
    return 0;
}

static float get_ior(Loader *loader, const Element *plugin, const char *name,
                     const char *fallback) {
    const Element *property = find_property(loader, plugin, name);
    if (property && !has_tag(property, "string"))
        return (float)get_bounded(loader, plugin, name, 1, 0.01, 100);
    const char *substance = get_string(loader, plugin, name, fallback);
    const float ior = dielectric_ior(substance);
    if (ior == 0)
        reject(loader, property, LUMAT_ERROR_FORMAT, "no index of refraction is known for \"%s\"",
               substance);
    return ior > 0 ? ior : 1;
}

float get_relative_ior(Loader *loader, const Element *plugin, const char *inside) {
    const float interior = get_ior(loader, plugin, "int_ior", inside);
    return interior / get_ior(loader, plugin, "ext_ior", "air");
}

const Conductor *find_conductor(const char *name) {
    for (size_t i = 0; i < COUNT_OF(CONDUCTORS); i++)
        if (strcasecmp(name, CONDUCTORS[i].name) == 0)
            return &CONDUCTORS[i];
    return NULL;
}
