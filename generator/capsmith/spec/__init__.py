"""A spec's YAML becomes a checked, immutable model: parse, resolve, validate, bind."""

from capsmith.spec.load import load_spec, parse_spec
from capsmith.spec.model import Spec

__all__ = ["Spec", "load_spec", "parse_spec"]
