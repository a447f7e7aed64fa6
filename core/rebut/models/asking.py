"""Asks a model for JSON, or for prose, until the reply can be read.

Each request depends only on the first and on the completions so far, so recorded calls replay exactly.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from pydantic import JsonValue, ValidationError

from rebut.models.extraction import (
    CutOff,
    NoJson,
    extract_json,
    partial_json,
    prose_without_reasoning,
    without_reasoning,
)
from rebut.models.model import Declined, InvalidReply, Message, Model, Request, Unreadable
from rebut.models.reply_schema import respelled, restored

__all__ = ["ask", "partial_json"]

_T = TypeVar("_T")

_TRIES = 3
_QUOTED_CHARACTERS = 6_000
_BE_BRIEF = "Keep the reply short, do not repeat yourself, and finish it."


async def ask(
    model: Model,
    request: Request,
    read: Callable[[JsonValue], _T],
    on_text: Callable[[str], None] | None = None,
) -> _T:
    """Returns what `read` makes of the reply. `on_text` gets the text so far, and starts over at each try."""
    schema, originals = respelled(request.schema)
    attempt = request = replace(request, schema=schema)
    for number in range(_TRIES):
        completion = await model.complete(attempt, _hiding_reasoning(on_text, schema) if on_text else None)
        text = without_reasoning(completion.text) if schema else prose_without_reasoning(completion.text)
        if completion.finish == "refusal":
            said = f' It said: "{text[:200]}"' if text else ""
            raise Declined(
                f"{request.model} refused to answer.{said} "
                "Reword the topic, use another model, or give it a fallback in rebut.yaml."
            )
        if not text:
            problem = "The reply was empty."
            # Reasoning that used the whole allowance needs far more room than a long answer does.
            attempt = _with_more_room(attempt, 4)
            continue
        try:
            if completion.finish == "length":
                raise CutOff("The reply was cut off at the token limit.")
            if not schema:
                return read(text)
            return read(restored(extract_json(text, schema, asked_again=number > 0), originals))
        except CutOff as error:
            problem = str(error)
            attempt = replace(_with_more_room(attempt, 2), was_cut_off=True)
        except (InvalidReply, ValidationError) as error:
            problem = _plainly(error)
            messages = request.messages + _correction(text, error, request)
            attempt = replace(attempt, messages=messages)
    raise Unreadable(
        f"{request.model} gave no usable reply in {_TRIES} tries. {problem} Another model may do better."
    )


def _hiding_reasoning(on_text: Callable[[str], None], schema: dict[str, JsonValue]) -> Callable[[str], None]:
    def show_prose(text: str) -> None:
        if answer := prose_without_reasoning(text):
            on_text(answer)

    def show(text: str) -> None:
        # Leading prose may prove to be reasoning when a lone closing tag arrives, so only JSON is shown.
        answer = without_reasoning(text)
        if answer.removeprefix("```").removeprefix("json").lstrip().startswith("{"):
            on_text(answer)

    return show if schema else show_prose


def _with_more_room(request: Request, factor: int) -> Request:
    *earlier, last = request.messages
    if _BE_BRIEF not in last.parts:
        last = replace(last, parts=(*last.parts, _BE_BRIEF))
    # With the same seed, a model that was looping would tend to loop again.
    seed = None if request.seed is None else request.seed + 1
    return replace(request, messages=(*earlier, last), max_tokens=request.max_tokens * factor, seed=seed)


def _correction(reply: str, error: ValueError, request: Request) -> tuple[Message, Message]:
    parts = [f"That reply cannot be used. {_plainly(error)}", "Send the whole JSON object again, corrected."]
    if isinstance(error, NoJson):
        # Some servers accept a schema and then ignore it, so the model may never have seen it.
        parts.append(f"It must match this JSON schema: {json.dumps(request.schema, ensure_ascii=False)}")
    return Message("assistant", (reply[:_QUOTED_CHARACTERS],)), Message("user", tuple(parts))


def _plainly(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    faults = [
        f"{'.'.join(map(str, fault['loc'])) or 'reply'}: {fault['msg'].removeprefix('Value error, ')[:300]}"
        for fault in error.errors()[:5]
    ]
    return "; ".join(faults).rstrip(".") + "."
