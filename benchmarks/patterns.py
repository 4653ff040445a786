"""Time `kyro patterns` on 5,000 tracked files: half from Python's standard library, half written here as scripts."""

import itertools
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from benchmarks.workload import commit, git

FILES = 5000
BUDGET_SECONDS = 10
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


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        size = write_files(root)
        git(root, "init", "-q")
        git(root, "config", "gc.auto", "0")
        commit(root)
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "kyro", "patterns"], cwd=root, check=True)
        seconds = time.perf_counter() - start
    print(f"\n{FILES} files, {size / 10**6:.0f} MB: {seconds:.1f} s (budget {BUDGET_SECONDS} s)")
    return int(seconds > BUDGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
