"""Time `kyro patterns` on 5,000 tracked files: half from Python's standard library, half written here as scripts."""

import itertools
import sysconfig
from pathlib import Path

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.tables import Table
from benchmarks.timing import run

FILES = 5000
SCRIPT_PART = """
import { findOrder%(n)d } from './orders-%(n)d';

export async function totalPrice%(n)d(orderId, options = {}) {
  const order = await findOrder%(n)d(orderId, { include: ['lines', 'customer'] });
  if (!order) throw new RangeError(`There is no order ${orderId}`);
  // Cancelled lines stay on the order, for the record.
  const prices = order.lines.filter((line) => !line.cancelled).map((line) => line.price * line.quantity);
  return prices.reduce((sum, price) => sum + price, options.shipping ?? 0);
}
"""


def write_files(root: Path) -> int:
    modules = itertools.cycle(sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
    script = "".join(SCRIPT_PART % {"n": n} for n in range(16)).encode()
    size = 0
    for n, suffix in zip(range(FILES), itertools.cycle((".py", ".ts", ".py", ".js"))):
        path = root / "src" / f"part_{n // 50}" / f"module_{n}{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        size += path.write_bytes(next(modules).read_bytes() if suffix == ".py" else script)
    return size


def measure(bench: Bench) -> list[Table]:
    root = bench.folder()
    size = write_files(root)
    workload.start_repository(root)
    workload.commit(root)
    seconds = run([bench.kyro, "patterns"], root).milliseconds / 1000
    row = [FILES, size // 10**6, seconds]
    return [Table("`kyro patterns`, one run.", ["Files", "MB", "Seconds"], [row])]
