"""Time warm MCP reads, through the official client, in turn with the CLI. Exits with 1 if the budget is missed."""

import compileall
import os
import platform
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import kyro
from benchmarks import workload
from benchmarks.__main__ import KYRO, medians, milliseconds

TASKS = 500
ROUNDS = 51
BUDGET = 0.1
READS = {"context_pack": "context-pack", "status": "status"}


async def round_trip(client: Client, tool: str) -> float:
    started = time.perf_counter()
    result = await client.call_tool(tool, {})
    if result.is_error:
        raise SystemExit(f"{tool} failed: {result.structured_content}")
    return (time.perf_counter() - started) * 1000


def measure(root: Path) -> dict[str, float]:
    server = StdioServerParameters(command=KYRO, args=["mcp", "serve"], cwd=root, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        timers = {f"kyro {verb}": partial(milliseconds, [KYRO, verb], root) for verb in READS.values()}
        timers |= {tool: partial(portal.call, round_trip, client, tool) for tool in READS}
        return medians(timers, ROUNDS)


def main() -> int:
    compileall.compile_dir(Path(kyro.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory(prefix="kyro-bench-") as scratch:
        root = Path(scratch) / "project"
        print(f"Working through half of a sprint of {TASKS} tasks...", file=sys.stderr)
        workload.build(root, TASKS)
        times = measure(root)
    print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores, {ROUNDS} rounds.\n")
    print("| Tool | MCP ms | CLI ms | Share |\n|---|---|---|---|")
    shares = {tool: times[tool] / times[f"kyro {verb}"] for tool, verb in READS.items()}
    for tool, verb in READS.items():
        print(f"| `{tool}` | {times[tool]:.1f} | {times[f'kyro {verb}']:.1f} | {shares[tool]:.3f} |")
    return 0 if max(shares.values()) < BUDGET else 1


if __name__ == "__main__":
    sys.exit(main())
