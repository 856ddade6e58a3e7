"""Holds every JSON document that a test sees to the installed schema."""
import functools
import json
from pathlib import Path

import fastjsonschema

TEXT = (Path(__file__).resolve().parents[2] / "schema/peerlane.schema.json").read_text()
COMMANDS = [choice["$ref"].split("/")[-1] for choice in json.loads(TEXT)["anyOf"]]


def _close(node):
    return {**node, "additionalProperties": False} if "properties" in node else node


@functools.cache
def _validator(command, closed):
    definitions = json.loads(TEXT, object_hook=_close if closed else None)["definitions"]
    return fastjsonschema.compile({**definitions[command], "definitions": definitions})


def validate(command, document, closed=True):
    """`closed` also refuses fields that the schema does not describe, as its users must not."""
    _validator(command, closed)(document)
