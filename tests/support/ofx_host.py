"""A small OpenFX host for lumat's node, which owes nothing to the node's own header.

Its pictures have rows from the top, as the other tests' do. It hands them over with padded rows,
and checks that nothing outside the render window was written.
"""

import ctypes as C
import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from support import ofx_rules as rules
from support.ofx_suites import DEFAULT, FAILED, OK, Handle, P, Properties, S, Suites, put_at
from support.program import PROGRAM

GUARD = -12345.0
FETCH = C.CFUNCTYPE(P, P, S, C.c_int)
PROJECT = 64.0, 48.0


class HostStruct(C.Structure):
    _fields_ = ("properties", P), ("fetch", FETCH)


class Plugin(C.Structure):
    _fields_ = (
        ("api", S),
        ("api_version", C.c_int),
        ("identifier", S),
        ("major", C.c_uint),
        ("minor", C.c_uint),
        ("set_host", C.CFUNCTYPE(None, P)),
        ("act", C.CFUNCTYPE(C.c_int, S, P, P, P)),
    )


def plugin_file(bundle=None):
    (found,) = Path(bundle or PROGRAM.with_name("lumat.ofx.bundle")).glob("Contents/Linux-*/*.ofx")
    return found


class RenderError(Exception):
    """An action failed, with this message on the node."""


@dataclass
class Picture:
    """An input, at the render's scale. `corner` is its bottom left pixel."""

    pixels: np.ndarray
    corner: tuple = (0, 0)
    aspect: float = 1.0
    state: str = rules.PREMULTIPLIED
    region: tuple = ()  # If it is not the pixels' own.
    buffers: dict = field(default_factory=dict)


class Effect(Handle):
    pass


class Clip(Handle):
    pass


class Parameter(Handle):
    pass


class ParameterSet(Handle):
    pass


class Image(Properties):
    def __init__(self, rows, corner, is_top_down, aspect, state):
        """`rows` has three pixels of padding, and is in the order of the memory."""
        self.rows = rows
        first = rows[-1] if is_top_down else rows[0]
        bounds = *corner, corner[0] + rows.shape[1] - 3, corner[1] + len(rows)
        super().__init__(
            given={
                "OfxImagePropData": first.ctypes.data,
                "OfxImagePropRowBytes": rows.strides[0] * (-1 if is_top_down else 1),
                "OfxImagePropBounds": bounds,
                "OfxImagePropRegionOfDefinition": bounds,
                "OfxImagePropPixelAspectRatio": aspect,
                "OfxImageEffectPropPixelDepth": "OfxBitDepthFloat",
                "OfxImageEffectPropComponents": "OfxImageComponentRGBA",
                "OfxImageEffectPropPreMultiplication": state,
            }
        )


class Functions:
    """The suites' functions, by their names in the specification."""

    def getPropertySet(self, effect, result):
        put_at(result, "pointer", Effect.of(effect).properties.number)

    def getParamSet(self, effect, result):
        put_at(result, "pointer", Effect.of(effect).parameter_set.number)

    def clipDefine(self, effect, name, result):
        clips = Effect.of(effect).clips
        assert name.decode() not in clips
        clips[name.decode()] = Properties(rules.CLIP_DESCRIPTOR)
        put_at(result, "pointer", clips[name.decode()].number)

    def paramDefine(self, owner, kind, name, result):
        parameters, kind = ParameterSet.of(owner).parameters, kind.decode()
        assert name.decode() not in parameters
        own = Parameter(kind=kind, properties=Properties(rules.parameter_rules(kind)))
        parameters[name.decode()] = own
        put_at(result, "pointer", own.properties.number)

    def paramGetHandle(self, owner, name, result, properties):
        assert not properties
        put_at(result, "pointer", ParameterSet.of(owner).instances[name.decode()].number)

    def paramGetValueAtTime(self, handle, time, *results):
        parameter = Parameter.of(handle)
        kind, count = rules.PARAMETER_TYPES[parameter.kind]
        value = parameter.value(time) if callable(parameter.value) else parameter.value
        value = parameter.choices.index(value) if value in parameter.choices else value
        assert count > 0
        parameter.lent = [bytes(Path(value)) if value else b""] if kind is str else np.ravel(value)
        for result, own in zip(results[:count], parameter.lent, strict=True):
            put_at(result, kind, own if kind is str else kind(own))

    def paramGetValue(self, handle, *results):
        self.paramGetValueAtTime(handle, 0, *results)

    def paramSetValue(self, handle, value):
        assert rules.PARAMETER_TYPES[Parameter.of(handle).kind] == (int, 1)
        Parameter.of(handle).value = value

    def clipGetHandle(self, effect, name, result, properties):
        node, name = Node.of(effect), name.decode()
        clip = node.clips[name]
        is_connected = name == "Output" or node.inputs.get(name) is not None
        clip.properties.values["OfxImageClipPropConnected"] = [int(is_connected)]
        put_at(result, "pointer", clip.number)
        if properties:
            put_at(properties, "pointer", clip.properties.number)

    def clipGetRegionOfDefinition(self, handle, time, result):
        clip = Clip.of(handle)
        for k, value in enumerate(clip.node.region_of(clip.name, time)):
            put_at(result, float, value, k)

    def clipGetImage(self, handle, time, region, result):
        clip = Clip.of(handle)
        node = clip.node
        assert time == node.time, "it has not asked for other frames"
        if region:
            assert (C.c_double * 4).from_address(region)[:] == node.interests[clip.name]
        image = node.output if clip.name == "Output" else node.image_of(clip.name, time)
        if image is None:
            return FAILED
        node.lent.append(image)
        return put_at(result, "pointer", image.number)

    def clipReleaseImage(self, handle):
        Image.of(handle).node.lent.remove(Image.of(handle))

    def abort(self, effect):
        return int(Node.of(effect).should_abort())

    def message(self, effect, kind, _id, form, text):
        assert form == b"lumat: %s"
        assert kind in (b"OfxMessageError", b"OfxMessageWarning", b"OfxMessageLog")
        Node.of(effect).note = C.string_at(text).decode(errors="replace")

    def setPersistentMessage(self, effect, kind, *rest):
        assert kind != b"OfxMessageLog"
        self.message(effect, kind, *rest)

    def clearPersistentMessage(self, effect):
        Node.of(effect).note = ""


class Host:
    """An old one has the first version of the message suite, animates only numbers, has no draft
    flag, and gives every picture the project's size."""

    def __init__(self, is_old=False, is_top_down=False, bundle=None):
        self.is_old, self.is_top_down = is_old, is_top_down
        self.suites = Suites(Functions(), 1 if is_old else 2)
        able = [f"OfxImageEffectPropSupports{x}" for x in ("MultiResolution", "MultipleClipPARs")]
        self.properties = Properties(
            given=dict.fromkeys([*able, *rules.ANIMATION.values()], int(not is_old))
        )
        self.struct = HostStruct(self.properties.number, FETCH(self.suites.fetch))
        self.library = C.CDLL(str(plugin_file(bundle)))
        self.library.OfxGetPlugin.restype = C.POINTER(Plugin)
        assert self.library.OfxGetNumberOfPlugins() == 1
        self.plugin = self.library.OfxGetPlugin(0).contents
        assert (self.plugin.api, self.plugin.api_version) == (b"OfxImageEffectPluginAPI", 1)
        self.plugin.set_host(C.addressof(self.struct))
        self.nodes = []
        assert self.act(rules.LOAD) in (OK, DEFAULT)
        self.descriptor = self.describe(rules.DESCRIBE)

    def act(self, action, effect=None, given=None, out=None, lacking=()):
        inside = None if given is None else Properties(given=given, lacking=lacking)
        self.suites.now.action = action
        status = self.plugin.act(action.encode(), *(x and x.number for x in (effect, inside, out)))
        self.suites.now.action = None
        assert self.suites.faults == [], self.suites.faults[0]
        return status

    def describe(self, action, given=None):
        effect = Effect(
            properties=Properties(rules.EFFECT_DESCRIPTOR),
            clips={},
            parameter_set=ParameterSet(parameters={}),
        )
        assert self.act(action, effect, given) == OK
        return effect

    def describe_in(self, context):
        name = f"OfxImageEffectContext{context}"
        assert name in self.descriptor.properties["OfxImageEffectPropSupportedContexts"]
        effect = self.describe(rules.IN_CONTEXT, {"OfxImageEffectPropContext": name})
        assert "Output" in effect.clips
        for clip, own in effect.clips.items():
            assert "OfxImageComponentRGBA" in own["OfxImageEffectPropSupportedComponents"]
            if context == "Filter" and clip != "Output":
                assert any(own["OfxImageClipPropOptional"]) == (clip != "Source")
        parameters = effect.parameter_set.parameters
        for own in parameters.values():
            for parent in own.properties["OfxParamPropParent"]:
                assert parameters[parent].kind == "OfxParamTypeGroup"
            if self.is_old and own.kind in rules.ANIMATION:
                assert own.properties["OfxParamPropAnimates"] == [0]
        return effect

    def node(self, context="General", **values):
        self.nodes.append(Node(self, self.describe_in(context)))
        self.nodes[-1].set(**values)
        return self.nodes[-1]

    def close(self):
        while self.nodes:
            assert self.act(rules.DESTROY, self.nodes.pop()) in (OK, DEFAULT)
        assert self.act(rules.UNLOAD) in (OK, DEFAULT)


class Node(Effect):
    """A parameter's value, or an input, may be a function of the time."""

    def __init__(self, host, descriptor):
        given = {"OfxImageEffectPropProjectSize": PROJECT}
        super().__init__(host=host, properties=Properties(rules.EFFECT_INSTANCE, given))
        self.inputs, self.lent, self.note, self.scale = {}, [], "", 1.0
        self.should_abort = lambda: False
        connected = {"OfxImageClipPropConnected": 0}
        self.clips = {
            name: Clip(node=self, name=name, properties=Properties(given=connected))
            for name in descriptor.clips
        }
        self.parameter_set = ParameterSet(instances={})
        for name, own in descriptor.parameter_set.parameters.items():
            self.parameter_set.instances[name] = Parameter(
                kind=own.kind,
                value=own.properties["OfxParamPropDefault"] or 0,
                choices=own.properties["OfxParamPropChoiceOption"],
                animates=own.properties["OfxParamPropAnimates"] == [1],
            )
        assert host.act(rules.CREATE, self) == OK
        aspect = {} if host.is_old else {"OfxImageClipPropPAR_Output": rules.writable(float)}
        self.preferences = Properties(rules.PREFERENCES | aspect)
        assert host.act("OfxImageEffectActionGetClipPreferences", self, out=self.preferences) == OK

    def set(self, **values):
        for name, value in values.items():
            if name in self.clips:
                self.inputs[name] = value
            else:
                parameter = self.parameter_set.instances[name]
                assert parameter.animates or not callable(value)
                parameter.value = value
            given = {"OfxPropName": name, "OfxPropChangeReason": "OfxChangeUserEdited"}
            assert self.host.act(rules.CHANGED, self, given) in (OK, DEFAULT)
        return self

    def picture_of(self, name, time):
        given = self.inputs[name](time) if callable(self.inputs[name]) else self.inputs[name]
        return given if isinstance(given, Picture) else Picture(given)

    def region_of(self, name, time):
        picture = self.picture_of(name, time)
        if picture.region:
            return picture.region
        (x, y), (height, width) = picture.corner, picture.pixels.shape[:2]
        box = np.array([x, y, x + width, y + height]) * [picture.aspect, 1, picture.aspect, 1]
        return box / self.scale

    def image(self, rows, *rest):
        image = Image(rows, rest[0], self.host.is_top_down, *rest[1:])
        image.node = self
        return image

    def image_of(self, name, time):
        picture, order = self.picture_of(name, time), 1 if self.host.is_top_down else -1
        if picture.pixels is None:
            return None
        height, width, channels = picture.pixels.shape
        if order not in picture.buffers:
            rows = picture.buffers[order] = np.full((height, width + 3, 4), np.nan, np.float32)
            rows[::order, :width, 3] = 1
            rows[::order, :width, :channels] = picture.pixels
        return self.image(picture.buffers[order], picture.corner, picture.aspect, picture.state)

    def succeed(self, action, given, out=None, lacking=()):
        status = self.host.act(action, self, given, out, lacking)
        assert self.lent == []
        if status == FAILED:
            assert self.note
            raise RenderError(self.note)
        assert status == OK or (status == DEFAULT and action == rules.INTEREST)

    def prepare(self, time, scale, aspect=1.0):
        """Asks for the regions, and returns the output's size in pixels."""
        self.time, self.scale = float(time), float(scale)
        given = {"OfxPropTime": self.time, "OfxImageEffectPropRenderScale": [self.scale] * 2}
        region, name = [0.0, 0.0, *PROJECT], "OfxImageEffectPropRegionOfDefinition"
        if not self.host.is_old:
            out = Properties({name: rules.writable(float, 4)})
            self.succeed(rules.DEFINITION, given, out)
            region = out[name]
        names = {clip: f"OfxImageClipPropRoI_{clip}" for clip in self.clips if clip != "Output"}
        out = Properties(dict.fromkeys(names.values(), rules.writable(float, 4)))
        self.succeed(rules.INTEREST, given | {"OfxImageEffectPropRegionOfInterest": region}, out)
        self.interests = {clip: out[name] for clip, name in names.items()}
        assert region[:2] == [0, 0]
        return math.ceil(region[2] * scale / aspect), math.ceil(region[3] * scale)

    def render_into(self, rows, window, aspect=1.0, is_draft=False):
        self.output = self.image(rows, (0, 0), aspect, rules.PREMULTIPLIED)
        draft = "OfxImageEffectPropRenderQualityDraft"
        given = {
            "OfxPropTime": self.time,
            "OfxImageEffectPropRenderScale": [self.scale] * 2,
            "OfxImageEffectPropRenderWindow": window,
            draft: int(is_draft),
        }
        self.succeed(
            "OfxImageEffectActionRender", given, lacking=[draft] if self.host.is_old else []
        )

    def render(self, time=1, scale=1, window=None, aspect=1.0, is_draft=False):
        """The window's picture. That is x1, y1, x2, y2 from the bottom left."""
        width, height = self.prepare(time, scale, aspect)
        x1, y1, x2, y2 = window = window or (0, 0, width, height)
        rows = np.full((height, width + 3, 4), GUARD, np.float32)
        self.render_into(rows, window, aspect, is_draft)
        upward = rows[::-1] if self.host.is_top_down else rows
        picture = upward[y1:y2, x1:x2][::-1].astype(np.float64)
        upward[y1:y2, x1:x2] = GUARD
        assert (rows == GUARD).all()
        return picture


def workers(parent="self"):
    """The processes of this one's nodes."""
    found = []
    for listing in Path(f"/proc/{parent}/task").glob("*/children"):
        found += [int(child) for child in listing.read_text().split()]
    return [x for x in found if Path(f"/proc/{x}/comm").read_text() == "lumat-worker\n"]
