"""What scoring produces. These are stored in the log and appear in the JSON record."""

from typing import Literal, get_args

from rebut.frozen import Frozen
from rebut.scoring.distributions import Distribution

Kind = Literal["theory", "opinion", "statistics", "source"]
Confidence = Literal["clear", "leaning", "close"]
ClaimStatus = Literal["holds", "refuted", "unchecked"]
Severity = Literal["blocking", "major", "minor"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""Worst first."""


class Score(Frozen):
    """One judge's CRIT rating of one point."""

    id: str
    rationale: str
    kind: Kind | None = None
    validity: float
    credibility: float
    repeats: bool = False

    @property
    def strength(self) -> float:
        return self.validity * self.credibility / 100


class Choice(Frozen):
    """What a judge made of the question in one reading, under `verdict: choice`."""

    deciding_reason: str
    distribution: Distribution
    """Empty if a small model named its answer and then gave every label 0."""
    label: str | None = None
    """The answer that a small model named. It is the vote, since its odds may be even or reversed."""


class JudgeRuling(Frozen):
    """What one judge made of one claim, in one reading."""

    id: str
    reason: str
    ruling: ClaimStatus
    severity: Severity | None = None
    same_as: str | None = None


class Ruling(Frozen):
    """What became of one claim. It stands unless it is refuted."""

    id: str
    stands: bool
    strength: float | None
    """Only in format 2, where a finding stood by its CRIT strength after its rivals."""
    status: ClaimStatus | None = None
    reason: str = ""
    severity: Severity | None = None
    merged: tuple[str, ...] = ()
    """The claims that the panel found to be this one."""


class Caution(Frozen):
    """A reason to trust a verdict less."""

    kind: Literal[
        "debaters_differ",
        "budget",
        "blocking_finding",
        "abstained",
        "order",
        "first_answers_differ",
        "refused",
        "read_in_part",
        "too_late",
        "false_quote",
        "team_differs",
        "team_too_late",
        "not_accepted",
    ]
    subject: str = ""
    """The judge, file, label, claim or point that it is about."""
    detail: str = ""
    """What the file's reader said."""
    labels: tuple[str, ...] = ()
    share: float | None = None
    count: int | None = None


class Distances(Frozen):
    js: float
    kl: float
    kl_reverse: float
    wasserstein: float
    cross_entropy: float
    nmi: float
    correlation: float | None


class Pair(Distances):
    agents: tuple[str, str]


class Metrics(Distances):
    """The distances are means over `pairs`."""

    entropy: dict[str, float]
    movement: dict[str, float]
    wasserstein_range: float
    pairs: tuple[Pair, ...]


class Vote(Frozen):
    judge: str
    weight: float
    status: Literal["voted", "split", "scored", "abstained"]
    """`scored` where judges supply weights and not votes."""
    vote: str | None
    scores: dict[str, float]
    """By side, out of 10, over all the judge's readings."""
    deciding_reason: str | None = None
    distribution: Distribution | None = None
    """The mean of its readings, under `verdict: choice`."""


class Verdict(Frozen):
    outcome: Literal["decided", "undecided", "no_quorum"]
    winner: str | None
    distribution: Distribution
    needs_review: bool
    uncertain: bool
    """The distribution's entropy is above 0.8 of its maximum."""
    votes: tuple[Vote, ...]
    scores: dict[str, float]
    subtopics: dict[str, dict[str, float]]
    distances: dict[str, float]
    """From the distribution to each of the spec's `ratings`, in steps of the scale."""
    unanswered: tuple[str, ...]
    """Ids of sound points that no opponent rebutted, strongest first."""
    panel_distribution: Distribution | None = None
    """The weighted mean of the judges' own distributions, under `verdict: choice`."""
    confidence: Confidence | None = None
    cautions: tuple[str, ...] = ()
    """In words. The log stores `caution_facts`, and has sentences only in format 2."""
    caution_facts: tuple[Caution, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    """Those that stand first, and the worst first among them."""
