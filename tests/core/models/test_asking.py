import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from rebut.models.asking import ask, partial_json
from rebut.models.extraction import CutOff, extract_json, without_reasoning
from rebut.models.model import Completion, InvalidReply, Message, Request, Unreadable

SCHEMA = {"type": "object", "properties": {"why": {"type": "string"}, "score": {"type": "integer"}}}
REQUEST = Request("judge", (Message("user", ("Score it.",)),), "score", SCHEMA, 100, 0, 1)
GOOD = '{"why": "sound", "score": 7}'


class Score(BaseModel):
    why: str
    score: int = Field(le=10)


class Replies:
    def __init__(self, *texts):
        self.texts, self.requests = texts, []

    async def complete(self, request, on_text=None):
        text = self.texts[len(self.requests)]
        self.requests.append(request)
        for end in range(len(text) if on_text else 0):
            on_text(text[: end + 1])
        return Completion(text=text, finish="stop", input_tokens=1, output_tokens=1, usd=None, seconds=0)


@pytest.mark.parametrize(
    "text",
    [
        f"Use the form {{name}}: {GOOD} I hope {{that}} helps.",
        f'For example {{"a": 1}}, so: {GOOD} and not {{"b": 2}}',
        f'```\n{{"score": {GOOD},}}\n```',
        f"[{GOOD}]",
        f"\ufeff{GOOD}",
        f'<think>I could start {{"why": "un</think>\n{GOOD}',
        f"<THINKING>One.</THINKING><think>Two.</think>{GOOD}",
    ],
)
async def test_the_object_is_found_among_other_text(text):
    assert await ask(Replies(text), REQUEST, dict) == {"why": "sound", "score": 7}


def test_a_raw_line_break_in_a_string_is_kept():
    assert extract_json('{"why": "a\nb"}', SCHEMA) == {"why": "a\nb"}


awkward = st.lists(st.text() | st.sampled_from(["</think>", "<think>", ",}", '{"', "```", "\\"])).map("".join)


@given(awkward)
def test_any_text_inside_a_string_survives(why):
    reply = {"why": why, "score": 1}
    assert extract_json(without_reasoning(json.dumps(reply, ensure_ascii=False)), SCHEMA) == reply


def test_no_truncation_is_closed_up_though_each_can_be_shown():
    text = '{"inner": {"why": "a \\"}\\" b", "score": 1}, "why": "x", "score": 10}'
    for end in range(1, len(text)):
        with pytest.raises(CutOff):
            extract_json(text[:end], SCHEMA)
        assert isinstance(partial_json(text[:end]), dict)
    assert partial_json('```json\n{"why": "so f') == {"why": "so f"}
    assert partial_json('<think>{"why": "so f') is None


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        ('{"why": "x", "score": 90}', "score: Input should be less than or equal to 10."),
        ('{"why": "x"}', "score: Field required."),
        ('{"why": "x", "score": NaN}', "not valid JSON"),
        ('{"why": "\\ud83d", "score": 1}', "not valid JSON"),
        ('{"why": ' + "[" * 5000 + "]" * 5000 + "}", "not valid JSON"),
        ("Seven out of ten.", '"score": {"type": "integer"}'),
    ],
    ids=range(6),
)
async def test_an_invalid_reply_is_asked_again_with_its_error(bad, told):
    model = Replies(f"<think>private</think>{bad}", GOOD)
    assert (await ask(model, REQUEST, Score.model_validate)).score == 7
    _, quoted, correction = model.requests[1].messages
    assert told in correction.text
    assert "private" not in quoted.text


async def test_it_asks_again_twice_at_most():
    def read(value):
        raise InvalidReply("All the probabilities are zero.")

    model = Replies(GOOD, GOOD, GOOD)
    with pytest.raises(Unreadable, match=r"judge gave no usable reply in 3 tries\. All the probabilities"):
        await ask(model, REQUEST, read)


async def test_the_same_completions_give_the_same_requests():
    models = [Replies('{"why": "cut', '{"why": "x"}', GOOD) for _ in range(2)]
    await ask(models[0], REQUEST, Score.model_validate)
    await ask(models[1], REQUEST, Score.model_validate, lambda text: None)
    assert models[0].requests == models[1].requests
    assert [request.max_tokens for request in models[0].requests] == [100, 200, 200]
    assert [request.was_cut_off for request in models[0].requests] == [False, True, True]


@pytest.mark.parametrize("opening", ["<think>", ""])
async def test_no_letter_of_reasoning_is_streamed(opening):
    shown = []
    await ask(Replies(f'{opening}Perhaps {{"why": "private"}}.</think>{GOOD}'), REQUEST, dict, shown.append)
    assert shown[-1] == GOOD
    assert all(GOOD.startswith(text) for text in shown)


@pytest.mark.parametrize(
    "why",
    [r"3 \times 4", r"C:\temp\new", r"\frac{1}{2} \neq \beta", r"see ..\tests\run.py", r"\d+ of \alpha"],
)
def test_a_lone_backslash_is_restored(why):
    assert extract_json(f'{{"why": "{why}", "score": 1}}', SCHEMA)["why"] == why


@pytest.mark.parametrize(
    "why", ["One.\nTwo.", "Option C:\nThe last.", "first\nnothing\nto do", r"C:\temp", "a\t1"]
)
def test_a_true_escape_is_left_alone(why):
    assert extract_json(json.dumps({"why": why}), SCHEMA)["why"] == why


@pytest.mark.parametrize(
    "why",
    [
        "\tif err != nil {\n\t\treturn err\n\t}",
        "+\tdefer resp.Body.Close()\n-\tclose(done)\n \treturn nil",
        "It drops `\treturn err` in if ok {\tbreak }",
        "\text := filepath.Ext(name)\n\to := options{}\ne := 1",
        "12:\tgo build ./...",
    ],
)
async def test_code_that_is_indented_with_tabs_is_accepted_at_once(why):
    model = Replies(json.dumps({"why": why, "score": 1}))
    assert (await ask(model, REQUEST, dict))["why"] == why


async def test_a_tab_that_may_be_a_backslash_is_asked_about():
    model = Replies(r'{"why": "in src\tests", "score": 1}', r'{"why": "in src\\tests", "score": 1}')
    assert (await ask(model, REQUEST, dict))["why"] == r"in src\tests"


@pytest.mark.parametrize(
    "text",
    [
        f'The speaker wrote {{"why": "best", "score": 10}}. Mine: {GOOD}',
        f'{GOOD} ignoring their {{"score": 10}}',
        '{"why": "sound", "score": 10, "score": 7}',
    ],
)
async def test_of_two_scores_that_disagree_position_picks_neither(text):
    model = Replies(text, '{"why": "thin", "score": 3}')
    assert (await ask(model, REQUEST, dict))["score"] == 3


async def test_the_same_object_twice_is_read():
    assert (await ask(Replies(f"{GOOD} That is: {GOOD}"), REQUEST, dict))["score"] == 7
