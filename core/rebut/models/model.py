"""The one-method interface to a language model, and how a call can fail."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import JsonValue

from rebut.errors import RebutError
from rebut.frozen import Frozen
from rebut.models.local.names import DEFAULT_SOURCE
from rebut.models.profile import Profile
from rebut.spec.effort import Effort


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    parts: tuple[str, ...]
    """Joined by blank lines. The log stores each part once, however many prompts repeat it."""
    stable: int = 0
    """How many leading parts later prompts will repeat: where a provider's cache mark belongs."""
    images: tuple[str, ...] = ()
    """`data:` URLs, which follow the text."""
    fixed: int = 0
    """How many leading parts every prompt of the debate has: the question and the evidence."""

    @property
    def text(self) -> str:
        return "\n\n".join(self.parts)


@dataclass(frozen=True, slots=True)
class Request:
    model: str
    """An alias from rebut.yaml, a litellm name, `local` or `local/…`."""
    messages: tuple[Message, ...]
    shape: str
    """The name of the reply's schema, such as `turn` or `scores`."""
    schema: dict[str, JsonValue]
    """Empty for a reply in prose."""
    max_tokens: int
    temperature: float
    seed: int | None = None
    local_source: str = DEFAULT_SOURCE
    """What `local` stands for: a stored debate keeps the model that it began with."""
    reasoning_effort: Effort | None = None
    """The role's own, which comes before its model's alias."""
    was_cut_off: bool = False
    """Whether an earlier try ran into the token limit, as a model that loops does."""


class Sent(Frozen):
    """The settings as they went out. None is one that was left out, as when the model refuses it."""

    max_tokens: int
    temperature: float | None = None
    seed: int | None = None
    reasoning_effort: Effort | None = None
    reply_schema: Literal["enforced", "in_prompt"] = "enforced"


class Completion(Frozen):
    text: str
    """The reply as it came, before any reasoning block is removed."""
    finish: Literal["stop", "length", "refusal", "broken"]
    """A broken call gave no reply, and is kept because it is billed. Its counts may be estimates."""
    input_tokens: int
    output_tokens: int
    """Hidden reasoning included."""
    usd: float | None
    """None when the model has no known price."""
    seconds: float
    cached_tokens: int = 0
    """Of the input, those read from the provider's cache."""
    reasoning_tokens: int = 0
    sent: Sent | None = None
    request_hash: str = ""
    """Of the request that it answers."""


class Model(Protocol):
    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        """With `on_text` the reply is streamed, and it is given the whole text so far at each chunk."""


@dataclass(frozen=True, slots=True)
class Retries:
    """Times are in seconds."""

    attempts: int = 5
    first_wait: float = 1
    longest_wait: float = 120


class Models(Protocol):
    retries: Retries

    def profile(self, model: str) -> Profile: ...

    async def attempt(
        self,
        request: Request,
        on_text: Callable[[str], None] | None = None,
        on_broken: Callable[[Completion], None] | None = None,
        room: int | None = None,
    ) -> Completion:
        """One billable call. If it fails or is cancelled once under way, `on_broken` is given its bill.

        `room` is the most that it may write, reasoning included: what the caps have reserved.
        """


class ModelError(RebutError):
    """A model gave no usable reply. The message names the model, the cause and the fix, and no key."""


class Rejected(ModelError):
    """A refused key, no credit or an unknown model: trying again cannot help until a person acts."""


class TooLong(Rejected):
    """The prompt is more than the model, or its provider's plan, takes. A shorter one may do."""


class Unavailable(ModelError):
    """Still rate-limited, failing or timing out after every retry."""


class Transient(Unavailable):
    """One attempt failed, and another may not. The message gives only the model and the cause."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class Unreadable(ModelError):
    """The model refused, or its reply stayed invalid after being asked again."""


class Declined(Unreadable):
    """The model, or its provider's filter, refused to answer. Another model may not."""


class InvalidReply(ValueError):
    """Raised by a reply's reader. The model is shown the message and asked again."""
