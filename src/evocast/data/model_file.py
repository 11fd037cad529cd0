"""A fitted model of any kind as plain JSON values, with the summaries that say how its features were made."""

import base64
import hashlib
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from evocast import __version__
from evocast.errors import InputError

FORMAT_VERSION = 3
STEP_KEYS = ("tool", "version", "parameters", "inputs", "counts", "details")
_KINDS = ("survival", "signatures", "classifier")
_MOST_BYTES = 500_000_000
_ARRAY_TYPES = {"int32": "<i4", "int64": "<i8", "float32": "<f4", "float64": "<f8"}


@dataclass(frozen=True)
class ModelFile:
    """The values of a model.json.

    `content` has the `terms`, one per column that the model reads, its `horizon` and `time_unit`, and whatever else its
    estimator keeps.
    """

    kind: str
    method: str
    content: dict[str, Any]
    training_patients: list[str]  # the `name_hashes` of those who are known by name alone, without `fingerprints`
    steps: list[dict[str, Any]] = field(default_factory=list)
    written_as: int = FORMAT_VERSION

    @classmethod
    def from_json(cls, values: Any, source: object) -> "ModelFile":
        """Check the values of a model.json, and bring them to the present format."""
        if not isinstance(values, dict) or values.get("format") != "evocast-model":
            raise InputError(f"{source}: this is not a whole model.json from evocast.")
        if values.get("format_version") not in range(1, FORMAT_VERSION + 1) or values.get("kind") not in _KINDS:
            raise InputError(f"{source}: this model needs a later evocast; it is from {values.get('evocast_version')}.")
        content = dict(values)
        if content.pop("checksum", None) != _checksum(content):
            raise InputError(f"{source}: the model was damaged or edited. Use the file as evocast wrote it.")
        del content["format"], content["evocast_version"]
        version = content.pop("format_version")
        shared = {name: content.pop(name) for name in ("kind", "method", "training_patients", "steps")}
        return cls(**shared, content=_migrated(content, shared["kind"], version), written_as=version)

    def to_json(self) -> dict[str, Any]:
        values = {"format": "evocast-model", "format_version": FORMAT_VERSION, "evocast_version": __version__}
        values |= {"kind": self.kind, "method": self.method, **self.content}
        values |= {"training_patients": self.training_patients, "steps": self.steps}
        return values | {"checksum": _checksum(values)}

    def with_steps(self, steps: Sequence[Mapping[str, Any]]) -> "ModelFile":
        """Record the summaries of the earlier steps, and what they say of the outcome."""
        horizon = next((step["parameters"].get("horizon") for step in steps if step["tool"] == "import-clinical"), None)
        unit = self.content["time_unit"] or time_unit(steps)
        return replace(
            self,
            content=self.content | {"horizon": self.content["horizon"] or horizon, "time_unit": unit},
            training_patients=sorted({*self.training_patients, *outcomes_seen(steps)}),
            steps=[{key: step[key] for key in STEP_KEYS} for step in steps],
        )

    def step(self, tool: str) -> dict[str, Any] | None:
        return next((step for step in self.steps if step["tool"] == tool), None)


def name_hashes(names: Iterable[object]) -> list[str]:
    """What a model keeps in place of its patients' names."""
    return [hashlib.sha256(str(name).encode()).hexdigest()[:16] for name in names]


def time_unit(steps: Iterable[Mapping[str, Any]]) -> str | None:
    return next(filter(None, (step["details"].get("time_unit") for step in steps)), None)


def outcomes_seen(steps: Iterable[Mapping[str, Any]]) -> list[str]:
    """The `name_hashes` of the patients whose outcomes shaped the features."""
    return [patient for step in steps for patient in step["details"].get("outcome_patients", ())]


def as_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def packed(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Arrays become compressed text, so that 5,000 trees take under a megabyte."""
    return {name: _pack(value) if isinstance(value, np.ndarray) else value for name, value in fields.items()}


def unpacked(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _unpack(**value) if isinstance(value, dict) else value for name, value in fields.items()}


def _migrated(content: dict[str, Any], kind: str, version: int) -> dict[str, Any]:
    """Format 2 added squared terms to survival models. Format 3 gave every kind the same terms and outcome fields."""
    if version == FORMAT_VERSION:
        return content
    if kind == "signatures":
        content["terms"] = [
            {"block": block, "feature": name, "category": None, "median": gene["mean"], "log_unit": 0.0}
            | {"centre": gene["mean"], "scale": gene["sd"], "clip": None, "missing_share": 1.0}
            | {"minimum": gene["minimum"], "maximum": gene["maximum"]}
            for (block, name), gene in {(gene["block"], gene["gene"]): gene for gene in content["genes"]}.items()
        ]
    terms = [{"squared": False} | term for term in content["terms"]]
    return {"horizon": None, "median_time": None, "intercept": 0.0} | content | {"terms": terms}


def _checksum(values: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _pack(array: np.ndarray) -> dict[str, Any]:
    kind = array.dtype.name
    if array.dtype.kind == "i":
        kind = "int32" if np.abs(array).max(initial=0) < 2**31 else "int64"
    data = zlib.compress(array.astype(_ARRAY_TYPES[kind]).tobytes())
    return {"type": kind, "shape": list(array.shape), "zlib_base64": base64.b64encode(data).decode()}


def _unpack(type: str, shape: list[int], zlib_base64: str) -> np.ndarray:
    unpacker = zlib.decompressobj()
    data = unpacker.decompress(base64.b64decode(zlib_base64), _MOST_BYTES)
    if not unpacker.eof:
        raise InputError("The model holds an array of over 500 MB. Train it with fewer --submodels or --trees.")
    return np.frombuffer(data, _ARRAY_TYPES[type]).astype(type).reshape(shape)
