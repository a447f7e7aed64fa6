"""A model that plays every role, so that a test need only script what it is about."""

import re


def field(schema, *path):
    for name in path:
        schema = schema["properties"][name]
        schema = schema.get("items", schema)
    return schema


def speaker(call):
    """The name and letter of the agent whose turn this is."""
    return re.search(r"You are (.+), speaker ([A-F])", call.prompt).groups()


def round_of(call):
    """None for a closing."""
    found = re.search(r"This is round (\d+)", call.prompt)
    return int(found[1]) if found else None


def ids_of(call):
    return field(call.schema, "scores", "id")["enum"]


def rebuttable(prompt):
    found = re.search(r"out of ([A-F\d, ]+);", prompt)
    return found[1].split(", ") if found else []


def is_panel(call):
    return call.shape == "scores" and "Score the closing points" in call.prompt


def shares(belief):
    return [{"label": label, "probability": p} for label, p in belief.items()]


def _best_graded(call, grade):
    sides = re.findall(r'# Told to argue "([^\n]*)"\n.*?In closing:\n\W*([A-F]\d+)', call.prompt, re.S)
    return {label: grade(point) ** 3 for label, point in sides}


def claim_ids(call):
    """Those that a panel judge is asked to rule on."""
    asked = call.schema["properties"]["rulings"]
    if "prefixItems" in asked:
        return [field(each, "id")["enum"][0] for each in asked["prefixItems"]]
    return field(call.schema, "rulings", "id")["enum"]


def rulings(call, ruling=lambda claim: "holds"):
    return [
        {"id": each, "reason": "The evidence settles it.", "ruling": ruling(each)} for each in claim_ids(call)
    ]


def first_answer(call):
    """The first has the bare question, and each other a lens."""
    if "work through the most ordinary case" in call.prompt:
        return "Yes, once the ordinary case is tested.\n\nNobody has named an owner."
    if "a month later" in call.prompt or "as this person would" in call.prompt:
        return "On balance, yes.\n\nThe peak load is unproven."
    return "On balance, yes.\n\nBoth outages had one cause."


def notes(call, believing=None, claims=None, questions=("What is the peak load?",)):
    """By default one claim: the last line of the answer."""
    last_line = call.prompt.rpartition("\n\n# Your task")[0].splitlines()[-1].removeprefix("> ")
    finding = {"support": "Here is why.", "severity": "major", "fix": "Say who owns it."}
    if "severity" not in field(call.schema, "claims")["properties"]:
        finding = {"support": "Here is why."}
    return {
        "reason": "On balance.",
        "claims": [finding | {"claim": last_line}] if claims is None else claims,
        "questions": list(questions),
        "distribution": shares(believing or belief(call, 1)),
    }


def scores(call, grade, repeats=False, choosing=None):
    """`grade` takes a point's id, and gives both its validity and its credibility.

    A judge who must choose takes the side that it graded best, unless `choosing` says otherwise.
    """
    choice = {}
    if "deciding_reason" in call.schema["properties"]:
        choosing = choosing or _best_graded(call, grade)
        choice = {"deciding_reason": "One fact outweighs the rest.", "distribution": shares(choosing)}
    if "rulings" in call.schema["properties"]:
        choice["rulings"] = rulings(call)
    return choice | {
        "scores": [
            {
                "id": each,
                "rationale": f"The reasoning of {each} is {'sound' if grade(each) > 5 else 'thin'}.",
                "kind": "opinion",
                "validity": grade(each),
                "credibility": grade(each),
                "repeats": repeats,
            }
            for each in ids_of(call)
        ]
    }


def belief(call, favourite=0):
    labels = field(call.schema, "distribution", "label").get("enum") or [
        "a bad deploy",
        "a full disk",
        "a DNS fault",
    ]
    rest = 30 / (len(labels) - 1)
    return {label: 70 if n == favourite % len(labels) else rest for n, label in enumerate(labels)}


def turn(call, believing=None, quote=None, done=False):
    name, letter = speaker(call)
    when = f"round {round_of(call)}" if round_of(call) else "closing"
    fields = call.schema["properties"]
    if "distribution" in fields:
        believing = believing or belief(call, ord(letter) - ord("A"))
    offered = rebuttable(call.prompt)
    subtopics = field(call.schema, "points", "subtopic").get("enum") or [None]
    reply = {
        "headline": f"{name} makes the case in {when}.",
        "points": [
            {
                "subtopic": subtopics[n % len(subtopics)],
                "label": max(believing, key=believing.get) if believing else None,
                "rebuts": offered[-1] if offered and n == 0 else None,
                "claim": f"The {['first', 'second'][n]} claim from {letter} in {when}.",
                "support": "Here is why.",
                "quote": {"text": quote} if quote and n == 0 else None,
            }
            for n in range(2)
        ],
        "concessions": [],
        "to_moderator": "Yes, as far as we know.",
        "checks": [],
        "claims": [],
        "revisions": [],
        "proposal": f"The plan as of {when}.",
        "distribution": shares(believing or {}),
        "done": done,
    }
    return {name: value for name, value in reply.items() if name in fields}


def small_roles(believing):
    """Replies for `debate` in the shapes that a small model is asked for, all with one belief."""
    choice = {"answer": max(believing, key=believing.get), "distribution": shares(believing)}
    point = {"claim": "Delay is costly.", "support": "The line stops without the parts."}
    grade = {"rationale": "Sound.", "kind": "opinion", "validity": "fair", "credibility": "fair"}

    def grades(call):
        ids = [field(each, "id")["enum"][0] for each in call.schema["properties"]["scores"]["prefixItems"]]
        ruled = rulings(call) if "rulings" in call.schema["properties"] else []
        scored = [{"id": each, **grade} for each in ids]
        return {"scores": scored, "rulings": ruled, "deciding_reason": "Delay.", **choice}

    return {
        "notes": lambda call: {"claims": [{"claim": "Delay is costly."}], **choice},
        "turn": lambda call: {"headline": "Fly them.", "points": [point], "distribution": shares(believing)},
        "scores": grades,
    }


def framing(kind="motion", options=(), question="", reason=""):
    return {"kind": kind, "options": list(options), "question": question, "reason": reason}


def brief(call):
    reply = {
        "recommendation": "Go ahead, in stages.",
        "reason": "Both outages had one cause.",
        "common_ground": "Try it on one service first.",
        "dissent": "The peak load is unproven.",
        "missing": ["A load test at peak."],
    }
    if "findings" in call.schema["properties"]:
        reply["findings"] = [
            {"passage": "a rambling two-hour meeting", "problem": "Loaded.", "edit": "a long meeting"}
        ]
    return reply


def route(call):
    """Takes whatever is no known phrase for the debaters, or after the verdict for a question."""
    offered = field(call.schema, "control")["enum"]
    return {"control": next(each for each in ("steer", "question", "suggest", "unsure") if each in offered)}


_ROLES = {
    "framing": lambda call: framing(field(call.schema, "kind")["enum"][0]),
    "first_answer": first_answer,
    "notes": notes,
    "pool": lambda call: {"groups": [], "subtopics": ["Reliability", "Cost"]},
    "full_answer": lambda call: "Go ahead, in stages.\n\n1. Move the billing jobs.\n2. Test the peak load.",
    "look_ups": lambda call: {"look_ups": []},
    "turn": turn,
    "scores": lambda call: scores(call, lambda each: 8 if each.startswith("A") else 6),
    "synonyms": lambda call: {"synonyms": []},
    "summary": lambda call: {"summary": "So far, both sides have held their ground."},
    "conciliation": lambda call: {"statement": "A trial would suit us all."},
    "brief": brief,
    "answer": lambda call: {"answer": "Start with one team, then widen it."},
    "route": route,
    "follow_up": lambda call: {"answer": "The debate did not cover that."},
}


def debate(**roles):
    """A script for `ModelServer`. Speaker A argues best and wins.

    A keyword replaces the reply for that shape. If it returns None, the usual reply is sent.
    """

    async def script(call):
        reply = roles[call.shape](call) if call.shape in roles else None
        reply = await reply if hasattr(reply, "__await__") else reply
        return _ROLES[call.shape](call) if reply is None else reply

    return script
