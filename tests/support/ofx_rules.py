"""What OpenFX 1.4 lets an image effect do with each kind of property set, and in each action.

A rule is a type, a count (0 for any), whether the plug-in may write it, and any valid values. A
property that is not listed here is refused, even if the specification has it.
"""

FLAG = {0, 1}
CONTEXTS = {f"OfxImageEffectContext{x}" for x in ("Generator", "Filter", "General", "Paint")}
DEPTHS = {f"OfxBitDepth{x}" for x in ("Byte", "Short", "Half", "Float")}
COMPONENTS = {f"OfxImageComponent{x}" for x in ("RGBA", "RGB", "Alpha")}
PREMULTIPLIED, UNPREMULTIPLIED = "OfxImageAlphaPremultiplied", "OfxImageAlphaUnPremultiplied"
SAFETIES = {f"OfxImageEffectRender{x}" for x in ("Unsafe", "InstanceSafe", "FullySafe")}
ANIMATION = {
    f"OfxParamType{x}": f"OfxParamHostPropSupports{x}Animation"
    for x in ("String", "Boolean", "Choice")
}


def writable(kind, count=1, values=None):
    return kind, count, True, values


LABEL = {"OfxPropLabel": writable(str)}
EFFECT_DESCRIPTOR = LABEL | {
    "OfxPropPluginDescription": writable(str),
    "OfxImageEffectPluginPropGrouping": writable(str),
    "OfxImageEffectPropSupportedContexts": writable(str, 0, CONTEXTS),
    "OfxImageEffectPropSupportedPixelDepths": writable(str, 0, DEPTHS),
    "OfxImageEffectPluginRenderThreadSafety": writable(str, 1, SAFETIES),
    "OfxImageEffectPluginPropHostFrameThreading": writable(int, 1, FLAG),
    "OfxImageEffectPropSupportsTiles": writable(int, 1, FLAG),
    "OfxImageEffectPropSupportsMultiResolution": writable(int, 1, FLAG),
    "OfxImageEffectPropSupportsMultipleClipPARs": writable(int, 1, FLAG),
}
CLIP_DESCRIPTOR = LABEL | {
    "OfxImageEffectPropSupportedComponents": writable(str, 0, COMPONENTS),
    "OfxImageEffectPropSupportsTiles": writable(int, 1, FLAG),
    "OfxImageClipPropOptional": writable(int, 1, FLAG),
}
EFFECT_INSTANCE = {"OfxPropInstanceData": writable("pointer")}
PREFERENCES = {
    "OfxImageEffectPropPreMultiplication": writable(str, 1, {PREMULTIPLIED, UNPREMULTIPLIED}),
    "OfxImageEffectFrameVarying": writable(int, 1, FLAG),
}

# Each type's values, and how many it has.
PARAMETER_TYPES = {
    "OfxParamTypeInteger": (int, 1),
    "OfxParamTypeBoolean": (int, 1),
    "OfxParamTypeChoice": (int, 1),
    "OfxParamTypeDouble": (float, 1),
    "OfxParamTypeDouble3D": (float, 3),
    "OfxParamTypeRGB": (float, 3),
    "OfxParamTypeString": (str, 1),
    "OfxParamTypeGroup": (None, 0),
    "OfxParamTypePushButton": (None, 0),
}


def parameter_rules(type_name):
    kind, count = PARAMETER_TYPES[type_name]
    short = type_name.removeprefix("OfxParamType")
    rules = LABEL | {f"OfxParamProp{x}": writable(str) for x in ("ScriptName", "Hint", "Parent")}
    rules["OfxParamPropSecret"] = writable(int, 1, FLAG)
    if kind:
        rules["OfxParamPropDefault"] = writable(kind, count)
        rules["OfxParamPropAnimates"] = writable(int, 1, FLAG)
    if kind is float or short == "Integer":
        for limit in "Min", "Max", "DisplayMin", "DisplayMax":
            rules[f"OfxParamProp{limit}"] = writable(kind, count)
    if short.startswith("Double"):
        types = {"OfxParamDoubleTypePlain", "OfxParamDoubleTypeAngle"}
        rules["OfxParamPropDoubleType"] = writable(str, 1, types)
    if short == "String":
        rules["OfxParamPropStringMode"] = writable(str, 1, {"OfxParamStringIsFilePath"})
        rules["OfxParamPropStringFilePathExists"] = writable(int, 1, FLAG)
    if short == "Choice":
        rules["OfxParamPropChoiceOption"] = writable(str, 0)
    if short == "Group":
        rules["OfxParamPropGroupOpen"] = writable(int, 1, FLAG)
    return rules


LOAD, DESCRIBE, UNLOAD = "OfxActionLoad", "OfxActionDescribe", "OfxActionUnload"
CREATE, DESTROY = "OfxActionCreateInstance", "OfxActionDestroyInstance"
CHANGED, PURGE = "OfxActionInstanceChanged", "OfxActionPurgeCaches"
IN_CONTEXT, RENDER = "OfxImageEffectActionDescribeInContext", "OfxImageEffectActionRender"
DEFINITION = "OfxImageEffectActionGetRegionOfDefinition"
INTEREST = "OfxImageEffectActionGetRegionsOfInterest"

# The only actions in which these may be called.
ONLY_IN = {
    "clipDefine": {IN_CONTEXT},
    "paramDefine": {IN_CONTEXT},
    "clipGetImage": {RENDER, CHANGED},
    "clipGetRegionOfDefinition": {RENDER, CHANGED, DEFINITION, INTEREST},
    "paramSetValue": {CREATE, CHANGED},
    "paramGetValue": {CREATE, CHANGED},  # Elsewhere, a value must be asked for at a time.
    "abort": {RENDER},
}

# Each suite's functions, in order. A call of one that the host does not have is a fault too.
SUITES = {
    "OfxPropertySuite": [
        *(
            f"prop{verb}{kind}{many}"
            for verb in ("Set", "Get")
            for many in ("", "N")
            for kind in ("Pointer", "String", "Double", "Int")
        ),
        "propReset",
        "propGetDimension",
    ],
    "OfxImageEffectSuite": [
        "getPropertySet",
        "getParamSet",
        "clipDefine",
        "clipGetHandle",
        "clipGetPropertySet",
        "clipGetImage",
        "clipReleaseImage",
        "clipGetRegionOfDefinition",
        "abort",
        *(f"imageMemory{x}" for x in ("Alloc", "Free", "Lock", "Unlock")),
    ],
    "OfxParameterSuite": [
        f"param{x}"
        for x in (
            "Define",
            "GetHandle",
            "SetGetPropertySet",
            "GetPropertySet",
            "GetValue",
            "GetValueAtTime",
            "GetDerivative",
            "GetIntegral",
            "SetValue",
            "SetValueAtTime",
            "GetNumKeys",
            "GetKeyTime",
            "GetKeyIndex",
            "DeleteKey",
            "DeleteAllKeys",
            "Copy",
            "EditBegin",
            "EditEnd",
        )
    ],
    "OfxMessageSuite": ["message", "setPersistentMessage", "clearPersistentMessage"],
}
