"""What a model's profile, and a role's own settings, change in a debate."""

import pytest

from rebut.rules.recording import build_record
from tests.support.debates import open_debates
from tests.support.model_server import Failure
from tests.support.scripts import debate, field, is_panel, small_roles

SPEC = "format: motion\nrounds: 1\n"


def first_labels(schema):
    return {field(order["prefixItems"][0], "label")["enum"][0] for order in schema["anyOf"]}


async def test_a_role_has_its_own_reasoning_effort_or_else_its_aliass():
    roles = "agents: [{reasoning_effort: high}, {}]\njudges: [{reasoning_effort: none}]\n"
    roles += "clerk: {reasoning_effort: minimal}"
    async with open_debates(models={"debater": {"reasoning_effort": "low"}}) as bench:
        await bench.run(SPEC + roles)

    def efforts(shape):
        return sorted(call.body["reasoning_effort"] for call in bench.calls(shape))

    assert efforts("turn") == ["high", "high", "low", "low"]
    assert (set(efforts("scores")), efforts("brief")) == ({"none"}, ["minimal"])


async def test_a_small_judge_makes_a_demonstration_and_the_debaters_get_none_of_its_help():
    async with open_debates(debate(scores=lambda call: Failure(401))) as bench:
        usual = await bench.run(SPEC + "agenda: 0")
    async with open_debates(bench.server.script, models={"judge": {"small": True}}) as mixed:
        state = await mixed.run(SPEC + "agenda: 0")
    assert build_record(state).demonstration and not build_record(usual).demonstration
    assert mixed.calls("turn")[0].body == bench.calls("turn")[0].body
    assert mixed.calls("scores")[0].schema != bench.calls("scores")[0].schema


async def test_a_small_judge_names_its_answer_and_may_then_list_any_label_first():
    grades = small_roles({"Air": 80, "Road": 15, "Rail": 5})["scores"]
    async with open_debates(debate(scores=grades), models={"judge": {"small": True}}) as bench:
        state = await bench.run(SPEC + "agenda: 0\nlabels: [Road, Rail, Air]")
    asked = next(filter(is_panel, bench.calls("scores"))).schema["properties"]
    assert list(asked) == ["deciding_reason", "answer", "distribution", "scores", "rulings"]
    assert first_labels(asked["distribution"]) == {"Air", "Rail", "Road"}
    assert build_record(state).verdict.winner == "Air"


@pytest.mark.parametrize("odds", [{"Road": 50, "Air": 50}, {"Road": 70, "Air": 30}])
async def test_a_small_judge_votes_as_it_said_and_odds_that_disagree_make_the_verdict_close(odds):
    def grades(call):
        return small_roles(odds)["scores"](call) | {"answer": "Air"}

    async with open_debates(debate(scores=grades), models={"judge": {"small": True}}) as bench:
        state = await bench.run(SPEC + "agenda: 0\nlabels: [Road, Air]")
    verdict = build_record(state).verdict
    assert (verdict.winner, verdict.confidence) == ("Air", "close")
    assert verdict.panel_distribution["Air"] == pytest.approx(odds["Air"] / 100)


async def test_a_small_judge_that_gives_every_answer_0_keeps_its_vote_and_is_given_no_odds():
    def grades(call):
        return small_roles({"Road": 0, "Air": 0})["scores"](call) | {"answer": "Air"}

    async with open_debates(debate(scores=grades), models={"judge": {"small": True}}) as bench:
        state = await bench.run(SPEC + "agenda: 0\nlabels: [Road, Air]")
    verdict = build_record(state).verdict
    assert (verdict.outcome, verdict.winner, verdict.panel_distribution) == ("decided", "Air", None)
    assert [reading.distribution for reading in verdict.readings] == [None, None]
    assert len([*filter(is_panel, bench.calls("scores"))]) == 2


async def test_a_small_debater_is_not_made_to_start_its_estimate_with_the_other_side():
    roles = small_roles({"Air": 80, "Road": 20})
    script = debate(turn=roles["turn"], notes=roles["notes"])
    async with open_debates(script, models={"debater": {"small": True}}) as bench:
        await bench.run(SPEC + "agenda: 0\nlabels: [Road, Air]")
    orders = [first_labels(call.schema["properties"]["distribution"]) for call in bench.calls("turn")]
    assert orders == [{"Air", "Road"}] * 2


async def test_a_small_model_answers_alone_once_and_is_told_to_suppose_nothing():
    roles = small_roles({"Air": 80, "Road": 20})
    script = debate(turn=roles["turn"], notes=roles["notes"])
    async with open_debates(script, models={"debater": {"small": True}}) as bench:
        await bench.run(SPEC + "agenda: 0\nlabels: [Road, Air]")
    [answer] = bench.calls("first_answer")
    assert "suppose" not in answer.prompt
    assert not bench.calls("pool")
