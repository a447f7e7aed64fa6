"""Whole debates whose judges, or clerk, let them down."""

import re

import pytest

from rebut.rules import events as e
from rebut.rules.recording import build_record
from rebut_bot.report.export import written
from tests.support.debates import MODERATOR, open_debates
from tests.support.model_server import Failure, Reply
from tests.support.scripts import debate, ids_of, is_panel, scores, turn

SPEC = "rounds: 1\nagenda: 0\njudges: [{model: judge}, {model: second}, {model: third}]"
JUDGES = {"second": {}, "third": {}}


async def record_of(**roles):
    async with open_debates(debate(**roles), models=JUDGES) as bench:
        return build_record(await bench.run(SPEC))


async def test_the_better_argued_side_wins():
    record = await record_of()
    assert (record.verdict.outcome, record.verdict.winner) == ("decided", "for")
    assert record.verdict.scores == pytest.approx({"for": 6.4, "against": 3.6})
    assert not record.verdict.needs_review


async def test_judges_who_favour_the_side_shown_first_decide_nothing():
    record = await record_of(
        scores=lambda call: scores(call, lambda each: 9 if each[0] == ids_of(call)[0][0] else 5)
    )
    assert (record.verdict.outcome, record.verdict.winner) == ("undecided", None)
    assert [vote.status for vote in record.verdict.votes] == ["split"] * 3
    assert record.verdict.needs_review


async def test_a_judge_that_returns_junk_abstains_and_the_next_scores_the_round():
    record = await record_of(scores=lambda call: "Both did well!" if call.model == "judge" else None)
    assert [vote.status for vote in record.verdict.votes] == ["abstained", "voted", "voted"]
    assert record.verdict.winner == "for"
    assert record.rounds[0].judge == record.spec.judges[1].name


async def test_with_no_quorum_there_is_no_winner():
    record = await record_of(
        scores=lambda call: None if call.model == "third" else scores(call, lambda _: 90)
    )
    verdict = record.verdict
    assert (record.status, verdict.outcome, verdict.winner) == ("finished", "no_quorum", None)
    assert verdict.distribution == verdict.scores == {}


async def test_a_round_that_no_judge_can_score_has_no_crit():
    record = await record_of(scores=lambda call: None if is_panel(call) else "No idea.")
    assert (record.rounds[0].crit, record.rounds[0].quality) == ({}, None)
    assert record.verdict.winner == "for"


@pytest.mark.parametrize("reply", ["Sorry.", Failure(500), Reply(refusal="I cannot help with that.")])
async def test_a_failed_brief_leaves_the_verdict_standing(reply):
    record = await record_of(brief=lambda call: reply)
    assert (record.status, record.verdict.winner, record.brief) == ("finished", "for", None)
    assert any("clerk" in warning for warning in record.warnings)


async def test_no_prompt_names_a_model_and_the_panel_sees_no_agents_name():
    spec = "rounds: 1\nagents: [{name: Ada, model: zebra}, {name: Bob, model: quokka}]"
    async with open_debates(models={"zebra": {}, "quokka": {}}) as bench:
        await bench.run(spec)
    assert not any(name in call.prompt for call in bench.server.calls for name in ("zebra", "quokka"))
    assert not any(name in call.prompt for call in bench.calls("scores") for name in ("Ada", "Bob"))


@pytest.mark.parametrize(
    ("labels", "won", "lost"), [("", "no", "yes"), ("labels: [Road, Air]", "Air", "Road")]
)
async def test_the_panel_never_reads_a_point_as_being_for_the_side_that_its_speaker_gave_up(
    labels, won, lost
):
    script = debate(turn=lambda call: turn(call, believing={won: 90, lost: 10}))
    async with open_debates(script, models=JUDGES) as bench:
        await bench.run(f"{SPEC}\n{labels}")
    readings = [call.prompt for call in bench.calls("scores") if is_panel(call)]
    assert len(readings) == 6
    for prompt in readings:
        assert f'# Told to argue "{lost}"\nIn closing:\nA1 (for the answer "{won}"): ' in prompt
        assert f'# Told to argue "{won}"\nIn closing:\nB1' in prompt
        assert not re.search(r"^B\d+ .*for the answer", prompt, re.M)


async def test_a_fork_of_a_reopened_debate_gives_no_point_id_twice():
    async with open_debates() as bench:
        journal = await bench.start("rounds: 1\nagenda: 0\njudges: 1")
        await bench.debates.run(journal)
        await bench.debates.act(journal, e.RoundAdded(by=MODERATOR))
        parent = await bench.debates.run(journal)
        fork = await bench.debates.fork(
            parent, 2, "Traffic doubles.", MODERATOR, parent.started.place, attended=False
        )
        state = await bench.debates.run(fork)

    ids = [point.id for _, point in state.points()]
    assert len(state.rounds) == 3 and len(ids) == len(set(ids))
    assert build_record(state).rounds[:2] == build_record(parent).rounds
    assert "Traffic doubles." in written("md", state, {})


async def test_the_panel_hears_all_that_the_moderator_let_in_and_nothing_else():
    async with open_debates() as bench:
        journal = await bench.start("rounds: 1\nagenda: 0\njudges: 1")
        for text, accepted in (("The lease ends in May.", True), ("Buy a llama.", False)):
            state = await bench.debates.act(journal, e.Suggested(by=MODERATOR, text=text))
            ruling = e.SuggestionRuled(by=MODERATOR, suggestion=state.seq, accepted=accepted)
            await bench.debates.act(journal, ruling)
        await bench.debates.act(journal, e.Questioned(by=MODERATOR, agent="Sceptic", text="Who is on call?"))
        await bench.debates.run(journal)

    readings = [call.prompt for call in bench.server.calls if is_panel(call)]
    assert len(readings) == 2
    for prompt in readings:
        assert "The lease ends in May." in prompt and "Who is on call?" in prompt and "llama" not in prompt
