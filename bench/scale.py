"""Measures Notewright on an invented export of MIMIC-III's size and on a tenth of it. Linux only.

    cargo build --release && python3 bench/scale.py FOLDER [--learn]
    python3 bench/scale.py FOLDER --formats fhir omop [--fractions 0.025 0.1]

Exports and workspaces stay in FOLDER (about 25 GB at the peak) and are reused. Exits with 1 if a target is missed.
"""

import argparse
import json
import multiprocessing
import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scale_export import HEADERS, Files, mimic, rows_at, write_files
from scale_formats import FORMATS
from servers import MODEL

FRACTIONS = {"tenth": 0.1, "full": 1.0}
TIME_COLUMNS = {
    "NOTEEVENTS": "CHARTDATE",
    "LABEVENTS": "CHARTTIME",
    "PRESCRIPTIONS": "STARTDATE",
}
CHARTS = 300
# What sorting for the indexes and the drift of a shared machine may add to the time per row.
LINEAR_SLACK = 1.2

Figures = dict[str, float]


@dataclass
class Site:
    binary: Path
    folder: Path
    size: str
    fraction: float

    @property
    def export(self) -> Path:
        return self.folder / f"export-{self.size}"

    @property
    def workspace(self) -> Path:
        return self.folder / f"workspace-{self.size}"

    def command(self, *arguments: str) -> list[str]:
        return [str(self.binary), "--workspace", str(self.workspace), *arguments]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--binary",
        type=Path,
        default=Path(__file__).parent.parent / "target/release/notewright",
    )
    parser.add_argument(
        "--sizes", nargs="+", choices=FRACTIONS, default=list(FRACTIONS)
    )
    parser.add_argument(
        "--generate-only", action="store_true", help="write the exports and stop"
    )
    parser.add_argument(
        "--keep-workspaces",
        action="store_true",
        help="do not import again, nor time the import",
    )
    parser.add_argument(
        "--learn",
        action="store_true",
        help="also measure `learn` and the server's start",
    )
    parser.add_argument(
        "--formats",
        nargs="+",
        choices=FORMATS,
        help="measure the import of these formats instead, at two fractions",
    )
    parser.add_argument(
        "--fractions",
        nargs=2,
        type=float,
        default=[0.025, 0.1],
        metavar=("SMALL", "LARGE"),
        help="of MIMIC-III's size, for --formats",
    )
    arguments = parser.parse_args()
    if arguments.formats:
        return measure_formats(arguments)

    sites = [
        Site(arguments.binary, arguments.folder, size, FRACTIONS[size])
        for size in arguments.sizes
    ]
    for site in sites:
        generate(site, mimic)
    if arguments.generate_only:
        return 0
    figures: dict[str, Figures] = {site.size: {} for site in sites}
    for site in sites:
        if not (arguments.keep_workspaces and site.workspace.exists()):
            peer_seconds = measure_peer(site)
            own = figures[site.size] = measure_import(site)
            own["sqlite3_s"] = peer_seconds
            own["import_ratio"] = own["import_s"] / peer_seconds
        check_counts(site)
        if arguments.learn:
            figures[site.size] |= measure_learning(site) | measure_server_start(site)
    for size, milliseconds in measure_charts(sites).items():
        figures[size]["chart_ms_median"] = statistics.median(milliseconds)
        figures[size]["chart_ms_p95"] = statistics.quantiles(milliseconds, n=20)[-1]
    return report(figures, missed_targets(figures))


def generate(site: Site, files_at: Callable[[float], Files]) -> None:
    """In a process of its own, whose memory would otherwise count toward each import's peak."""
    if site.export.exists():
        return
    writer = multiprocessing.get_context("fork").Process(
        target=lambda: write_files(site.export, files_at(site.fraction))
    )
    writer.start()
    writer.join()
    if writer.exitcode != 0:
        sys.exit(f"could not write {site.export}")


def measure_formats(arguments: argparse.Namespace) -> int:
    figures: dict[str, Figures] = {}
    missed = []
    for name in arguments.formats:
        small, large = (
            Site(arguments.binary, arguments.folder, f"{name}-{fraction}", fraction)
            for fraction in sorted(arguments.fractions)
        )
        for site in (small, large):
            generate(site, FORMATS[name])
        if arguments.generate_only:
            continue
        for site in (small, large):
            figures[site.size] = measure_import(site)
            check_counts(site)
            shutil.rmtree(site.workspace)
        growth = figures[small.size]["rows_per_s"] / figures[large.size]["rows_per_s"]
        figures[large.size]["time_per_row_growth"] = growth
        if growth > LINEAR_SLACK:
            missed.append(f"the time of a {name} import grew faster than its rows")
    return report(figures, missed + missed_targets(figures))


def report(figures: dict[str, Figures], missed: list[str]) -> int:
    print(
        json.dumps(
            {
                size: {name: round(x, 2) for name, x in own.items()}
                for size, own in figures.items()
            },
            indent=2,
        )
    )
    for target in missed:
        print(f"missed: {target}", file=sys.stderr)
    return 1 if missed else 0


def run(command: list[str], stdin: str = "") -> tuple[float, float]:
    """Seconds and peak resident megabytes. The kernel counts this script's own memory as the least peak."""
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdin is not None
        process.stdin.write(stdin)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure_peer(site: Site) -> float:
    peer = site.folder / "peer.sqlite"
    peer.unlink(missing_ok=True)
    shutil.rmtree(site.workspace, ignore_errors=True)
    warm_cache(site.export)
    script = peer_script(site.export, ".import --csv --skip 1 '{file}' {table}")
    peer_seconds, _ = run(["sqlite3", "-bail", str(peer)], script)
    peer.unlink()
    return peer_seconds


def measure_import(site: Site) -> Figures:
    shutil.rmtree(site.workspace, ignore_errors=True)
    warm_cache(site.export)
    seconds, megabytes = run(site.command("import", str(site.export)))
    return {
        "export_gb": sum(file.stat().st_size for file in site.export.iterdir()) / 1e9,
        "workspace_gb": (site.workspace / "workspace.sqlite").stat().st_size / 1e9,
        "import_s": seconds,
        "rows_per_s": sum(rows_at(site.fraction).values()) / seconds,
        "import_peak_mb": megabytes,
    }


def peer_script(export: Path, loading: str) -> str:
    """Ids are integers, as they are in a workspace, and each table gets the workspace's two indexes."""
    lines = []
    for table, header in HEADERS.items():
        columns = ", ".join(
            f"{name} {'INTEGER' if name.endswith(('_ID', 'ITEMID', 'CGID')) else 'TEXT'}"
            for name in header.split(",")
        )
        lines += [
            f"CREATE TABLE {table} ({columns});",
            loading.format(file=export / f"{table}.csv", table=table),
        ]
    lines.append("CREATE UNIQUE INDEX patients_by_id ON PATIENTS (SUBJECT_ID);")
    for table, column in TIME_COLUMNS.items():
        lines.append(f"CREATE INDEX {table}_by_time ON {table} (SUBJECT_ID, {column});")
        lines.append(f"CREATE INDEX {table}_by_source ON {table} (ROW_ID);")
    return "\n".join(lines) + "\n"


def warm_cache(export: Path) -> None:
    os.sync()
    subprocess.run(["cat", *export.iterdir()], stdout=subprocess.DEVNULL, check=True)


def check_counts(site: Site, command: list[str] | None = None) -> None:
    status = [*(command or site.command()), "status", "--json"]
    stored = json.loads(subprocess.check_output(status))
    counts = [stored[name] for name in ("patients", "notes", "labs", "medications")]
    if counts != list(rows_at(site.fraction).values()):
        sys.exit(f"the {site.size} workspace holds {stored}")


def measure_charts(sites: list[Site]) -> dict[str, list[float]]:
    """Whole runs of `chart`, each for a patient not read before. The sizes take turns, so that drift hits both."""
    patients = [
        random.Random(0).sample(range(1, rows_at(s.fraction)["PATIENTS"] + 1), CHARTS)
        for s in sites
    ]
    milliseconds: dict[str, list[float]] = {site.size: [] for site in sites}
    for turn in zip(*patients, strict=True):
        for site, patient in zip(sites, turn, strict=True):
            milliseconds[site.size].append(
                1000 * run(site.command("chart", str(patient), "--json"))[0]
            )
    return milliseconds


def measure_learning(site: Site) -> Figures:
    seconds, megabytes = run(site.command("learn", "--model", MODEL))
    learned = (site.workspace / "learned.sqlite").stat().st_size / 1e6
    return {"learn_s": seconds, "learn_peak_mb": megabytes, "phrase_memory_mb": learned}


def measure_server_start(site: Site) -> Figures:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    start = time.perf_counter()
    with subprocess.Popen(
        site.command("serve", "--listen", address), stdout=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None and time.perf_counter() - start < 300:
                try:
                    direct.open(f"http://{address}/healthz", timeout=5).close()
                except OSError:
                    time.sleep(0.02)
                    continue
                seconds = time.perf_counter() - start
                read = int(Path(f"/proc/{server.pid}/io").read_text().split()[1])
                return {"serve_start_s": seconds, "serve_read_mb": read / 1e6}
            sys.exit("the server did not start")
        finally:
            server.terminate()


def missed_targets(figures: dict[str, Figures]) -> list[str]:
    missed = []
    for size, own in figures.items():
        limits = {"import_ratio": 1, "import_peak_mb": 1000, "learn_peak_mb": 8000}
        missed += [
            f"{name} above {most} at {size} size"
            for name, most in limits.items()
            if own.get(name, 0) > most
        ]
    if figures.keys() == FRACTIONS.keys():
        tenth, full = figures["tenth"], figures["full"]
        growth = {"chart_ms_median": 2, "learn_s": 10}
        missed += [
            f"{name} grew over {most} times"
            for name, most in growth.items()
            if full.get(name, 0) > most * tenth.get(name, 0)
        ]
    return missed


if __name__ == "__main__":
    sys.exit(main())
