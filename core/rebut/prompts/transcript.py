"""The debate as models read it: parts that are only ever added to, with letters in place of names."""

from collections.abc import Iterable
from typing import assert_never

from rebut.evidence.library import Library
from rebut.prompts.evidence import evidence, look_up_part
from rebut.prompts.names import nameless
from rebut.prompts.quotes import quote_line
from rebut.prompts.templating import line, quoted, render
from rebut.rules import events as e
from rebut.rules.evidence import found_by, in_prompts, is_first_reading
from rebut.rules.look_ups import asker_of
from rebut.rules.sides import letter, side_of, speaker_of
from rebut.rules.speech import Point, Turn
from rebut.rules.state import State
from rebut.scoring.distributions import Distribution, ranked
from rebut.spec.plan import Plan


def background(state: State, library: Library) -> list[str]:
    """The question and the evidence, with nothing that anyone argued."""
    found = filter(is_first_reading, in_prompts(state).values())
    return [_question(state), *(part for each in found for part in evidence(state, each, library))]


def own_look_ups(state: State, library: Library, answer: int) -> list[str]:
    """What one first answer found. The others read it only after the pool."""
    return [look_up_part(found, library) for found in found_by(state, asker_of(answer))]


def framing(state: State) -> list[str]:
    """What the framing made of the question. It follows the evidence, which first answers read without it."""
    agenda = state.plan.agenda
    if isinstance(agenda, int) or state.every(e.AgendaEdited):
        agenda = ()
    text = render("framing", plan=state.plan, restated=state.restated, agenda=agenda)
    return [text] if text else []


def first_answers(state: State) -> list[str]:
    """Whole, and with no word of which model gave which."""
    return [
        f"# First answer {answer.number}, given alone before any debate\n{quoted(answer.text)}"
        for answer in state.answers_in_order
        if answer.text
    ]


def agenda_part(event: e.AgendaMerged | e.Pooled) -> list[str]:
    return [f"# The agenda\n{'; '.join(event.subtopics)}"] if event.subtopics else []


def transcript(
    state: State,
    library: Library,
    *,
    through: int | None = None,
    blind: bool = False,
    heard: int | None = None,
) -> list[str]:
    """With `blind`, leaves out the turns of a simultaneous round that is still open.

    With `heard`, leaves out the evidence that came after that event.
    """
    parts = [_question(state)]
    shown = {seq: each for seq, each in in_prompts(state).items() if heard is None or seq <= heard}
    # However late it came, so that every role's prompt begins alike and is read from the cache.
    if shown and is_first_reading(shown[first := min(shown)]):
        parts += evidence(state, shown.pop(first), library)
    parts += [*framing(state), *first_answers(state)]
    summarised = state.summary.through_round if state.summary else 0
    together = state.plan.together
    number = 0
    for entry in state.timeline:
        match entry.event:
            case _ if entry.seq in shown:
                parts += evidence(state, shown[entry.seq], library)
            case e.AgendaMerged() | e.Pooled() as event:
                parts += agenda_part(event)
            case e.Spoke(turn=turn, closing=False) if number >= summarised and not together(number + 1):
                parts.append(speech(state, library, turn, f"Round {number + 1}"))
            case e.RoundClosed():
                number += 1
                if state.summary and number == summarised:
                    parts.append(f"# Summary of rounds 1 to {number}\n{line(state.summary.text)}")
                elif together(number) and number > summarised:
                    parts += _round(state, library, number)
                if number == through:
                    return parts
            case event if isinstance(event, e.Direction):
                parts += filter(None, [note(state, event)])
    return (
        [*parts, *_round(state, library, number + 1)]
        if together(number + 1) and state.open_round and not blind
        else parts
    )


def closings(state: State, library: Library) -> list[str]:
    ending = state.endings[-1]
    if not ending.has_closings:
        return []
    return [speech(state, library, turn, "Closing") for turn in state.spoken(ending.closings)]


def note(state: State, event: e.Direction, to: str | None = None) -> str | None:
    """What the moderator told the models. With `to`, only what that agent must act on."""
    match event:
        case e.Steered(text=text):
            return f"The moderator directs the debate. Take this up: {line(text)}"
        case e.Forked(premise=premise):
            return premise and f"The moderator changes a premise. From here on, assume this: {line(premise)}"
        case e.AgendaEdited(subtopics=agenda):
            return None if to else f"# The agenda from here on, set by the moderator\n{'; '.join(agenda)}"
        case e.SuggestionRuled(suggestion=seq, accepted=accepted):
            if not accepted:
                return None
            raised = next(entry.event for entry in state.timeline if entry.seq == seq)
            assert isinstance(raised, e.Suggested)
            if raised.claim:
                return None
            return f"The moderator asks you to address a teammate's point:\n{quoted(raised.text)}"
        case e.Questioned(agent=agent, text=text):
            # The debate may have been framed again, with other speakers, since the question was put.
            known = any(each.name == agent for each in state.plan.agents)
            who = f"speaker {letter(state.plan, agent)}" if known else "every speaker"
            mine = to in (None, agent) or not known
            return f"The moderator asks {who} to answer this: {line(text)}" if mine else None
        case e.ProofAsked(point=point):
            mine = to is None or point.startswith(letter(state.plan, to))
            asked = f"The moderator asks speaker {point[0]} to prove {point}, or else to withdraw it."
            return asked if mine else None
        case e.Struck(point=point):
            return f"The moderator struck {point}. It counts for nothing: do not rely on it or answer it."
        case _:
            assert_never(event)


def speech(state: State, library: Library, turn: Turn, when: str) -> str:
    role = ", an adviser" if state.plan.agent(turn.agent).role == "adviser" else ""
    lines = [f"# {when}, speaker {letter(state.plan, turn.agent)}{role}"]
    lines += [
        f"Headline: {nameless(state, library, turn.headline)}",
        *point_lines(state, library, turn.points),
    ]
    lines += aside_lines(state, library, turn)
    return "\n".join(
        [*lines, *([f"Proposal: {nameless(state, library, turn.proposal)}"] if turn.proposal else [])]
    )


def aside_lines(state: State, library: Library, turn: Turn) -> list[str]:
    """What a speaker said beside its points."""
    lines = [f"Concedes: {nameless(state, library, concession)}" for concession in turn.concessions]
    if turn.claims:
        lines.append(f"Raises: {', '.join(statement.id for statement in turn.claims)}")
    if turn.to_moderator:
        lines.append(f"To the moderator: {nameless(state, library, turn.to_moderator)}")
    return lines


def point_lines(state: State, library: Library, points: Iterable[Point]) -> list[str]:
    """A point says which answer it is for, unless that is its speaker's side."""
    plan, lines = state.plan, []
    for point in points:
        about = []
        if point.rebuts:
            about.append(f"rebuts {point.rebuts}")
        if point.supports:
            about.append(f"supports {point.supports}")
        if point.label and point.label != side_of(plan, speaker_of(plan, point.id)):
            about.append(f'for the answer "{plan.said(point.label)}"')
        aside = f" ({', '.join(about)})" if about else ""
        lines.append(f"{point.id}{aside}: {nameless(state, library, f'{point.claim} {point.support}')}")
        if point.quote:
            lines.append(quote_line(point.quote))
    return lines


def percentages(plan: Plan, belief: Distribution) -> str:
    return ", ".join(f"{plan.said(label)} {p:.0%}" for label, p in ranked(belief) if p >= 0.005)


def _round(state: State, library: Library, number: int) -> list[str]:
    turns = state.spoken(state.rounds[number - 1].turns)
    return [speech(state, library, turn, f"Round {number}") for turn in turns]


def _question(state: State) -> str:
    return render("question", plan=state.plan)
