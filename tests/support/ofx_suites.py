"""The suites of a strict OpenFX host. Each call that breaks a rule is refused, and recorded."""

import ctypes as C
import itertools
import threading
import traceback
import weakref
from typing import ClassVar

from support import ofx_rules as rules

OK, FAILED, UNKNOWN, DEFAULT = 0, 1, 3, 14
C_TYPES = {int: C.c_int, float: C.c_double, str: C.c_char_p, "pointer": C.c_void_p}
KINDS = {"Pointer": "pointer", "String": str, "Double": float, "Int": int}
P, S, INT, REAL = C.c_void_p, C.c_char_p, C.c_int, C.c_double

# On Linux, the variable arguments that are used here lie where fixed ones would.
SIGNATURES = {
    "getPropertySet": (P, P),
    "getParamSet": (P, P),
    "clipDefine": (P, S, P),
    "clipGetHandle": (P, S, P, P),
    "clipGetImage": (P, REAL, P, P),
    "clipReleaseImage": (P,),
    "clipGetRegionOfDefinition": (P, REAL, P),
    "abort": (P,),
    "paramDefine": (P, S, S, P),
    "paramGetHandle": (P, S, P, P),
    "paramGetValue": (P, P, P, P),
    "paramGetValueAtTime": (P, REAL, P, P, P),
    "paramSetValue": (P, INT),
    "message": (P, S, S, S, P),
    "setPersistentMessage": (P, S, S, S, P),
    "clearPersistentMessage": (P,),
}


class Handle:
    """Its number is no address, so a plug-in that looked inside would crash."""

    known: ClassVar = weakref.WeakValueDictionary()
    numbers = itertools.count(1)

    def __init__(self, **fields):
        self.number = next(self.numbers)
        self.known[self.number] = self
        vars(self).update(fields)

    @classmethod
    def of(cls, number):
        found = cls.known.get(number)
        assert isinstance(found, cls), f"{number} is not a handle of a {cls.__name__}"
        return found


class Properties(Handle):
    """`given` are read-only. A name in `lacking` may be asked for, but is not there."""

    def __init__(self, allowed=None, given=None, lacking=()):
        super().__init__(rules=dict(allowed or {}), values={}, lacking=lacking, is_open=True)
        for name, value in (given or {}).items():
            values = list(value) if isinstance(value, (list, tuple)) else [value]
            kind = "pointer" if name == "OfxImagePropData" else type(values[0])
            self.rules[name] = kind, len(values), False, None
            self.values[name] = [x.encode() if kind is str else x for x in values]

    def __getitem__(self, name):
        return [x.decode() if isinstance(x, bytes) else x for x in self.values.get(name, [])]

    def rule(self, name, kind):
        assert name in self.rules, f"this set has no property {name}"
        assert self.rules[name][0] == kind, f"{name} is not of type {kind}"
        return self.rules[name][1:]

    def put(self, name, kind, index, value):
        count, is_writable, valid = self.rule(name, kind)
        assert is_writable and self.is_open, f"{name} is read-only"  # noqa: PT018
        assert not valid or (value.decode() if kind is str else value) in valid, (name, value)
        values = self.values.setdefault(name, [C_TYPES[kind]().value] * count)
        assert 0 <= index < (count or len(values) + 1), f"{name} has no index {index}"
        values[index : index + 1] = [value]


def put_at(address, kind, value, index=0):
    assert address, "a result has no place"
    C.cast(address, C.POINTER(C_TYPES[kind]))[index] = value


def property_function(name):
    """Its signature, and what it does."""
    is_set, is_many = name.startswith("propSet"), name.endswith("N")
    kind = KINDS[name[len("propSet") :].removesuffix("N")]

    def access(handle, key, number, value):
        properties, key = Properties.of(handle), key.decode()
        if key in properties.lacking:
            return UNKNOWN
        count = properties.rule(key, kind)[0]
        assert not is_many or number == count, f"{key} has {count} values, not {number}"
        for place, index in enumerate(range(number) if is_many else [number]):
            if is_set:
                own = C.cast(value, C.POINTER(C_TYPES[kind]))[place] if is_many else value
                properties.put(key, kind, index, own)
            else:
                put_at(value, kind, properties.values[key][index], place)
        return OK

    return (P, S, INT, C_TYPES[kind] if is_set and not is_many else P), access


class Suites:
    """`functions` has a method for each function that is not of the property suite."""

    def __init__(self, functions, message_version):
        self.faults, self.now = [], threading.local()
        self.functions, self.tables, self.kept = functions, {}, []
        for suite, names in rules.SUITES.items():
            self.tables[suite, 1] = self.table(names[:1] if "Message" in suite else names)
        if message_version == 2:
            self.tables["OfxMessageSuite", 2] = self.table(rules.SUITES["OfxMessageSuite"])

    def table(self, names):
        """What lies past its end is no null pointer."""
        addresses = [C.cast(self.callback(name), P) for name in names]
        return (P * (len(names) + 2))(*addresses, 1, 1)

    def callback(self, name):
        is_property = name.startswith(("propSet", "propGet")) and name != "propGetDimension"
        signature, work = (
            property_function(name)
            if is_property
            else (SIGNATURES.get(name, ()), getattr(self.functions, name, None))
        )

        def checked(*args):
            try:
                action = getattr(self.now, "action", None)
                assert action, f"{name} was called outside any action of this thread"
                assert action in rules.ONLY_IN.get(name, {action}), f"{name} in {action}"
                assert work, f"{name} is not expected"
                return work(*args) or OK
            except Exception:
                self.faults.append(traceback.format_exc())
                return FAILED

        self.kept.append(C.CFUNCTYPE(INT, *signature)(checked))
        return self.kept[-1]

    def fetch(self, _host, name, version):
        table = self.tables.get((name.decode(), version))
        return table and C.addressof(table)
