"""The judges' tasks: scoring a round, and reading the whole debate with one side first."""

from collections.abc import Sequence
from itertools import count

from pydantic import JsonValue

from rebut.evidence.library import Library
from rebut.models.model import Request
from rebut.prompts import schemas
from rebut.prompts.claims import claims_part
from rebut.prompts.evidence import evidence
from rebut.prompts.names import nameless
from rebut.prompts.replies import Reply, Share, Text, Words, known_label, read_distribution, read_scores
from rebut.prompts.schemas import TEXT, fields
from rebut.prompts.task import Task, instruct, request
from rebut.prompts.templating import line
from rebut.prompts.transcript import (
    agenda_part,
    aside_lines,
    background,
    first_answers,
    framing,
    note,
    point_lines,
    speech,
    transcript,
)
from rebut.rules import events as e
from rebut.rules import steps as do
from rebut.rules.ballots import abstains, closing_points
from rebut.rules.claims import Claim, every_turn, raised_claims
from rebut.rules.evidence import in_prompts, is_first_reading
from rebut.rules.rulings import before_the_panel
from rebut.rules.sides import letter, side_of, sides
from rebut.rules.speech import Point, Turn
from rebut.rules.state import State
from rebut.scoring.panel import has_quorum
from rebut.scoring.results import Choice, Score
from rebut.steps.judge_rulings import TOKENS_A_RULING, read_rulings, rulings_shape
from rebut.steps.kind import (
    ModelWork,
    Remedy,
    Setback,
    StepKind,
    can_end_rounds,
    skip,
)

TOKENS_A_SCORE = 70
_TOKENS_A_CHOICE = 120
_CLOSING_POINTS = "the closing points, each as it stands against the other side's"


class _Choice(Reply):
    deciding_reason: Words
    answer: Text | None = None
    distribution: list[Share]


def round_task(state: State, library: Library, judge: str) -> Task:
    """The judge reads no evidence that came too late for the debaters."""
    current = state.rounds[-1]
    heard = max(spoke.heard for spoke in state.every(e.Spoke) if not spoke.closing)
    points = [point for turn in state.argued(current.turns) for point in turn.points]
    record = transcript(state, library, heard=heard)
    claims = raised_claims(state, [each for each in every_turn(state) if each[0] is not None])
    return Task(
        _request(
            state,
            judge,
            record,
            points,
            f"the points of round {current.number}",
            repeats=current.number > 1,
            lead=claims_part(state, library, claims),
        ),
        lambda reply: e.RoundScored(judge=judge, scores=_scores(reply, points)),
    )


def reading_task(state: State, library: Library, judge: str, first: str) -> Task:
    every = sides(state.plan)
    order = every[every.index(first) :] + every[: every.index(first)]
    closing = closing_points(state, state.endings[-1])
    points = [point for side in order for point in closing[side]]
    claims = before_the_panel(state, state.endings[-1])
    record = [*background(state, library), *framing(state), *first_answers(state)]
    record += filter(None, [*_for_every_side(state, library), claims_part(state, library, claims)])
    record += [_side(state, library, side) for side in order]
    options = [state.plan.said(side) for side in order] if state.plan.judges_choose else []
    small = state.is_small(state.plan.judge(judge).model)
    tries = count(1)

    def read(reply: JsonValue) -> e.PanelRead:
        scores, choice = _scores(reply, points), None
        if options:
            said = _Choice.model_validate(reply)
            label = known_label(said.answer, state.plan.labels) if said.answer and small else None
            if label and not any(share.probability for share in said.distribution):
                shares = {}
            else:
                shares = read_distribution(said.distribution, state.plan.labels)
            choice = Choice(deciding_reason=said.deciding_reason, distribution=shares, label=label)
        rulings = read_rulings(
            reply, claims, insist=next(tries) == 1, findings=bool(state.plan.kind.fault_label)
        )
        return e.PanelRead(judge=judge, first=first, scores=scores, choice=choice, rulings=rulings)

    return Task(_request(state, judge, record, points, _CLOSING_POINTS, options=options, claims=claims), read)


def pair_task(state: State, pair: Sequence[Point], rubric: str | None = None) -> Task:
    """A panel's reading of two closing points alone, to test a judge. `rubric` replaces the built-in one."""
    library, judge = Library([]), state.plan.judges[0].name
    record = [*background(state, library), *framing(state)] + [
        "\n".join([f"# Speaker {point.id[0]}", "In closing:", *point_lines(state, library, [point])])
        for point in pair
    ]
    return Task(
        _request(state, judge, record, pair, _CLOSING_POINTS, rubric=rubric),
        lambda reply: e.PanelRead(judge=judge, first=pair[0].id, scores=_scores(reply, pair)),
    )


def _request(
    state: State,
    name: str,
    record: list[str],
    points: Sequence[Point],
    subject: str,
    *,
    lead: str = "",
    repeats: bool = False,
    options: Sequence[str] = (),
    claims: Sequence[Claim] = (),
    rubric: str | None = None,
) -> Request:
    """The judge goes on to rule on any `claims`, and to choose among any `options`."""
    judge = state.plan.judge(name)
    ids, small = [point.id for point in points], state.is_small(judge.model)
    findings = bool(state.plan.kind.fault_label)
    choice = {"deciding_reason": TEXT, **schemas.choice(options, len(options), small)} if options else {}
    instruction = instruct(
        "judge",
        state,
        judge.model,
        judge=judge,
        subject=subject,
        ids=ids,
        worded=small,
        repeats=repeats,
        rubric=rubric,
        asks=choice,
        claims=[claim.id for claim in claims],
        findings=findings,
        from_team=any(claim.is_from_team for claim in claims),
    )
    graded = {"scores": schemas.ratings(ids, worded=small, pinned=small, repeats=repeats)}
    if claims:
        graded["rulings"] = rulings_shape(claims, small=small, findings=findings)
    # A small model decides first, so that it goes by the facts and not by the grades that it has given.
    shape = fields(**choice, **graded) if small else fields(**graded, **choice)
    tokens = TOKENS_A_SCORE * len(ids) + TOKENS_A_RULING * len(claims)
    if options:
        tokens += _TOKENS_A_CHOICE
    return request(state, judge.model, record, [lead, instruction], "scores", shape, tokens)


def _scores(reply: JsonValue, points: Sequence[Point]) -> tuple[Score, ...]:
    false_quotes = {point.id for point in points if point.quote and point.quote.is_false}
    return read_scores(reply, [point.id for point in points], false_quotes)


def _for_every_side(state: State, library: Library) -> list[str]:
    """Later evidence, the agenda, the moderator's words, the advisers, the summary and the proposal."""
    summarised = state.summary.through_round if state.summary else 0
    parts, shown = [], in_prompts(state)
    for entry in state.timeline:
        match entry.event:
            case _ if entry.seq in shown and not is_first_reading(shown[entry.seq]):
                parts += evidence(state, shown[entry.seq], library)
            case e.AgendaMerged() | e.Pooled() as event:
                parts += agenda_part(event)
            case event if isinstance(event, e.Direction):
                parts += filter(None, [note(state, event)])
    if state.summary:
        parts.append(f"# Summary of rounds 1 to {summarised}\n{line(state.summary.text)}")
    parts += [
        speech(state, library, _unstruck(state, turn), f"Round {each.number}")
        for each in state.rounds[summarised:]
        for turn in state.spoken(each.turns)
        if state.plan.agent(turn.agent).role == "adviser"
    ]
    if state.proposal:
        parts.append(f"# The last proposal\n{nameless(state, library, state.proposal)}")
    return parts


def _side(state: State, library: Library, side: str) -> str:
    plan = state.plan

    def said(turns: Sequence[Turn]) -> list[str]:
        own = (_unstruck(state, turn) for turn in turns if side_of(plan, plan.agent(turn.agent)) == side)
        return [
            each
            for turn in own
            for each in (*point_lines(state, library, turn.points), *aside_lines(state, library, turn))
        ]

    # Not "for" that answer: a speaker may have come round, and made a point for another.
    title = f'Told to argue "{plan.said(side)}"' if plan.kind.voting else f"Speaker {letter(plan, side)}"
    rounds = state.rounds[state.summary.through_round if state.summary else 0 :]
    if not state.endings[-1].has_closings:
        rounds = rounds[:-1]
    earlier = said([turn for each in rounds for turn in state.argued(each.turns)])
    lines = [f"# {title}", *(["In the rounds:", *earlier] if earlier else [])]
    return "\n".join([*lines, "In closing:", *said(state.argued(state.endings[-1].closings))])


def _unstruck(state: State, turn: Turn) -> Turn:
    return turn.model_copy(update={"points": tuple(p for p in turn.points if p.id not in state.struck)})


def _round_remedy(step: do.ScoreRound, setback: Setback, state: State) -> Remedy:
    return "end_rounds" if can_end_rounds(setback, state) else skip(step, setback, state)


def _reading_remedy(step: do.Read, setback: Setback, state: State) -> Remedy:
    """A judge abstains, but an outage should delay a verdict and not cost the debate one."""
    if setback == "unreadable":
        return "skip"
    judges = [judge.name for judge in state.plan.judges]
    others = [name for name in judges if name != step.judge and not abstains(state, state.endings[-1], name)]
    if setback == "unavailable" and has_quorum(len(others), len(judges)):
        return "skip"
    return "pause"


SCORE_ROUND = StepKind[do.ScoreRound](
    step=do.ScoreRound,
    work=ModelWork(
        role=lambda step, state: state.plan.judge(step.judge),
        task=lambda step, context: round_task(context.state, context.library, step.judge),
        remedy=_round_remedy,
        streamed=False,
        ends_debate=False,
    ),
    progress=lambda step: "The judge is scoring the round",
    event=e.RoundScored,
    fate=lambda event: "argument",
)


READ = StepKind[do.Read](
    step=do.Read,
    work=ModelWork(
        role=lambda step, state: state.plan.judge(step.judge),
        task=lambda step, context: reading_task(context.state, context.library, step.judge, step.first),
        remedy=_reading_remedy,
        streamed=False,
        ends_debate=True,
    ),
    progress=lambda step: "The panel is reading",
    event=e.PanelRead,
    fate=lambda event: "dropped",
)
