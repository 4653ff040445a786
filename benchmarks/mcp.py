"""Warm MCP reads, through the official client, in turn with the CLI."""

import os
import time
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.bench import Bench
from benchmarks.tables import Table, at_most
from benchmarks.timing import medians, timer

ROUNDS = 21
BUDGET = 0.1
READS = {"context_pack": "context-pack", "status": "status"}


async def round_trip(client: Client, tool: str) -> float:
    started = time.perf_counter()
    result = await client.call_tool(tool, {})
    if result.is_error:
        raise SystemExit(f"{tool} failed: {result.structured_content}")
    return (time.perf_counter() - started) * 1000


def measure(bench: Bench) -> list[Table]:
    root, rounds = bench.project(), bench.rounds(ROUNDS)
    server = StdioServerParameters(command=bench.kyro, args=["mcp", "serve"], cwd=root, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        timers = {("cli", tool): timer([bench.kyro, verb], root) for tool, verb in READS.items()}
        timers |= {("mcp", tool): partial(portal.call, round_trip, client, tool) for tool in READS}
        times = medians(timers, rounds)
    rows = []
    for tool in READS:
        share = times.ratio(("mcp", tool), ("cli", tool))
        rows.append([f"`{tool}`", times["mcp", tool], times["cli", tool], f"{share:.3f}", at_most(BUDGET, share)])
    caption = f"Repeated reads at {bench.tasks} tasks, {rounds} rounds."
    return [Table(caption, ["Tool", "MCP ms", "CLI ms", "Share", "Budget"], rows)]
