"""From the judges' readings to votes, an outcome and a final distribution."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from rebut.scoring.distributions import Distribution, leader, mixture, normalised
from rebut.scoring.results import Choice, Confidence, Vote

Strengths = Mapping[str, float]
"""By point id."""

_CLOSE, _CLEAR = 0.10, 0.30


@dataclass(frozen=True, slots=True)
class Case:
    """One side's closing."""

    points: Sequence[str]
    skipped: int = 0
    """Subtopics on which it said nothing. Each counts as 0, or saying less would win."""


@dataclass(frozen=True, slots=True)
class Ballot:
    judge: str
    weight: float
    readings: Sequence[Strengths]
    """One for each side shown first. None at all from a judge who abstains."""
    choices: Sequence[Choice] = ()
    """One for each reading, under `verdict: choice`."""


def score(strengths: Strengths, case: Case) -> float:
    return 10 * fmean([*(strengths[point] for point in case.points), *[0.0] * case.skipped])


def leaders(ballot: Ballot, sides: Mapping[str, Case]) -> set[str | None]:
    """Who led in each reading, with None for a tie."""
    if ballot.choices:
        return {choice.label or leader(choice.distribution) for choice in ballot.choices}
    return {leader(scores) for scores in _scores(ballot, sides)}


def cast(ballot: Ballot, sides: Mapping[str, Case], *, voting: bool) -> Vote:
    """A judge votes for a side only if it leads whichever side is shown first."""
    readings, led, choices = _scores(ballot, sides), leaders(ballot, sides), ballot.choices
    side = led.pop() if voting and len(led) == 1 else None
    surest = max(choices, key=lambda choice: max(choice.distribution.values(), default=0.0), default=None)
    odds = [choice.distribution for choice in choices if choice.distribution]
    return Vote(
        judge=ballot.judge,
        weight=ballot.weight,
        status="abstained" if not readings else "scored" if not voting else "voted" if side else "split",
        vote=side,
        scores={side: fmean(reading[side] for reading in readings) for side in sides if readings},
        deciding_reason=surest.deciding_reason if surest else None,
        distribution=mixture(odds) if odds else None,
    )


def _scores(ballot: Ballot, sides: Mapping[str, Case]) -> list[dict[str, float]]:
    return [{side: score(each, case) for side, case in sides.items()} for each in ballot.readings]


def panel_distribution(votes: Sequence[Vote]) -> Distribution | None:
    chose = [(vote.distribution, vote.weight) for vote in votes if vote.distribution]
    return mixture([belief for belief, _ in chose], [weight for _, weight in chose]) if chose else None


def confidence(shares: Distribution, winner: str | None, *, cautioned: bool) -> Confidence:
    if winner is None:
        return "close"
    runner_up = max((p for label, p in shares.items() if label != winner), default=0.0)
    margin = round(shares[winner] - runner_up, 9)
    return "close" if margin < _CLOSE else "clear" if margin >= _CLEAR and not cautioned else "leaning"


def has_quorum(answering: int, seated: int) -> bool:
    return 2 * answering > seated


def majority(votes: Sequence[Vote]) -> str | None:
    answering = sum(vote.weight for vote in votes if vote.status != "abstained")
    for side in {vote.vote for vote in votes} - {None}:
        if 2 * sum(vote.weight for vote in votes if vote.vote == side) > answering + 1e-9:
            return side
    return None


def pooled(ballots: Sequence[Ballot]) -> dict[str, float]:
    """Each point's strength over every reading, by the judges' weights."""
    answering = [ballot for ballot in ballots if ballot.readings]
    return {
        point: fmean(
            [fmean(reading[point] for reading in ballot.readings) for ballot in answering],
            [ballot.weight for ballot in answering],
        )
        for point in answering[0].readings[0]
    }


def calibrated(belief: Distribution, points: Iterable[tuple[str, float]]) -> Distribution:
    """Weigh a belief by the best point made for each label; an unargued label takes the lowest of those."""
    best: dict[str, float] = {}
    for label, strength in points:
        best[label] = max(strength, best.get(label, 0.0))
    lowest = min(best.values(), default=1.0)
    return normalised({label: p * best.get(label, lowest) for label, p in belief.items()})
