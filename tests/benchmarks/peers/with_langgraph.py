"""The flow in LangGraph, on Postgres: `python -m tests.benchmarks.peers.with_langgraph SLOTS`.

`Send` fans the reviews out. Each checkpoint is written before the next step starts, as the others' results
are. There is no queue: the runs live and die with this process.
"""

import operator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

from tests.benchmarks.peers import steps

_SINGLE = (
    "snapshot",
    "forge",
    "advisories",
    "evidence",
    "recon",
    "health",
    "code_review",
    "risk_analyst",
    "render",
)
_CONNECTIONS = 20  # as DBOS's pool

State = TypedDict(
    "State",
    {"ids": Any, "input": Any, "file_reviews": Annotated[list, operator.add], **dict.fromkeys(_SINGLE, Any)},
)


def _node(key):
    return lambda state: {key: steps.carry_out(state["ids"], key, steps.input_of(state["ids"], key, state))}


def _fan_out(state):
    files = enumerate(state["snapshot"]["core_files"])
    return [Send("file_review", {"ids": state["ids"], "index": index, "file": file}) for index, file in files]


def _review(sent):
    given = steps.input_of(sent["ids"], "file_review", sent)
    return {"file_reviews": [steps.carry_out(sent["ids"], f"file_review.{sent['index']}", given)]}


def build():
    graph = StateGraph(State)
    for key in _SINGLE:
        graph.add_node(key, _node(key))
    graph.add_node("file_review", _review)
    graph.add_conditional_edges("evidence", _fan_out, ["file_review"])
    for before, after in (
        (START, "snapshot"),
        (START, "forge"),
        (["snapshot", "forge"], "advisories"),
        ("advisories", "evidence"),
        ("evidence", "recon"),
        ("evidence", "health"),
        ("file_review", "code_review"),
        (["recon", "health", "code_review"], "risk_analyst"),
        ("risk_analyst", "render"),
        ("render", END),
    ):
        graph.add_edge(before, after)
    return graph


def main():
    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    with ConnectionPool(steps.DATABASE_URL, min_size=_CONNECTIONS, kwargs=options, timeout=600) as pool:
        PostgresSaver(pool).setup()
        # A saver writes under one lock, so each run in progress gets its own.
        idle, graph = SimpleQueue(), build()
        for _ in range(steps.RUNS_AT_A_TIME):
            idle.put(graph.compile(checkpointer=PostgresSaver(pool)))

        def assess(run_and_request):
            (run, request), compiled = run_and_request, idle.get()
            try:
                config = {"configurable": {"thread_id": run[1]}}
                state = compiled.invoke({"ids": run, "input": request}, config, durability="sync")
                assert "render" in state
            finally:
                idle.put(compiled)

        with ThreadPoolExecutor(steps.RUNS_AT_A_TIME) as threads:
            steps.serve(lambda runs: list(threads.map(assess, runs)))


if __name__ == "__main__":
    main()
