"""One attempt at a request. It is sent again, at no cost, for as long as a refusal shows what to change."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from rebut.fairness import take_turn
from rebut.models import wire
from rebut.models.caching import Marks, Prefixes, wants_one_prefix
from rebut.models.concurrency import ConcurrencyLimit
from rebut.models.counting import prompt_tokens, was_cut
from rebut.models.extraction import is_only_json, without_reasoning
from rebut.models.faults import (
    Adjustment,
    BadGeneration,
    CutOff,
    OptionRefused,
    SchemaRefused,
    TooMuchRoom,
    diagnose,
)
from rebut.models.local.process import EmbeddedModel
from rebut.models.model import Completion, ModelError, Request, TooLong
from rebut.models.payload import build_payload
from rebut.models.profile import Option, Profile
from rebut.models.quirks import LearnedQuirks, without
from rebut.models.reply_schema import Fitted, fitted
from rebut.models.routes import Route

_LEAST_ROOM = 768
"""A reply needs about this much, so with less it is the prompt that must give way."""
_QUEUE_TIMEOUTS = 20
"""How many timeouts a call may spend in the queue of a server that is busy answering others."""


@dataclass(slots=True)
class Exchange:
    request: Request
    route: Route
    quirks: LearnedQuirks
    concurrency: ConcurrencyLimit
    timeout: float
    embedded: EmbeddedModel | None
    on_text: Callable[[str], None] | None
    on_broken: Callable[[Completion], None]
    _fitted: Fitted = field(init=False)
    _room: int = field(init=False)
    _schema_in_prompt: bool = False
    _doubt: SchemaRefused | None = None
    """A refusal with no stated cause, which the schema is being left out to test."""

    async def run(self, prefixes: Prefixes, room: int | None) -> Completion:
        request, profile = self.request, self.quirks.profile(self.route)
        self._fitted = fitted(request, profile)
        self._room = room or profile.room(request.max_tokens, request.reasoning_effort)
        if profile.request_tokens:
            left = profile.request_tokens - prompt_tokens(request)
            self._room = min(self._room, max(left, _LEAST_ROOM))
        if wants_one_prefix(request, profile):
            correcting = any(message.role == "assistant" for message in request.messages)
            self.quirks.left_unenforced(self.route, strayed=correcting)
            self._schema_in_prompt = not correcting
        enforced = Option.SCHEMA not in self._profile().refuses
        async with (
            prefixes.marks(request, profile, self._fitted.schema if enforced else None) as marks,
            self.concurrency.slots,
        ):
            await take_turn()
            while not isinstance(outcome := await self._send(marks), Completion):
                if isinstance(outcome, ModelError):
                    # Raised out here so that it has no context: litellm's exception may quote the key.
                    raise outcome
                self._adjust(outcome)
        if self._doubt:
            self.quirks.refuses_schema(self.route, self._fitted.schema, self._doubt.said)
        return outcome

    def _profile(self) -> Profile:
        profile = self.quirks.profile(self.route, self._fitted.schema)
        return without(profile, Option.SCHEMA) if self._doubt or self._schema_in_prompt else profile

    async def _send(self, marks: Marks) -> Completion | ModelError | Adjustment:
        profile = self._profile()
        stream = bool(self.on_text or profile.streams or marks.begun)
        payload, used = build_payload(
            self.request, self.route, profile, self._fitted, self._room, marks, stream
        )
        call = wire.Call(self.route, await self._addressed(payload))
        timeout, shown = profile.timeout or self.timeout, ""
        try:
            async with self.concurrency.listening(timeout, queues=profile.queues) as heard:

                def on_chunk() -> None:
                    nonlocal shown
                    heard()
                    if marks.begun:
                        marks.begun.set()
                    if self.on_text and call.text != shown:
                        self.on_text(shown := call.text)

                await call.make(timeout * _QUEUE_TIMEOUTS, on_chunk)
        except asyncio.CancelledError:
            if call.settings is not None:
                self._bill(call)
            raise
        except wire.CALL_ERRORS as error:
            fault = diagnose(error, self.route, str(call.payload["api_key"] or ""), used)
            if isinstance(fault, CutOff):
                return call.broken(prompt_tokens(self.request), self._room).model_copy(
                    update={"finish": "length"}
                )
            silent = isinstance(error, TimeoutError)
            if isinstance(fault, BadGeneration) or (isinstance(fault, ModelError) and call.was_billed(error)):
                self._bill(call, ran_on=silent)
            if silent and not stream:
                learned = "was silent for too long, and is streamed from now on in case it is only slow."
                self.quirks.amend(self.route, replace(self.quirks.profile(self.route), streams=True), learned)
            return fault
        return self._read(call, used)

    async def _addressed(self, payload: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if self.embedded:
            return await self.embedded.addressed(
                payload, self.request.schema, was_cut_off=self.request.was_cut_off
            )
        # An alias's own options come last, and so win.
        return self.route.credentials() | payload

    def _bill(self, call: wire.Call, *, ran_on: bool = False) -> None:
        """What a server wrote unseen is taken to be its whole allowance, unless like calls show better."""
        longest = None if ran_on else self.quirks.longest(self.route, self.request.shape)
        written = min(self._room, round(longest * 1.5)) if longest else self._room
        self.on_broken(call.broken(prompt_tokens(self.request), written))

    def _read(self, call: wire.Call, used: set[Option]) -> Completion | TooLong:
        route, quirks = self.route, self.quirks
        completion = call.completion(0 if call.counted else prompt_tokens(self.request))
        if was_cut(self.request, call.counted):
            self.on_broken(completion.model_copy(update={"finish": "broken"}))
            learned = f"cut a prompt to {call.counted:,} tokens, which new debates take as its window."
            quirks.amend(route, replace(quirks.profile(route), read_tokens=call.counted), learned)
            return TooLong(
                f"{route.title}: {route.profile.recipient} cut the prompt, and read only {call.counted:,} of "
                f"about {prompt_tokens(self.request):,} tokens. Give the model a larger window on the server "
                "(for Ollama, name it as ollama/…), or set its true context_tokens in rebut.yaml."
            )
        if completion.finish == "length" and not completion.output_tokens:
            # Reasoning took all the room. OpenAI and Azure send a 400, which litellm makes an empty reply.
            spent = call.broken(prompt_tokens(self.request), self._room)
            return spent.model_copy(update={"finish": "length"})
        quirks.wrote(route, self.request.shape, completion.output_tokens)
        profile = quirks.profile(route)
        if (completion.reasoning_tokens or call.reasoning) and not profile.reasons:
            profile = replace(profile, reasons=True)
            quirks.amend(route, profile, "reasons before it answers, and gets room for that from now on.")
        told_not_to = (self.request.reasoning_effort or profile.effort) == "none"
        if told_not_to and (completion.reasoning_tokens or call.reasoning) and not profile.must_reason:
            profile = replace(profile, must_reason=True)
            quirks.amend(route, profile, "reasons though told not to, and gets room for that from now on.")
        if (
            call.written_to_cache
            and profile.provider in ("openai", "azure")
            and profile.cache != "breakpoint"
        ):
            profile = replace(profile, cache="breakpoint", caches_schema=True)
            quirks.amend(route, profile, "bills for writing its cache, and gets cache marks from now on.")
        has_answer = "{" in without_reasoning(completion.text)
        if completion.finish == "stop" and call.tool_arguments and self.request.schema and not has_answer:
            # Some servers hold a model to a schema by making it a tool, and return the call as it is.
            return completion.model_copy(update={"text": call.tool_arguments})
        if completion.finish == "stop" and call.reasoning and not completion.text.strip():
            # Some servers apply the schema to the reasoning, which then holds the answer and nothing else.
            if is_only_json(call.reasoning):
                return completion.model_copy(update={"text": call.reasoning})
            if Option.SCHEMA in used:
                quirks.refuses_schema(route, self._fitted.schema, "it reasoned and gave no answer")
        return completion

    def _adjust(self, adjustment: Adjustment) -> None:
        match adjustment:
            case OptionRefused():
                self.quirks.refuses(self.route, adjustment.option, adjustment.said)
            case SchemaRefused(certain=False):
                self._doubt = adjustment
            case SchemaRefused():
                self.quirks.refuses_schema(self.route, self._fitted.schema, adjustment.said)
            case TooMuchRoom():
                self._ask_for_less(adjustment)

    def _ask_for_less(self, adjustment: TooMuchRoom) -> None:
        profile, limit = self.quirks.profile(self.route), adjustment.limit
        if limit is None:
            room = _LEAST_ROOM
        elif adjustment.excess is None:
            room, profile = limit, replace(profile, output_tokens=limit)
        else:
            room, profile = self._room - adjustment.excess, replace(profile, request_tokens=limit)
        self.quirks.amend(self.route, profile, f"has a limit of {limit} tokens, so calls ask for less room.")
        if not min(_LEAST_ROOM, self.request.max_tokens) <= room < self._room:
            raise adjustment.otherwise
        self._room = room
