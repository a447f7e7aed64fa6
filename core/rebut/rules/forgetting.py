"""A debate's log without one person: their id and name, their words, their files, and the copies of those.

It works from the events' structure. In an event that they made, all text is their words, unless its field is
one of `REFERENCES`. In any other event, text is changed only where it can be told to be a copy.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeVar, cast, get_args, get_origin

from pydantic import BaseModel

from rebut.evidence.document import Digest, Document, Passage, Writer
from rebut.rules import events as e
from rebut.rules import poll
from rebut.rules.decisions import choices, named_label
from rebut.rules.people import Person
from rebut.rules.speech import Quote
from rebut.rules.state import State
from rebut.rules.synopsis import Synopsis
from rebut.rules.team import IN_THE_POLL

_T = TypeVar("_T")

ERASED = "[erased]"
ERASED_FILE, ERASED_PROMPT = "erased-file", "erased-prompt"
"""What stands for the hash of an erased file, and of each part of an erased prompt."""
STAND_IN_NAME = "a former member"

REFERENCES = frozenset(
    {"by", "person", "agent", "point", "claim", "label", "hash", "hashes", "parent", "parent_winner"}
    | {"repositories", "questions"}
    | {"setup", "seating", "source", "place", "workspace", "origin", "topic_policy", "cited", "local_source"}
)
"""The fields in which a person's event points to something else, without which the debate would not open."""

_QUESTION = frozenset({"topic", "context", "sentence", "persona", "focus", "notice", "description"})
_PROSE = (
    frozenset({"text", "reason", "decision", "note", "premise", "cause", "read_as", "restated", "result"})
    | {"claim", "support", "headline", "concessions", "proposal", "to_moderator", "questions", "fix", "edit"}
    | {"rationale", "deciding_reason", "recommendation", "common_ground", "dissent", "missing", "problem"}
    | {"remark", "failure", "detail", "cautions", "warnings", "flags", "withdrawn", "place"}
    | {"file", "sheet", "path", "layout", "tables", "knows", "asked"}
    | _QUESTION
)
"""No code compares these, so a name or a copied sentence can be masked in them."""
_FILE_NAMES = frozenset({"name", "names", "source", "subject", "shares"})
_SUBTOPICS = frozenset({"subtopic", "subtopics", "agenda"})
_SHORTEST_COPY = 12
"""Anyone might have written something shorter."""
_LETTER = "0-9A-Za-z\u00c0-\u024f\u0370-\u052f"
"""Of the scripts that put spaces around a name."""


@dataclass(frozen=True, slots=True)
class Subject:
    """The person to forget."""

    ids: frozenset[str]
    names: frozenset[str]
    ambiguous: frozenset[str] = frozenset()
    """Names and ids that are also a word, or someone else's. In text, only `@name` is taken for them."""

    def made(self, event: BaseModel) -> bool:
        return self.matches(getattr(event, "by", None))

    def matches(self, person: object) -> bool:
        return isinstance(person, Person | Writer) and person.id in self.ids

    def speaks_in(self, conversation: str, words: str = "") -> bool:
        """In lines of "Name: text", as formats 1 and 2 stored a conversation."""
        return any(f"\n{name}: {words}" in f"\n{conversation}" for name in self.names)

    def mentions(self) -> list[str]:
        """As patterns."""
        patterns = []
        for each in sorted(self.ids | self.names, key=len, reverse=True):
            if each in self.ambiguous:
                patterns.append(whole_word(f"@{each}"))
            elif each.isalpha():
                # In another case it may be a word.
                patterns.append(whole_word(each))
            else:
                patterns.append(f"(?i:{whole_word(each)})")
        return patterns


@dataclass(frozen=True, slots=True)
class Contribution:
    """What of one debate is theirs. A fork, or a debate that was started again, may hold copies of it."""

    question: frozenset[str] = frozenset()
    """The texts of the set-up."""
    words: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    """Hashes."""

    def __bool__(self) -> bool:
        return bool(self.question or self.words or self.files)

    def __or__(self, other: "Contribution") -> "Contribution":
        return Contribution(
            self.question | other.question, self.words | other.words, self.files | other.files
        )


def whole_word(text: str) -> str:
    before = f"(?<![{_LETTER}])" if re.match(f"[{_LETTER}]", text) else ""
    after = f"(?![{_LETTER}])" if re.match(f"[{_LETTER}]", text[-1:]) else ""
    return before + re.escape(text) + after


def people_in(value: object) -> Iterator[Person]:
    match value:
        case Person():
            yield value
        case BaseModel():
            for _, each in value:
                yield from people_in(each)
        case tuple() | list():
            for each in value:
                yield from people_in(each)
        case dict():
            yield from people_in(list(value.values()))


def holds(annotation: object, kind: type) -> bool:
    """Whether a value of this type can have one of `kind` in it, at any depth."""
    if annotation is kind:
        return True
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return any(holds(field.annotation, kind) for field in annotation.model_fields.values())
    if get_origin(annotation) is Literal:
        return False
    return any(holds(each, kind) for each in get_args(annotation))


def contribution(subject: Subject, state: State, entries: Sequence[e.Entry], *, asked: bool) -> Contribution:
    """`entries` fold to `state`. `asked` says that the question with which the log opens is theirs."""
    question: set[str] = set()
    words: set[str] = set()
    files: set[str] = set()
    before: set[str] = set()
    offered_by_others: set[str] = set()
    for event in (entry.event for entry in entries):
        own = subject.made(event)
        if isinstance(event, e.Started | e.Framed | e.Reframed):
            texts = {text for field, text in _texts(event) if field in _QUESTION}
            if isinstance(event, e.Started):
                own = asked
            if own:
                question |= texts - before
            before = texts
        elif isinstance(event, e.EvidenceOffered) and not own:
            offered_by_others.update(event.hashes)
        elif isinstance(event, e.PollAnswered) and own:
            words.update(text for text, _ in poll.reasons_in(state, event))
            if event.label and not named_label(state, event.label):
                words.add(event.label)
        elif own and not (isinstance(event, e.EvidenceAdded) and event.hash in offered_by_others):
            for field, value in event:
                if field in ("hash", "hashes"):
                    files.update(text for _, text in _texts(value))
                elif field not in REFERENCES and _is_text(event, field):
                    words.update(text for _, text in _texts(value))
    return Contribution(frozenset(question), frozenset(words), frozenset(files))


class Redaction:
    """Of one debate. `stand_in` takes their place, under an id that no other debate has."""

    def __init__(self, subject: Subject, theirs: Contribution, stand_in: Person) -> None:
        self._subject = subject
        self._theirs = theirs
        self._stand_in = stand_in
        copies = [each for each in theirs.question | theirs.words if len(each) >= _SHORTEST_COPY]
        patterns = [*map(re.escape, sorted(copies, key=len, reverse=True)), *subject.mentions()]
        self._copy_or_mention = re.compile("|".join(patterns))
        self._file_names: dict[str, str] = {}
        self._erased_files: set[str] = set()
        self._subtopics: dict[str, str] = {}

    def mask(self, text: str) -> str:
        """The length is kept, since passages are stored as offsets."""
        return self._copy_or_mention.sub(lambda found: "█" * len(found[0]), text)

    def document(self, document: Document) -> Document:
        return self._rewritten(document, "", own=False)

    def log(self, state: State, entries: Sequence[e.Entry]) -> list[e.Entry]:
        """`state` is what `entries` fold to."""
        self._name_files(state, entries)
        self._name_subtopics(entries)
        by_seq = {entry.seq: entry.event for entry in entries}
        stances = {each.entry.seq: each.decision.overrode for each in choices(state) if each.decision}
        redacted = []
        for entry in entries:
            event, own = entry.event, self._subject.made(entry.event)
            match event:
                case e.Called() if self._theirs:
                    event = _without_text(event)
                case e.EvidenceAdded():
                    own = event.hash in self._theirs.files
                case e.Undone() if self._quotes_them(by_seq.get(event.act), by_seq):
                    event = event.model_copy(update={"text": ERASED})
                case e.Decided() if own:
                    # It may have been read from the words, and the track record goes on needing it.
                    event = event.model_copy(update={"overrode": stances.get(entry.seq, event.overrode)})
                case e.OutcomeRecorded(label=str(label)) if own and not named_label(state, label):
                    event = event.model_copy(update={"label": ERASED})
                case e.PollAnswered() if own:
                    # Left empty, they give no claims when the poll closes.
                    label = _if_in_play(state, event.label)
                    event = event.model_copy(update={"label": label, "reason": "", "knows": ""})
                case e.Suggested() if event.claim and (own or self._is_their_reason(event)):
                    # Claims in the same words would be taken for one.
                    changes = {"text": f"[erased {event.claim}]", "label": _if_in_play(state, event.label)}
                    event, own = event.model_copy(update=changes), False
            redacted.append(e.Entry(entry.seq, entry.at, self._rewritten(event, "", own=own)))
        return redacted

    def expired(self, synopsis: Synopsis) -> Synopsis:
        trials = []
        for trial in synopsis.trials:
            decision, outcome = trial.decision, trial.outcome
            if outcome and self._subject.made(outcome) and outcome.label not in (None, *trial.belief):
                outcome = outcome.model_copy(update={"label": ERASED})
            records = {"decision": decision, "outcome": outcome}
            changes = {
                field: self._rewritten(each, "", own=self._subject.made(each))
                for field, each in records.items()
                if each
            }
            trials.append(trial.model_copy(update=changes))
        rest = self._rewritten(synopsis.model_copy(update={"trials": ()}), "", own=False)
        # A fork's premises are stored joined, and one of them may have a semicolon of its own.
        is_theirs = any(f"; {words}; " in f"; {synopsis.premise}; " for words in self._theirs.words)
        premise = ERASED if is_theirs else rest.premise
        return rest.model_copy(update={"trials": tuple(trials), "premise": premise})

    def _name_files(self, state: State, entries: Sequence[e.Entry]) -> None:
        for name, key in files_in(entry.event for entry in entries):
            if key in self._theirs.files:
                self._erased_files.add(name)
                self._file_names.setdefault(name, f"erased file {len(self._erased_files)}")
            elif (masked := self.mask(name)) != name:
                self._file_names.setdefault(name, masked)
        for event in (entry.event for entry in entries):
            if isinstance(event, e.EvidenceRefused) and event.name and self._subject.made(event):
                self._file_names.setdefault(event.name, ERASED)
        if self._theirs.question and state.plan.kind.about_text:
            self._erased_files.add("the question")

    def _name_subtopics(self, entries: Sequence[e.Entry]) -> None:
        for event in (entry.event for entry in entries):
            own = isinstance(event, e.AgendaEdited) and self._subject.made(event)
            for field, text in _texts(event):
                if field in _SUBTOPICS and (own or self.mask(text) != text):
                    self._subtopics.setdefault(text, f"erased subtopic {len(self._subtopics) + 1}")

    def _quotes_them(self, undone: e.Event | None, by_seq: Mapping[int, e.Event]) -> bool:
        if isinstance(undone, e.SuggestionRuled):
            undone = by_seq.get(undone.suggestion)
        return undone is not None and (self._subject.made(undone) or self._is_their_reason(undone))

    def _is_their_reason(self, event: e.Event) -> bool:
        """A poll's reasons are logged again without their authors."""
        return isinstance(event, e.Suggested) and event.by == IN_THE_POLL and event.text in self._theirs.words

    def _rewritten(self, value: _T, field: str, *, own: bool) -> _T:
        new: object = value
        match value:
            case Person():
                new = self._stand_in if value.id in self._subject.ids else value
            case BaseModel():
                model = self._without_their_files(value)
                changes = {
                    name: self._rewritten(each, name, own=own and name not in REFERENCES)
                    for name, each in model
                    if _is_text(value, name)
                }
                new = model.model_copy(update=changes)
            case tuple():
                new = tuple(self._rewritten(each, field, own=own) for each in value)
            case dict():
                new = {
                    self._renamed(key, field) or key: self._rewritten(each, field, own=own)
                    for key, each in value.items()
                }
            case str() if value:
                new = self._text(value, field, own=own)
        return cast(_T, new)

    def _without_their_files(self, value: BaseModel) -> BaseModel:
        """What was taken from an erased file goes with it."""
        erased = self._erased_files
        match value:
            case Passage() if value.source in erased:
                return Passage(source=value.source, start=0, end=len(ERASED), place=ERASED)
            case Digest() if value.source in erased:
                return Digest(source=value.source, blocks=(), spans=())
            case Quote(found=Passage(source=source)) if source in erased:
                return value.model_copy(update={"text": ERASED})
            case e.Retrieved() if erased and value.tables:
                return value.model_copy(update={"tables": ERASED})
            case e.Found() if erased and (value.query.is_of_files or value.query.kind == "sql"):
                # Which of the tables a query's rows came from is not stored.
                fetched = value.fetched and Document(name=value.fetched.name, text=ERASED, unit="line")
                return value.model_copy(update={"fetched": fetched, "remark": ""})
        return value

    def _text(self, text: str, field: str, *, own: bool) -> str:
        if renamed := self._renamed(text, field):
            return renamed
        if field in ("hash", "hashes") and text in self._theirs.files:
            return ERASED_FILE
        if own or (field in _QUESTION and text in self._theirs.question):
            return ERASED
        if field == "restated" and text and self._theirs.question:
            return ERASED
        return self.mask(text) if field in _PROSE else text

    def _renamed(self, text: str, field: str) -> str | None:
        """Files and subtopics are referred to by name, so each has one new name throughout."""
        if field in _FILE_NAMES:
            return self._file_names.get(text)
        if field in _SUBTOPICS:
            return self._subtopics.get(text)
        return None


def files_in(events: Iterable[e.Event]) -> Iterator[tuple[str, str]]:
    """Each one's name and hash."""
    for event in events:
        if isinstance(event, e.EvidenceAdded):
            yield event.name, event.hash
        elif isinstance(event, e.EvidenceOffered):
            yield from zip(event.names, event.hashes, strict=True)


def _if_in_play(state: State, label: str) -> str:
    """Where the debaters name the answers, any other is in its writer's own words."""
    return label if named_label(state, label) else ""


def _without_text(call: e.Called) -> e.Called:
    """A prompt has their words in too many forms to pick out, and a raw reply quotes their files."""
    changes = {
        "prompt": tuple((role, (ERASED_PROMPT,)) for role, _ in call.prompt),
        "reply_schema": ERASED_PROMPT,
        "completion": call.completion.model_copy(update={"text": ERASED, "request_hash": ""}),
    }
    return call.model_copy(update=changes)


def _is_text(model: BaseModel, field: str) -> bool:
    return field in text_fields(type(model))


@cache
def text_fields(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(name for name, field in model.model_fields.items() if holds(field.annotation, str))


def _texts(value: object, field: str = "") -> Iterator[tuple[str, str]]:
    """Each text that is not empty, with the name of its field."""
    match value:
        case str() if value:
            yield field, value
        case BaseModel():
            for name, each in value:
                if _is_text(value, name):
                    yield from _texts(each, name)
        case tuple():
            for each in value:
                yield from _texts(each, field)
        case dict():
            yield from _texts(tuple(value.values()), field)
