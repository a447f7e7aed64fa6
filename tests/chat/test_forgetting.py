"""`rebut forget` and expiry, while the bot runs."""

import asyncio
import re
import time
from pathlib import Path

import pytest

from rebut.rules import protocol
from rebut.rules.fold import SECONDS_A_DAY
from rebut.rules.forgetting import ERASED
from rebut.rules.people import fingerprint
from rebut.rules.poll import sealed_answers
from rebut.store import index
from rebut_bot.adapters.slack.platform import SlackPlatform
from rebut_bot.server.timers import forget_old
from tests.support import cli
from tests.support.debates import TOPIC
from tests.support.team import SPECS, open_team

OPEN_ENDED = {"why": "format: predict\nrounds: 2\njudges: 1\nmoderation: {window: 0}\n"}


async def forget(person):
    done = await asyncio.to_thread(cli.rebut, "forget", person, "--yes")
    assert done.status == 0, done.err


def stored(*words):
    """Those that are anywhere in the database's files."""
    data = b"".join(file.read_bytes() for file in Path().glob("rebut.db*") if file.is_file())
    return {each for each in words if re.search(re.escape(each).encode(), data, re.IGNORECASE)}


async def test_a_debate_goes_on_without_its_forgotten_moderator(platform):
    async with open_team(platform) as team:
        await team.begin()
        await team.say("hand over to @other")
        await team.say("steer: Mind the narwhal", by="other")
        (person,) = (await team.state()).moderators
        await forget(person.id)

        await team.say("conclude", by="admin")
        assert "Verdict" in team.channel()[0].plain
        assert stored("narwhal", person.id) == set()


@pytest.mark.slow
async def test_claims_votes_and_poll_answers_go_with_their_writer_and_others_stay(platform):
    async with open_team(platform) as team:
        await team.begin("single", "Should we adopt a dugong?", private=True, by="member")
        await team.begin("single", options="poll=4h")
        await team.press_button("Vote no", by="member")
        await team.press_button("Add a reason", {"reason": "Okapi", "knows": "A quokka peaks"}, by="member")
        await team.press_button("Say why…", {"knows": "The contract ends in May"}, by="other")
        await team.press_button("Close the poll")
        await team.say("vote yes because the tapir is cheap", by="member")
        await team.say("suggest: Mind the narwhal", by="member")
        await team.say("hear it")
        await team.say("fork")
        member = next(iter(sealed_answers(await team.state(1))))
        hers = ("dugong", "okapi", "quokka", "tapir", "narwhal", member)
        assert stored(*hers) == set(hers)

        await forget(member)
        assert stored(*hers) == set()
        await team.say("another round")
        assert protocol.is_finished(await team.state()) and "The contract ends in May" in team.prompts()[-1]
        assert stored(*hers) == set()


async def test_someone_who_only_wrote_in_a_thread_or_was_forwarded_is_forgotten(platform, monkeypatch):
    # Three debates at a scripted model's speed would use up a minute's edits, and wait for the next.
    monkeypatch.setattr(SlackPlatform, "edits_per_minute", 500)
    async with open_team(platform, specs={"default": SPECS["single"]}) as team:
        team.show_all_messages()
        team.rename("member", "Zelda Quux")
        talk = [
            ("other", "Move the queue?", {"plan.txt": b"Billing goes first."}),
            ("member", "The narwhal says no.", {"okapi.txt": b"A quokka peaks."}),
        ]
        await team.debate_this([("member", "Should the dugong cluster be retired?")])
        await team.submit({"conversation": "no", "question": "Should the dugong cluster be kept?"})
        await team.settle()
        await team.forward("The tapir lost 41 jobs.", "@bot Should we drop Redis?")
        await team.settle()
        await team.chat.say("@bot should we do it?", thread=await team.discuss(talk))
        await team.press_button("Use this thread")
        member = (await team.state(2)).started.cited.writer.id
        hers = ("zelda", "narwhal", "okapi", "quokka", "dugong", member, fingerprint(member))
        if platform == "slack":
            # Discord does not say who wrote a forward.
            hers += ("tapir",)
        assert stored(*hers) == set(hers)
        assert not [call for call in team.server.calls if "Zelda" in call.prompt or member in call.prompt]

        await forget("Zelda Quux")
        topics = [each.topic for each in await team.debates.log.newest()]
        assert stored(*hers) == set() and topics == ["should we do it?", "Should we drop Redis?", ERASED]
        await team.say("another round")
        await team.say("ask: What did @other want?")
        assert "Billing goes first." in team.prompts()[-1] and "@Person 1" in team.prompts("follow_up")[-1]
        assert protocol.is_finished(await team.state()) and stored(*hers) == set()


async def test_what_a_forgotten_person_put_in_an_open_poll_never_becomes_a_claim():
    async with open_team("slack", specs=OPEN_ENDED) as team:
        await team.begin("why", "Why is the build slow?", options="poll=4h")
        await team.say("vote okapi because a quokka peaks", by="member")
        await team.say("vote axolotl", by="other")
        await forget("member")
        await team.press_button("Close the poll")
        assert "The answer is: axolotl" in team.prompts()[-1] and "erased" not in team.text()
        assert stored("okapi", "quokka") == set()

        await forget("other")
        assert stored("axolotl") == set()


async def test_a_poll_is_found_only_once_it_has_closed_and_expires_with_the_transcript(monkeypatch):
    async with open_team("slack", retention_days=1, keep_decisions=True) as team:
        debates, now = team.debates, time.time
        await team.begin("single", options="poll=3d")
        await team.press_button("Say why…", {"knows": "A quokka peaks"}, by="member")
        monkeypatch.setattr("time.time", lambda: now() + 2 * SECONDS_A_DAY)
        assert await forget_old(debates) == []
        await debates.database.write(index.rebuild)
        assert await debates.index.search("quokka") == []

        monkeypatch.setattr("time.time", now)
        await team.press_button("Close the poll")
        await team.say("decide: No, stay on Redis")
        (member,) = sealed_answers(await team.state())
        assert await debates.index.search("quokka")
        monkeypatch.setattr("time.time", lambda: now() + 2 * SECONDS_A_DAY)
        assert await forget_old(debates)
        monkeypatch.setattr("time.time", now)
        assert stored("quokka", member, "stay on Redis") == {"stay on Redis"}
        await team.command("search", "redis")
        assert "transcript expired" in team.told() and "Decision: No, stay on Redis" in team.told()


async def test_expired_forks_lose_the_premise_of_someone_who_only_forked_and_keep_the_question():
    async with open_team("slack") as team:
        await team.begin("single")
        await team.say("fork 1: Okapi; gnu", by="member")
        await team.say("decide: Yes, move it", by="admin")
        await team.say("fork 2: Traffic doubles")
        await team.say("decide: No, stay on Redis")
        forks = [(await team.state(index)).id for index in (0, 1)]
        assert set(await team.debates.expire(forks)) == set(forks)

        await forget("member")
        (kept,) = await team.debates.index.search("redis")
        assert kept.topic == TOPIC and stored("okapi") == set()
