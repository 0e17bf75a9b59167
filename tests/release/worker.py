"""Answers requests, one JSON line each, with whichever version of the product is on the path.

A command takes a second to start, so one process runs them all. This file knows no module of the product.
"""

import inspect
import io
import json
import os
import runpy
import traceback
from contextlib import redirect_stdout
from unittest.mock import patch

import typer
from typer.main import get_command
from typer.testing import CliRunner

import consolidate


def application():
    with patch.object(typer.Typer, "__call__", autospec=True) as start:
        runpy.run_module("consolidate", run_name="__main__")
    return start.call_args.args[0]


APPLICATION = application()


def command(arguments, stdin):
    done = CliRunner().invoke(APPLICATION, arguments, input=stdin, catch_exceptions=False)
    return [done.exit_code, done.stdout, done.stderr]


def script(source):
    with redirect_stdout(io.StringIO()) as printed:
        exec(source, {"__name__": "__main__"})
    return printed.getvalue()


def commands():
    """Describe each command, by the words that name it."""

    def walk(words, found):
        described = [(each, _parameter(each)) for each in found.params]
        yield (
            " ".join(words),
            {
                "runs": getattr(found, "invoke_without_command", True),
                "arguments": [shape for each, shape in described if each.param_type_name == "argument"],
                "options": {
                    flag: shape
                    for each, shape in described
                    if each.param_type_name == "option"
                    for flag in (*each.opts, *each.secondary_opts)
                },
            },
        )
        for name in found.list_commands(None) if hasattr(found, "list_commands") else ():
            yield from walk([*words, name], found.get_command(None, name))

    return dict(walk([], get_command(APPLICATION)))


def _parameter(parameter):
    kind = parameter.type
    return {
        "required": parameter.required,
        "repeats": parameter.multiple or parameter.nargs == -1,
        "is_flag": getattr(parameter, "is_flag", False),
        "takes": sorted(f"={each}" for each in getattr(kind, "choices", ())) or [kind.name.split()[0]],
        "default": parameter.default,
        "min": getattr(kind, "min", None),
        "max": getattr(kind, "max", None),
    }


def exports():
    """Describe each exported class, without what it inherits from other packages."""
    described = {}
    for name in consolidate.__all__:
        exported = getattr(consolidate, name)
        if hasattr(exported, "model_rebuild"):
            # A model that is built on first use has no signature until then.
            exported.model_rebuild()
        lineage = getattr(exported, "__mro__", ())
        ours = [each for each in lineage if each.__module__.startswith("consolidate")]
        foreign = {member for each in lineage if each not in ours for member in dir(each)}
        own = {member for each in ours for member in (*vars(each), *inspect.get_annotations(each))}
        described[name] = {
            "bases": [each.__name__ for each in lineage if each.__module__ == "builtins"],
            "abstract": sorted(getattr(exported, "__abstractmethods__", ())),
            "members": {"()": _signature(exported)}
            | {
                member: _signature(getattr(exported, member, None))
                for member in own - foreign
                if not member.startswith("_")
            },
        }
    return described


def _signature(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        {
            "name": each.name,
            "kind": each.kind.name,
            "required": each.default is each.empty and not each.kind.name.startswith("VAR_"),
            "default": each.default if isinstance(each.default, str | int | float) else None,
        }
        for each in parameters
    ]


def main():
    # The product's own children and prints must not reach the channel.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    actions = {each.__name__: each for each in (command, script, commands, exports)}
    with requests, replies:
        for line in requests:
            request = json.loads(line)
            os.chdir(request["folder"])
            try:
                with patch.dict(os.environ, request["env"]):
                    reply = {"result": actions[request["action"]](*request["arguments"])}
            except Exception:  # noqa: BLE001 - the test fails with it
                reply = {"error": traceback.format_exc()}
            print(json.dumps(reply, default=str), file=replies, flush=True)


if __name__ == "__main__":
    main()
