"""Builds the record from a debate's state."""

from datetime import UTC, datetime
from typing import Literal

from pydantic.alias_generators import to_snake

from rebut.evidence.document import excerpt_place
from rebut.rules import events as e
from rebut.rules import poll, protocol
from rebut.rules import record as r
from rebut.rules.cautions import shown
from rebut.rules.claims import Claim
from rebut.rules.decisions import latest_choice
from rebut.rules.evidence import read_whole
from rebut.rules.forking import held
from rebut.rules.rulings import claims
from rebut.rules.sides import sides
from rebut.rules.speech import Brief, Quote, Turn
from rebut.rules.state import Ending, FirstAnswer, Round, State, Usage
from rebut.rules.steps import AskLookUp
from rebut.rules.votes import poll_count, team_votes


def build_record(state: State) -> r.Record:
    judged, ending = state.judged, state.judged or state.ending
    fork, choice = state.latest(e.Forked), latest_choice(state)
    answers = {each.question: each.text for each in state.every(e.FollowUpAnswered)}
    ruled = claims(state)
    return r.Record(
        id=state.id,
        format=state.plan.format,
        topic=state.plan.topic,
        restated=state.restated or None,
        status=protocol.status(state),
        stop_reason=_stop_reason(state),
        error=trouble(state),
        created=_time(state.timeline[0].at),
        updated=_time(_last_change(state)),
        started_by=state.started.by,
        platform=state.started.place.platform,
        forked_from=_fork(state, fork) if fork else None,
        source=state.started.source,
        spec=state.plan,
        providers=list(state.setup.recipients),
        demonstration=state.demonstration,
        self_judging=state.setup.self_judging,
        evidence=[
            r.EvidenceRecord(
                **each.model_dump(include={"name", "unit", "units", "masked", "note", "read_as"}),
                share_read=state.shares.get(each.name, 0.0),
                whole=read_whole(state, each),
            )
            for each in state.evidence
        ],
        repositories=tuple(
            r.RepositoryRecord(name=each.name, commit=each.commit, files=each.files)
            for each in state.started.repositories
        ),
        look_ups=tuple(
            _look_up(each.round, found) for each in state.every(e.LookedUp) for found in each.found
        ),
        labels=list(state.labels),
        agenda=list(state.agenda or ()),
        first_answers=[_first_answer(answer) for answer in state.answers_in_order],
        claims=[_claim(claim) for claim in ruled],
        entropy_gap=entropy_gap(state),
        rounds=[_round(state, each) for each in state.rounds if each.turns],
        summary=state.summary,
        closings=[_turn(state, turn) for turn in state.spoken(ending.closings)] if ending else [],
        conciliations=dict(sorted(ending.conciliations.items())) if ending else {},
        verdict=_verdict(state, judged) if judged else None,
        earlier_verdicts=[
            _earlier(state, each) for each in state.endings if each.verdict and each is not judged
        ],
        findings=[_finding(claim, judged) for claim in ruled if claim.severity],
        brief=_brief(judged.brief) if judged and judged.brief else None,
        full_answer=judged.full_answer if judged else None,
        answer=judged.answer.text if judged and judged.answer else None,
        answer_flags=list(judged.answer.flags) if judged and judged.answer else [],
        team_votes=team_votes(state),
        poll=_poll(state),
        decision=choice.decision if choice else None,
        outcome=choice.outcome if choice else None,
        follow_ups=[
            r.FollowUpRecord(question=entry.event.text, answer=answers.get(entry.seq))
            for entry in state.timeline
            if isinstance(entry.event, e.FollowUpAsked)
        ],
        actions=[
            _action(entry.at, entry.event)
            for entry in state.history
            if isinstance(entry.event, e.Act) and not isinstance(entry.event, e.Held | e.PollAnswered)
        ],
        warnings=_warnings(state),
        usage=r.DebateUsageRecord(
            **dict(_spending(state.usage)),
            models={model: _spending(usage) for model, usage in sorted(state.usage_by_model.items())},
        ),
    )


def trouble(state: State) -> str | None:
    """Why the debate is not going on, when no person chose that."""
    if isinstance(state.end, e.Declined):
        return state.end.reason
    return state.halt.cause if isinstance(state.halt, e.Failed | e.Unreached) else None


def entropy_gap(state: State) -> float | None:
    """In round 1, the bits by which the high-entropy agent was more spread than the low-entropy one."""
    result = state.rounds[0].result if state.rounds else None
    paired = {agent.entropy: agent.name for agent in reversed(state.plan.debaters)}
    if not (result and result.metrics and "high" in paired and "low" in paired):
        return None
    return result.metrics.entropy[paired["high"]] - result.metrics.entropy[paired["low"]]


def _last_change(state: State) -> float:
    """The time of an answer to a poll might say who gave it."""
    return next(each.at for each in reversed(state.timeline) if not isinstance(each.event, e.PollAnswered))


def _poll(state: State) -> r.PollRecord | None:
    if not poll.was_opened(state):
        return None
    return r.PollRecord(counts=poll_count(state), closed=state.poll_closed is not None)


def _stop_reason(state: State) -> e.StopReason | Literal["declined"] | None:
    if state.end:
        return "declined" if isinstance(state.end, e.Declined) else "moderator"
    return state.ending.reason if state.ending else None


def _look_up(round: int | None, found: e.Found) -> r.LookUpRecord:
    places = [f"{each.source}, {each.place}" for each in found.passages]
    if found.fetched:
        places += [excerpt_place(found.fetched, part) for part in found.fetched.divisions]
    return r.LookUpRecord(
        round=round,
        agents=list(found.agents),
        source="SQL" if found.query.kind == "sql" else found.query.source,
        tool=found.query.tool,
        query=found.query.text,
        places=places,
        result=found.fetched.text if found.fetched else None,
        failure=found.failure,
    )


def _warnings(state: State) -> list[str]:
    return [
        *state.setup.warnings,
        *(each.cause for each in state.every(e.EvidenceRefused)),
        *dict.fromkeys(
            f"The source {each.source}: {each.failure}"
            for listed in state.every(e.Listed)
            for each in listed.listings
            if each.failure
        ),
        *dict.fromkeys(
            each.failure for looked in state.every(e.LookedUp) for each in looked.found if each.unreachable
        ),
        *(f"{each.to} stood in for {each.model}. {each.cause}" for each in state.every(e.FellBack)),
        *dict.fromkeys(
            f"Look-ups ended early. {cause}" if AskLookUp.issued(step) else f"{step}: {cause}"
            for step, cause in sorted(state.skipped.items())
        ),
    ]


def _action(at: float, act: e.Act) -> r.ActionRecord:
    details = act.model_dump(
        mode="json", exclude={"by", "setup", "hash", "hashes", "tokens", "announced", "change"}
    )
    if isinstance(act, e.Reframed):
        details = act.setup.plan.model_dump(mode="json", include={"topic", "format", "labels", "rounds"})
    return r.ActionRecord(at=_time(at), action=to_snake(type(act).__name__), by=act.by, details=details)


def _round(state: State, each: Round) -> r.RoundRecord:
    result = each.result
    return r.RoundRecord(
        number=each.number,
        contentiousness=each.heat,
        turns=[_turn(state, turn) for turn in state.spoken(each.turns)],
        judge=each.scored.judge if each.scored else None,
        crit=result.crit if result else {},
        quality=result.quality if result else None,
        metrics=result.metrics if result else None,
        next_contentiousness=result.next_heat if result else None,
    )


def _turn(state: State, turn: Turn) -> r.TurnRecord:
    scores = state.scores()
    points = [
        r.PointRecord(
            **point.model_dump(exclude={"quote", "label"}),
            label=state.label(point.label) if point.label else None,
            quote=_quote(point.quote) if point.quote else None,
            score=scores.get(point.id),
            struck=point.id in state.struck,
        )
        for point in turn.points
    ]
    return r.TurnRecord(
        **turn.model_dump(include={"agent", "headline", "concessions", "proposal", "done", "to_moderator"}),
        withdraws=[*turn.withdraws, *(each.id for each in turn.revisions if each.withdrawn is not None)],
        points=points,
        distribution=state.belief(turn.distribution),
    )


def _quote(quote: Quote) -> r.QuoteRecord:
    found = quote.found
    return r.QuoteRecord(
        text=quote.text,
        verified=found is not None,
        source=found.source if found else None,
        place=found.place if found else None,
    )


def _verdict(state: State, ending: Ending) -> r.VerdictRecord:
    readings = [
        _reading(ending, judge.name, side)
        for judge in state.plan.judges
        for side in sides(state.plan)
        if (judge.name, side) in ending.readings
    ]
    return r.VerdictRecord(**dict(shown(state, ending)), after_round=ending.after_round, readings=readings)


def _reading(ending: Ending, judge: str, first: str) -> r.ReadingRecord:
    choice = ending.choices.get((judge, first))
    return r.ReadingRecord(
        judge=judge,
        first=first,
        scores=list(ending.readings[judge, first]),
        deciding_reason=choice.deciding_reason if choice else None,
        distribution=choice.distribution if choice and choice.distribution else None,
        rulings=ending.rulings[judge, first],
    )


def _first_answer(answer: FirstAnswer) -> r.FirstAnswerRecord:
    return r.FirstAnswerRecord(
        model=answer.model,
        text=answer.text,
        reason=answer.reason,
        distribution=answer.distribution,
        questions=answer.questions,
    )


def _claim(claim: Claim) -> r.ClaimRecord:
    responses = [
        r.ResponseRecord(
            agent=each.agent,
            result=each.check.result,
            reason=each.check.reason,
            quote=_quote(each.check.quote) if each.check.quote else None,
            point=each.point,
        )
        for each in claim.responses
    ]
    return r.ClaimRecord(
        id=claim.id,
        claim=claim.claim,
        support=claim.support,
        raised_by=list(claim.raised_by),
        in_first_answer=claim.in_first_answer,
        status=claim.status,
        reason=claim.reason,
        quote=_quote(claim.quote) if claim.quote else None,
        severity=claim.severity,
        fix=claim.fix,
        place=claim.place,
        merged=list(claim.ids[1:]),
        other_wordings=list(claim.other_wordings),
        responses=responses,
    )


def _finding(claim: Claim, judged: Ending | None) -> r.FindingRecord:
    assert claim.severity
    rulings = judged.verdict.rulings if judged and judged.verdict else ()
    return r.FindingRecord(
        id=claim.id,
        severity=claim.severity,
        claim=claim.claim,
        support=claim.support,
        fix=claim.fix,
        quote=_quote(claim.quote) if claim.quote else None,
        stands=claim.stands,
        strength=next((each.strength for each in rulings if each.id == claim.id), None),
        status=claim.status,
        reason=claim.reason,
        place=claim.place,
    )


def _fork(state: State, fork: e.Forked) -> r.ForkRecord:
    return r.ForkRecord(
        id=fork.parent,
        round=fork.round,
        premise=fork.premise,
        earlier_premises=tuple(each.premise for each in state.every(e.Forked)[:-1] if each.premise),
        swapped=fork.swapped,
        held=held(state),
    )


def _earlier(state: State, ending: Ending) -> r.EarlierVerdictRecord:
    return r.EarlierVerdictRecord(
        **dict(_verdict(state, ending)),
        closings=[_turn(state, turn) for turn in state.spoken(ending.closings)],
        brief=_brief(ending.brief) if ending.brief else None,
        full_answer=ending.full_answer,
        answer=ending.answer.text if ending.answer else None,
    )


def _spending(usage: Usage) -> r.UsageRecord:
    return r.UsageRecord(calls=usage.calls, tokens=usage.tokens, usd=usage.usd)


def _brief(brief: Brief) -> r.BriefRecord:
    slants = [r.SlantRecord(quote=_quote(f.quote), problem=f.problem, edit=f.edit) for f in brief.findings]
    return r.BriefRecord(**brief.model_dump(exclude={"findings"}), findings=slants)


def _time(at: float) -> datetime:
    return datetime.fromtimestamp(round(at, 3), UTC)
