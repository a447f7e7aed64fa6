"""Who argues for what, and what the judges call them."""

from rebut.spec.plan import Agent, Plan


def side_of(plan: Plan, agent: Agent) -> str:
    return agent.stance if plan.kind.voting and agent.stance else agent.name


def sides(plan: Plan) -> list[str]:
    return list(dict.fromkeys(side_of(plan, agent) for agent in plan.debaters))


def letter(plan: Plan, agent: str) -> str:
    """Prefixes an agent's point ids, and stands for its name wherever a judge reads."""
    return chr(ord("A") + [each.name for each in plan.agents].index(agent))


def speaker_of(plan: Plan, point_id: str) -> Agent:
    return plan.agents[ord(point_id[0]) - ord("A")]


def finds_faults(plan: Plan, agent: Agent) -> bool:
    return agent.role == "debater" and agent.stance is not None and agent.stance == plan.kind.fault_label


def proposes(plan: Plan, agent: Agent) -> bool:
    return plan.kind.proposal and agent.role == "debater" and agent.stance == plan.labels[0]
